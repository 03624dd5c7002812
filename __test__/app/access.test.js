// `access` on apps that aws-cdk-lib synthesizes: the example apps with real grants, and holders that span stacks.
const { readdirSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { aws_iam: iam, aws_lambda: lambda, aws_s3: s3, aws_sqs: sqs } = require('aws-cdk-lib');
const { diffApp, diffTemplate } = require('../..');
const { synthesize: synthesizeExample, synthesizeEdited } = require('../../scripts/lib/emulator.cjs');
const { command, withoutSources } = require('../cli/command');
const { withScratch } = require('../support/scratch');
const { withStub } = require('../support/with-stub');
const { ACCOUNT, cdk, HOME, synthesize } = require('./synthesize');

const aws = withStub();
const scratch = withScratch();
const SYNTHESIS_TIME = 120_000;
const STACK = 'AWS::CloudFormation::Stack';

const arn = (service, resource) => `arn:aws:${service}:us-east-1:${ACCOUNT}:${resource}`;
const PHYSICAL_IDS = {
  'AWS::SQS::Queue': (name) => `https://sqs.us-east-1.amazonaws.com/${ACCOUNT}/${name}`,
  'AWS::SNS::Topic': (name) => arn('sns', name),
  'AWS::StepFunctions::StateMachine': (name) => arn('states', `stateMachine:${name}`),
  [STACK]: (name) => arn('cloudformation', `stack/${name}/0`),
};

/** An account in which the assembly in this folder is deployed. Only a `NoEcho` parameter has no `Default`. */
function accountOf(directory) {
  const read = (file) => JSON.parse(readFileSync(join(directory, file), 'utf8'));
  const stacks = {};
  const add = (name, template) => {
    const resources = {};
    for (const [id, { Type: type, Metadata, Properties }] of Object.entries(template.Resources)) {
      const name = Properties?.Name ?? id.toLowerCase();
      resources[id] = { type, physicalId: PHYSICAL_IDS[type]?.(name) ?? name };
      if (type === STACK) add(name, read(Metadata['aws:asset:path']));
    }
    const parameters = Object.entries(template.Parameters ?? {}).map(([key, { Default = 'x' }]) => [
      key,
      key === 'BootstrapVersion' ? { value: Default, resolvedValue: '30' } : Default,
    ]);
    stacks[name] = { template, resources, parameters: Object.fromEntries(parameters) };
  };
  for (const file of readdirSync(directory).filter((name) => /^\w+\.template\.json$/.test(name))) {
    add(file.split('.')[0], read(file));
  }
  return { stacks, ssm: { '/cdk-bootstrap/hnb659fds/version': '30', '/platform/db-host': 'db.internal.example' } };
}

const accessIn = (diff) => [...diff.access, ...Object.values(diff.nestedStacks).flatMap(accessIn)];
const accessOf = async (assembly) => Object.values((await diffApp({ assembly })).stacks).flatMap(accessIn);
const accessLines = (stdout) => stdout.match(/^Access\n((?: {2}.*\n)*)/m)?.[1].match(/\S.*/g) ?? [];

describe('the example apps', () => {
  const example = (app, revision) =>
    synthesizeExample(app, join(scratch.folder, app + revision), { REVISION: revision });

  test.each(['serverless', 'web', 'platform'])(
    'a change to the code of %s shows no access',
    async (app) => {
      const [deployed, edited] = await Promise.all([example(app, '1'), example(app, '2')]);
      aws.serve(accountOf(deployed));
      const stacks = Object.values((await diffApp({ assembly: edited })).stacks);
      expect(stacks.flatMap(({ resources }) => Object.keys(resources))).not.toEqual([]);
      expect(stacks.flatMap(accessIn)).toEqual([]);
    },
    SYNTHESIS_TIME,
  );

  /** Each call, with who gains which actions on what. `Charge` can already put receipts, and encrypt. */
  const GRANTS = [
    ['key.grantDecrypt(intake)', 'Intake', 'Key', 'kms:Decrypt'],
    ['key.grantEncryptDecrypt(charge)', 'Charge', 'Key', 'kms:Decrypt'],
    ['receipts.grantRead(intake)', 'Intake', 'Receipts', 's3:GetObject* s3:GetBucket* s3:List*'],
    ["receipts.grantDelete(charge, 'old/*')", 'Charge', 'Receipts (/old/*)', 's3:DeleteObject*'],
    ['topic.grantPublish(charge)', 'Charge', 'Placed', 'sns:Publish'],
    ['dead.grantSendMessages(charge)', 'Charge', 'Dead', 'sqs:SendMessage sqs:GetQueueAttributes sqs:GetQueueUrl'],
    ['queue.grantPurge(intake)', 'Intake', 'Queue', 'sqs:PurgeQueue'],
    ['bus.grantPutEventsTo(intake)', 'Intake', 'Bus', 'events:PutEvents'],
    ['charge.grantInvoke(intake)', 'Intake', 'Charge', 'lambda:InvokeFunction'],
    [
      'table.grantWriteData(intake)',
      'Intake',
      'Table',
      'dynamodb:BatchWriteItem dynamodb:PutItem dynamodb:UpdateItem dynamodb:DeleteItem dynamodb:DescribeTable',
    ],
  ];

  let ungranted;
  beforeAll(async () => {
    ungranted = accountOf(await example('serverless', '1'));
  }, SYNTHESIS_TIME);

  test.each(GRANTS)(
    '%s shows exactly what it adds',
    async (call, who, on, actions) => {
      const directory = join(scratch.folder, `grant-${GRANTS.findIndex(([other]) => other === call)}`);
      const edited = await synthesizeEdited('serverless', directory, [
        ['const outputs =', `${call};\nconst outputs =`],
      ]);
      aws.serve(ungranted);
      expect(await accessOf(edited)).toEqual([
        expect.objectContaining({
          change: 'gain',
          kind: 'identity',
          who: [`Orders/${who}/ServiceRole`],
          what: actions.split(' '),
          onNames: [`Orders/${on}`],
          reach: 'app',
        }),
      ]);
    },
    SYNTHESIS_TIME,
  );
});

describe('an app of several stacks', () => {
  /** A function in `Api`, a bucket in `Data`, and a queue in a stack that is nested in `Api`. */
  function build(edit, context) {
    const define = (app) => {
      const files = new s3.Bucket(new cdk.Stack(app, 'Data', { env: HOME }), 'Files');
      const api = new cdk.Stack(app, 'Api', { env: HOME });
      const code = lambda.Code.fromInline('x');
      const handler = new lambda.Function(api, 'Handler', {
        runtime: lambda.Runtime.NODEJS_22_X,
        handler: 'a.b',
        code,
      });
      const nested = new cdk.NestedStack(api, 'Jobs');
      const queue = new sqs.Queue(nested, 'Queue');
      const allowInNested = (actions) =>
        new iam.Policy(nested, 'More', {
          roles: [handler.role],
          statements: [new iam.PolicyStatement({ actions, resources: ['*'] })],
        });
      files.grantRead(handler);
      edit({ api, files, handler, queue, allowInNested });
    };
    const metadata = { 'aws:cdk:enable-asset-metadata': true, '@aws-cdk/core:defaultCrossStackReferences': 'strong' };
    return synthesize(define, { ...metadata, ...context }).directory;
  }

  function deploy(assembly, behaviour) {
    const account = accountOf(assembly);
    const { Data } = account.stacks;
    const value = `arn:aws:s3:::${Object.values(Data.resources)[0].physicalId}`;
    const outputs = Object.entries(Data.template.Outputs).map(([key, { Export }]) => [
      key,
      { value, export: Export.Name },
    ]);
    Data.outputs = Object.fromEntries(outputs);
    return aws.serve(account, undefined, behaviour);
  }

  const gate = (assembly, ...more) => command(['--app', assembly, '--diff', '--fail-on', 'broadening', ...more]);
  const allowInRole = (handler, actions) =>
    handler.addToRolePolicy(new iam.PolicyStatement({ actions, resources: ['*'] }));

  test('a grant is one line, public and foreign access come first, and --accept lets each pass', async () => {
    deploy(build(({ handler }) => allowInRole(handler, ['ses:SendEmail'])));
    const edited = build(({ api, files, handler, queue }) => {
      files.grantPut(handler);
      queue.grantSendMessages(handler);
      const managedPolicies = [iam.ManagedPolicy.fromAwsManagedPolicyName('AdministratorAccess')];
      new iam.Role(api, 'Vendor', { assumedBy: new iam.AccountPrincipal('444455556666'), managedPolicies });
      new lambda.CfnUrl(api, 'Url', { targetFunctionArn: handler.functionArn, authType: 'NONE' });
    });
    const { status, stdout, stderr } = await gate(edited);
    expect(accessLines(withoutSources(stdout))).toEqual([
      '+ Public: Api/Url now has AuthType NONE',
      '+ Outside the account: arn:aws:iam::444455556666:root may now assume Api/Vendor',
      '+ Api/Handler may now write to Data/Files',
      '+ Api/Handler may now send to and read Api/Jobs/Queue',
      '+ Api/Vendor now has policy arn:aws:iam::aws:policy/AdministratorAccess',
      '- Api/Handler may no longer call ses:SendEmail on any resource',
    ]);
    expect([status, stderr]).toEqual([2, expect.stringContaining('--fail-on broadening')]);

    const accepting = (...targets) => gate(edited, ...targets.flatMap((target) => ['--accept', target]));
    const partly = await accepting('Api/Handler', 'Vendor');
    expect([
      partly.status,
      accessLines(withoutSources(partly.stdout)).filter((line) => !line.endsWith('(accepted)')),
    ]).toEqual([2, ['+ Public: Api/Url now has AuthType NONE']]);
    expect((await accepting('Api/Handler', 'Vendor', 'Url')).status).toBe(0);
  });

  test('a loss passes the gate', async () => {
    deploy(build(({ files, handler }) => files.grantPut(handler)));
    const { status, stdout } = await gate(build(() => {}));
    expect([status, accessLines(withoutSources(stdout))]).toEqual([
      0,
      ['- Api/Handler may no longer write to Data/Files'],
    ]);
  });

  test('statements that the CDK regroups show nothing', async () => {
    const grants = ({ files, handler }) => [files.grantPut(handler), files.grantReadWrite(handler)];
    deploy(build(grants));
    const { status, stdout } = await gate(build(grants, { '@aws-cdk/aws-iam:minimizePolicies': true }));
    expect([status, withoutSources(stdout)]).toEqual([
      0,
      "1 to update\n\nApi\n  ~ Handler/ServiceRole/DefaultPolicy (AWS::IAM::Policy) (nobody's access changes)\n",
    ]);
  });

  test("an action that moves to a nested stack's policy is no gain, and one more there is told there", async () => {
    deploy(build(({ handler }) => allowInRole(handler, ['ses:SendEmail'])));
    expect(await accessOf(build(({ allowInNested }) => allowInNested(['ses:SendEmail'])))).toEqual([]);

    const assembly = build(({ allowInNested }) => allowInNested(['ses:SendEmail', 'sns:Publish']));
    const { stacks, snapshot } = await diffApp({ assembly, record: true });
    expect(stacks.Api.access).toEqual([]);
    expect(accessIn(stacks.Api)).toMatchObject([
      { who: ['Api/Handler/ServiceRole'], what: ['sns:Publish'], resources: [expect.stringMatching(/^More/)] },
    ]);
    expect(accessIn((await diffApp({ assembly, snapshot })).stacks.Api)).toEqual(accessIn(stacks.Api));
  });

  test('a denied call, or a snapshot of another edit, does not pass the gate', async () => {
    const deployed = build(() => {});
    const edited = build(({ allowInNested }) => allowInNested(['iam:PassRole']));
    const fault = (api, input) => (api === 'GetTemplate' && /jobs/.test(input.StackName) ? 'AccessDenied' : undefined);
    deploy(deployed, { fault });
    expect(await gate(edited)).toMatchObject({
      status: 2,
      stdout: expect.stringMatching(/not compared\n\nNot compared/),
    });

    deploy(deployed);
    const { snapshot } = await diffApp({ assembly: deployed, record: true });
    const replay = (assembly) => gate(assembly, '--snapshot', scratch.write('snapshot.json', snapshot));
    expect((await replay(deployed)).status).toBe(0);
    expect((await replay(build(({ files, handler }) => files.grantPut(handler)))).status).toBe(2);
  });
});

test('a snapshot that lacks what access needs keeps its other findings, and gives "may"', async () => {
  const policy = (Action, Resource) => ({
    Type: 'AWS::IAM::Policy',
    Properties: { Roles: ['runner'], PolicyDocument: { Statement: [{ Effect: 'Allow', Action, Resource }] } },
  });
  const templateWith = (name) => ({
    Resources: {
      Db: { Type: 'AWS::RDS::DBInstance' },
      Kept: policy('rds-db:connect', { 'Fn::GetAtt': ['Db', 'DbiResourceId'] }),
      Edited: policy('rds-db:connect', name),
    },
  });
  const deployed = templateWith('db-1');
  const listed = Object.entries(deployed.Resources).map(([id, { Type }]) => [id, { type: Type, physicalId: id }]);
  aws.serve({
    stacks: { app: { template: deployed, resources: Object.fromEntries(listed) } },
    cloudControl: { 'AWS::RDS::DBInstance': { Db: { DbiResourceId: 'db-2' } } },
  });
  const template = templateWith('db-2');
  const { snapshot, ...recorded } = await diffTemplate({ stackName: 'app', template, record: true });
  expect(recorded.access).toMatchObject([{ change: 'loss', on: ['db-1'] }]);

  // An earlier release had no reason to read the database.
  delete snapshot.environments.default.facts['read AWS::RDS::DBInstance Db'];
  const replayed = await diffTemplate({ template, snapshot });
  expect(replayed.resources).toEqual(recorded.resources);
  expect(replayed.access.map(({ change }) => change)).toEqual(['may-gain', 'may-lose']);
});
