// `--get`, and paths as a diff prints them.
const { readFileSync } = require('node:fs');
const { ACCOUNT, assemblyOf } = require('../app/synthesize');
const { withScratch } = require('../support/scratch');
const { withStub } = require('../support/with-stub');
const { command, commandOn, failure, success } = require('./command');

const aws = withStub();
const { write } = withScratch();
const STACK = 'AWS::CloudFormation::Stack';
const TABLE = 'AWS::DynamoDB::Table';
const CLIENT = 'AWS::Cognito::UserPoolClient';
const at = (path, Type, Properties) => ({ Type, Metadata: { 'aws:cdk:path': `Shop/${path}` }, Properties });

const child = { Resources: { Jobs: { Type: 'AWS::SNS::Topic' } } };
const template = {
  Parameters: { Stage: { Type: 'String' } },
  Conditions: { No: { 'Fn::Equals': ['a', 'b'] } },
  Resources: {
    Table1: at('Orders/Resource', TABLE),
    Zone2: at('example.com/Resource', 'AWS::Route53::HostedZone'),
    Db3: at('Db/Resource', 'AWS::RDS::DBInstance'),
    Pool: { Type: 'AWS::Cognito::UserPool' },
    Client: { Type: CLIENT, Properties: { UserPoolId: { Ref: 'Pool' } } },
    Gone: { Type: TABLE, Condition: 'No' },
    Child: { Type: STACK },
    Web4: at('Web/Service', 'AWS::ECS::Service', { TaskDefinition: { Ref: 'Task' } }),
    Task: {
      Type: 'AWS::ECS::TaskDefinition',
      Properties: { ContainerDefinitions: [{ Environment: [{ Name: 'STAGE', Value: { Ref: 'Stage' } }] }] },
    },
    Worker5: at('Worker/Resource', 'AWS::Lambda::Function', {
      Type: 'property',
      Environment: { Variables: { STAGE: { Ref: 'Stage' }, JSON: { 'Fn::Sub': '{"stages":["${Stage}"]}' } } },
    }),
  },
};

function serve(behaviour) {
  const resources = {
    Table1: { type: TABLE, physicalId: 'orders' },
    Zone2: { type: 'AWS::Route53::HostedZone', physicalId: 'Z1' },
    Db3: { type: 'AWS::RDS::DBInstance', physicalId: 'db' },
    Pool: { type: 'AWS::Cognito::UserPool', physicalId: 'pool' },
    Client: { type: CLIENT, physicalId: 'client' },
    Child: { type: STACK, physicalId: `arn:aws:cloudformation:us-east-1:${ACCOUNT}:stack/child/0` },
  };
  const stacks = {
    Shop: { template, resources, parameters: { Stage: 'prod' } },
    child: { template: child, resources: { Jobs: { type: 'AWS::SNS::Topic', physicalId: 'jobs-arn' } } },
  };
  const cloudControl = {
    'AWS::Route53::HostedZone': { Z1: { NameServers: ['a', 'b'] } },
    'AWS::RDS::DBInstance': { db: { Endpoint: { Address: 'db.test' } } },
    [CLIENT]: { 'pool|client': { ClientSecret: 'hunter2' } },
  };
  return aws.serve({ stacks, cloudControl }, {}, behaviour);
}

const shop = (...args) => command(['Shop', ...args]);

describe('--get', () => {
  test.each([
    ['Orders', 'orders\n'],
    ['Orders.Arn', `arn:aws:dynamodb:us-east-1:${ACCOUNT}:table/orders\n`],
    ['example.com', 'Z1\n'],
    ['example.com.NameServers', '[\n  "a",\n  "b"\n]\n'],
    ['Shop/Db.Endpoint.Address', 'db.test\n'],
    ['Child/Jobs', 'jobs-arn\n'],
  ])('%s', async (wanted, printed) => {
    serve();
    expect(await shop('--get', wanted)).toEqual(success(printed));
  });

  test('reads only the stack that has the target, and replays from its snapshot', async () => {
    const { calls } = serve();
    const snapshot = write('get.json', '');
    const args = ['--app', assemblyOf({ Other: child, Shop: template }), '--get', 'Orders'];
    expect(await command([...args, '--record', snapshot])).toEqual(success('orders\n'));
    expect(calls).toEqual({ GetCallerIdentity: 1, DescribeStacks: 1, ListStackResources: 1 });
    aws.serve({});
    expect(await command([...args, '--snapshot', snapshot])).toEqual(success('orders\n'));
  });

  test('withholds a secret unless it is revealed', async () => {
    const { calls } = serve();
    const snapshot = write('secret.json', '');
    expect(await shop('--get', 'Client.ClientSecret', '--record', snapshot)).toEqual({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(/^Client.ClientSecret \(SECRET\): .*--reveal-secrets/),
    });
    expect([calls.GetResource, readFileSync(snapshot, 'utf8').includes('hunter2')]).toEqual([undefined, false]);
    expect(await shop('--get', 'Client.ClientSecret', '--reveal-secrets')).toEqual(success('hunter2\n'));
  });

  test('prints nothing if the read is denied', async () => {
    serve({ fault: (action) => (action === 'GetResource' ? 'AccessDeniedException' : undefined) });
    const stderr = expect.stringContaining('AccessDeniedException');
    expect(await shop('--get', 'Db.Endpoint.Address')).toEqual({ status: 2, stdout: '', stderr });
  });

  test('predicts offline', async () => {
    const named = { Resources: { Orders: { Type: TABLE, Properties: { TableName: 'new' } } } };
    expect(await commandOn(named, '--offline', '--predict', '--get', 'Orders')).toEqual(success('new\n'));
  });

  test.each([
    [['--get', 'Ordres.Arn'], "No resource fits 'Ordres'; the nearest are Shop/Orders"],
    [['--get', 'Orders.'], 'Name an attribute of Shop/Orders'],
    [['--get', 'Gone.Arn'], "Gone is left out, since its condition 'No' is false"],
    [['--get', 'Orders', '--diff'], 'Give --get or --diff, not both'],
    [['--get', 'Orders', '--strict'], '--get takes no --strict'],
    [['--get', 'Orders', '--get', 'Db'], 'Give --get only once'],
  ])('%j is refused', async (args, message) => {
    serve();
    expect(await shop(...args)).toEqual(failure(message));
  });
});

test("--env takes an ECS service by its construct, which the CDK's path has Service under", async () => {
  serve();
  const { status, stdout } = await shop('--env', 'Web', '--format', 'json');
  expect([status, JSON.parse(stdout).STAGE]).toEqual([0, 'prod']);
});

describe('a path as a diff prints it', () => {
  test.each([
    [['--resource', 'Worker', '--select', 'Environment.Variables.STAGE'], 'prod'],
    [['--select', 'Worker.Environment.Variables.STAGE'], 'prod'],
    [['--select', 'Shop/Worker.Properties.Environment.Variables.STAGE'], 'prod'],
    [['--select', 'Worker.Environment.Variables.JSON › stages.0'], 'prod'],
    [['--select', 'Worker.Type'], 'AWS::Lambda::Function'],
    [['--select', 'Worker.Properties.Type'], 'property'],
    [['--select', 'Child/Jobs.Type'], 'AWS::SNS::Topic'],
  ])('%j', async (args, printed) => {
    serve();
    expect(await shop(...args)).toEqual(success(`${printed}\n`));
  });

  test.each([
    [['--resource', 'Worker', '--explain', 'Environment.Variables.JSON']],
    [['--explain', 'Worker.Environment.Variables.JSON']],
    [['--explain', 'Worker.Environment.Variables.JSON › stages.0']],
  ])('%j', async (args) => {
    serve();
    const whole = await shop('--explain', 'Resources.Worker5.Properties.Environment.Variables.JSON');
    expect(whole.stdout).toContain('parameter Stage');
    expect(await shop(...args)).toEqual(whole);
  });

  test.each([
    ['Worker.Enviroment', "Resources.Worker5.Properties has no 'Enviroment'; it has Type, Environment"],
    ['Worker.Environment.Variables.JSON › stage', "has no 'stage'; it has stages"],
    ['Worker.Environment.Variables.STAGE › a', 'is not a string that holds JSON'],
    ['Wroker.Timeout', "Resources. No resource fits 'Wroker'; the nearest are Shop/Worker"],
    ['Gone.TableName', "Resources.Gone is left out, since its condition 'No' is false"],
  ])('%s is refused', async (path, message) => {
    serve();
    expect(await shop('--select', path)).toEqual(failure(message));
  });
});

describe('in a SAM source', () => {
  const Properties = { AutoPublishAlias: 'live', Environment: { Variables: { A: 'a' } } };
  const source = {
    Transform: 'AWS::Serverless-2016-10-31',
    Resources: { Worker: { Type: 'AWS::Serverless::Function', Properties } },
    Outputs: { Name: { Value: { Ref: 'Worker' } } },
  };
  const run = (...args) => {
    const resources = {
      Worker: { type: 'AWS::Lambda::Function', physicalId: 'f' },
      WorkerAliaslive: { type: 'AWS::Lambda::Alias', physicalId: 'f:live' },
    };
    aws.serve({ stacks: { app: { resources } } }, source);
    return commandOn(source, 'app', ...args);
  };

  test('--get gives a resource that SAM generates', async () => {
    expect(await run('--get', 'Worker.Alias')).toEqual(success('f:live\n'));
  });

  test.each([
    ['--select Outputs', false],
    ['--select Worker.Environment', false],
    ['--select Worker.AutoPublishAlias', false],
    ['--explain Outputs.Name', false],
    ['--env Worker', false],
    ['--select Resources', true],
    ['--resource Worker', true],
    ['--uses Worker', true],
  ])('%s warns of the transform: %s', async (args, warns) => {
    const { status, stderr } = await run(...args.split(' '));
    expect([status, stderr.includes('is not run')]).toEqual([0, warns]);
  });
});
