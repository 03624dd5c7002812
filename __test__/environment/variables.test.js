// `evaluateEnvironment`: what each type of resource declares, and what that costs.
const { evaluateEnvironment, SharedLookups } = require('../..');
const { withStub } = require('../support/with-stub');
const { accountWith, DEFAULTS, missingIn, REGION, SECRET_ARN, STANDARD, withFunction } = require('./support');

const aws = withStub();
const NO_VALUE = { Ref: 'AWS::NoValue' };
const CONDITIONS = {
  Parameters: { Unset: { Type: 'String' } },
  Conditions: { Yes: { 'Fn::Equals': ['a', 'a'] }, Maybe: { 'Fn::Equals': [{ Ref: 'Unset' }, 'a'] } },
};

function evaluate(template, options, account = accountWith()) {
  aws.serve(account, template);
  return evaluateEnvironment({ stackName: 'app', template, target: 'Fn', ...options });
}

const offline = (template, options) => evaluateEnvironment({ template, target: 'Fn', ...options });

describe('a function', () => {
  const secret = '{{resolve:secretsmanager:db:SecretString:password}}';
  const template = withFunction(
    { TABLE: { Ref: 'Table' }, HOST: '{{resolve:ssm:/host}}', PASSWORD: secret },
    {
      Resources: { Table: { Type: 'AWS::DynamoDB::Table' } },
      Outputs: {
        Stream: { Value: { 'Fn::GetAtt': ['Table', 'StreamArn'] } },
        In: { Value: { 'Fn::ImportValue': 'x' } },
      },
    },
  );
  const account = accountWith({ resources: { Table: { type: 'AWS::DynamoDB::Table', physicalId: 'orders' } } });
  const open = { TABLE: 'orders', HOST: 'db.test', ...STANDARD };

  test('costs only the calls that its variables need, and withholds a secret', async () => {
    const result = await evaluate(template, {}, account);
    expect(result).toMatchObject({ target: 'Fn', stackName: 'app', deployed: true });
    expect(result.variables).toEqual(open);
    expect(result.unresolved).toMatchObject([
      { name: 'PASSWORD', code: 'SECRET', path: 'Resources.Fn.Properties.Environment.Variables.PASSWORD' },
    ]);
    expect(result.stats.calls).toEqual({ DescribeStacks: 1, ListStackResources: 1, GetParameters: 1 });
  });

  test('is found in the deployed template', async () => {
    expect((await evaluate(template, { template: undefined }, account)).variables).toEqual(open);
  });

  test('replays all but a secret, which no snapshot holds', async () => {
    const { variables, snapshot } = await evaluate(template, { revealSecrets: true, record: true }, account);
    expect(variables).toEqual({ ...open, PASSWORD: 'pw-hunter2' });
    expect(JSON.stringify(snapshot)).not.toContain('hunter2');
    const replayed = await evaluate(template, { revealSecrets: true, snapshot }, {});
    expect([replayed.variables, missingIn(replayed)]).toEqual([open, ['PASSWORD NOT_IN_SNAPSHOT']]);
    expect(replayed.stats.calls).toEqual({});
  });

  test('is read through an sdk, whose reads `lookups` share', async () => {
    const getResource = jest.fn(async () => ({ ResourceDescription: { Properties: '{"StreamArn":"stream"}' } }));
    const StackId = 'arn:aws:cloudformation:us-east-1:111122223333:stack/app/0';
    const sdk = {
      cloudFormation: () => ({
        describeStacks: async () => ({ Stacks: [{ StackId, StackStatus: 'CREATE_COMPLETE' }] }),
        listStackResources: async () => [
          { LogicalResourceId: 'Table', PhysicalResourceId: 'orders', ResourceType: 'AWS::DynamoDB::Table' },
        ],
      }),
      cloudControl: () => ({ getResource }),
    };
    const reading = withFunction(
      { STREAM: template.Outputs.Stream.Value },
      { Resources: { Table: template.Resources.Table } },
    );
    const options = { sdk, lookups: new SharedLookups() };
    expect((await evaluate(reading, options)).variables.STREAM).toBe('stream');
    expect((await evaluate(reading, options)).variables.STREAM).toBe('stream');
    expect(getResource).toHaveBeenCalledTimes(1);
  });

  test('stops on an abort', async () => {
    const controller = new AbortController();
    const options = { signal: controller.signal, onProgress: () => controller.abort('enough') };
    await expect(evaluate(template, options, account)).rejects.toBe('enough');
  });

  test('is predicted offline', async () => {
    const named = withFunction(
      { TABLE: { Ref: 'Table' }, STREAM: template.Outputs.Stream.Value, HOST: '{{resolve:ssm:/host}}' },
      { Resources: { Table: { Type: 'AWS::DynamoDB::Table', Properties: { TableName: 'new' } } } },
    );
    named.Resources.Fn.Properties.FunctionName = 'f';
    const options = { offline: true, predict: true, region: 'us-east-1', ssmParameters: { '/host': 'local' } };
    const result = await evaluate(named, options);
    expect(result.variables).toEqual({ TABLE: 'new', HOST: 'local', ...STANDARD });
    expect([missingIn(result), result.stats.calls]).toEqual([['STREAM KNOWN_AFTER_DEPLOYMENT'], {}]);
  });

  test('has text alone, and no number whose text is in doubt', async () => {
    const result = await offline(`
Resources:
  Fn:
    Type: AWS::Serverless::Function
    Properties:
      Environment:
        Variables: { A: 3, B: true, C: 1.5, D: 1.10, E: 09, F: [a], G: !Ref AWS::NoValue, H: '', __proto__: x }`);
    const declared = JSON.parse('{"A":"3","B":"true","C":"1.5","H":"","__proto__":"x"}');
    expect(JSON.stringify(result.variables)).toBe(JSON.stringify({ ...declared, ...DEFAULTS }));
    expect(missingIn(result)).toEqual(['D UNCERTAIN', 'E UNCERTAIN', 'F INVALID_EXPRESSION']);
  });

  test.each([
    [
      'a branch',
      { 'Fn::If': ['Yes', { A: 'a', B: { Ref: 'Unset' } }, { C: 'c' }] },
      { A: 'a' },
      ['B PARAMETER_UNKNOWN'],
    ],
    [
      'either branch',
      { 'Fn::If': ['Maybe', { A: 'a' }, { A: 'b', C: 'c' }] },
      {},
      ['A CONDITION_UNKNOWN', 'C CONDITION_UNKNOWN'],
    ],
    ['a list', { 'Fn::Select': [1, [{ A: 'a' }, { B: 'b' }]] }, { B: 'b' }, []],
    ['nothing', NO_VALUE, {}, []],
    ['a macro too', { A: 'a', 'Fn::Transform': { Name: 'More' } }, { A: 'a' }, ['? UNSUPPORTED_FUNCTION']],
    ['what is no map', 'text', {}, ['? INVALID_EXPRESSION']],
  ])('takes its variables from %s', async (_, variables, known, missing) => {
    const result = await offline(withFunction(variables, CONDITIONS));
    expect([result.variables, missingIn(result)]).toEqual([{ ...known, ...DEFAULTS }, missing]);
  });

  test('may come from a loop, and have variables that do', async () => {
    const variables = { 'Fn::ForEach::Keys': ['Key', ['A', 'B'], { '${Key}': { Ref: 'Name' } }] };
    const loop = ['Name', ['One', 'Two'], { 'Fn${Name}': withFunction(variables).Resources.Fn }];
    const template = { Transform: 'AWS::LanguageExtensions', Resources: { 'Fn::ForEach::Functions': loop } };
    expect((await offline(template, { target: 'FnTwo' })).variables).toEqual({ A: 'Two', B: 'Two', ...DEFAULTS });
  });
});

describe('a container', () => {
  const task = (...ContainerDefinitions) => ({
    ...CONDITIONS,
    Resources: { Task: { Type: 'AWS::ECS::TaskDefinition', Properties: { ContainerDefinitions } } },
  });
  const side = { Name: 'side', Environment: [{ Name: 'A', Value: { 'Fn::ImportValue': 'x' } }] };
  const web = {
    Name: 'web',
    Environment: [{ 'Fn::If': ['Yes', { Name: 'PORT', Value: 80 }, NO_VALUE] }],
    Secrets: [
      { Name: 'WHOLE', ValueFrom: SECRET_ARN },
      { Name: 'OLD', ValueFrom: `${SECRET_ARN}:password:AWSPREVIOUS:` },
      { Name: 'PIN', ValueFrom: { 'Fn::Sub': 'arn:aws:ssm:${AWS::Region}:111122223333:parameter/pin' } },
      { Name: 'HOST', ValueFrom: '/host' },
    ],
  };

  test('gets its Secrets only on request, and costs no call for another container', async () => {
    const withheld = await evaluate(task(side, web), { target: 'Task', container: 'web' });
    expect([withheld.variables, withheld.stats.calls]).toEqual([{ PORT: '80', ...REGION }, { DescribeStacks: 1 }]);
    expect(missingIn(withheld)).toEqual(['WHOLE SECRET', 'OLD SECRET', 'PIN SECRET', 'HOST SECRET']);

    const { variables, snapshot } = await evaluate(task(web), { target: 'Task', revealSecrets: true, record: true });
    const WHOLE = '{"password":"pw-hunter2","port":5432}';
    expect(variables).toEqual({
      PORT: '80',
      WHOLE,
      OLD: 'old-hunter2',
      PIN: 'pin-hunter2',
      HOST: 'db.test',
      ...REGION,
    });
    expect(JSON.stringify(snapshot)).not.toMatch(/hunter2|db\.test/);
  });

  test('reports each item that ECS would refuse or that is in doubt, and quotes none', async () => {
    const container = {
      Environment: [
        { Name: 'TWICE', Value: 'a' },
        { Name: 'TWICE', Value: 'b' },
        { Name: 'SAME', Value: 'a' },
        { Name: 'SAME', Value: 'a' },
        { Name: 'BARE' },
        { 'Fn::If': ['Maybe', { Name: 'DEBUG', Value: '1' }, NO_VALUE] },
        { Name: { Ref: 'Unset' }, Value: 'a' },
      ],
      Secrets: [
        { Name: 'SHORT', ValueFrom: `${SECRET_ARN}:password` },
        { Name: 'NO_KEY', ValueFrom: `${SECRET_ARN}:user::` },
        { Name: 'PASTED', ValueFrom: 'my hunter2!' },
      ],
      EnvironmentFiles: [{ Type: 's3', Value: 'arn:aws:s3:::bucket/web.env' }],
    };
    const result = await evaluate(task(container), { target: 'Task', revealSecrets: true });
    expect(result.variables).toEqual({ SAME: 'a', ...REGION });
    expect(missingIn(result)).toEqual([
      '? PARAMETER_UNKNOWN',
      'TWICE UNCERTAIN',
      'BARE UNCERTAIN',
      'DEBUG CONDITION_UNKNOWN',
      'SHORT INVALID_EXPRESSION',
      'NO_KEY LOOKUP_FAILED',
      'PASTED INVALID_EXPRESSION',
    ]);
    expect(result.warnings).toEqual([expect.stringContaining('EnvironmentFiles')]);
    expect(JSON.stringify(result)).not.toContain('hunter2');
  });

  test('needs no name if a condition drops the other', async () => {
    const template = task({ 'Fn::If': ['Yes', NO_VALUE, side] }, web);
    expect((await offline(template, { target: 'Task' })).variables).toEqual({ PORT: '80' });
  });

  test.each([
    [undefined, 'Task has several containers: side, web; pass one as `container`'],
    ['wbe', "Task has no container 'wbe'; it has side, web"],
  ])('is not %s', async (container, message) => {
    const evaluation = offline(task(side, web), { target: 'Task', container });
    await expect(evaluation).rejects.toMatchObject({ code: 'INVALID_OPTIONS', message });
  });
});

test('a build project has typed variables, of which a plain parameter is no secret', async () => {
  const EnvironmentVariables = [
    { Name: 'PLAIN', Value: '/host' },
    { Name: 'TYPED', Value: '/host', Type: 'PLAINTEXT' },
    { Name: 'HOST', Value: '/host', Type: 'PARAMETER_STORE' },
    { Name: 'PIN', Value: '/pin', Type: 'PARAMETER_STORE' },
    { Name: 'PASSWORD', Value: 'db:password', Type: 'SECRETS_MANAGER' },
    { Name: 'PORT', Value: `${SECRET_ARN}:port`, Type: 'SECRETS_MANAGER' },
  ];
  const template = {
    Resources: { Build: { Type: 'AWS::CodeBuild::Project', Properties: { Environment: { EnvironmentVariables } } } },
  };
  const open = { PLAIN: '/host', TYPED: '/host', HOST: 'db.test', ...REGION };
  const withheld = await evaluate(template, { target: 'Build' });
  expect([withheld.variables, missingIn(withheld)]).toEqual([open, ['PIN SECRET', 'PASSWORD SECRET', 'PORT SECRET']]);
  const { variables } = await evaluate(template, { target: 'Build', revealSecrets: true });
  expect(variables).toEqual({ ...open, PIN: 'pin-hunter2', PASSWORD: 'pw-hunter2', PORT: '5432' });
});

test.each([
  [{ target: undefined }, '`target` must be'],
  [{ container: '' }, '`container` must be'],
  [{ container: 'web' }, 'Fn is no ECS task definition'],
  [{ target: 'Queue' }, 'Queue is of type AWS::SQS::Queue; name a function'],
  [{ target: 'Gone' }, "Gone is left out, since its condition 'No' is false"],
  [{ target: 'Fun' }, "No resource fits 'Fun'; the nearest are Fn, Gone"],
  [{ assembly: 'cdk.out' }, '`template` is not an option'],
])('%j is refused', async (options, message) => {
  const template = withFunction(
    {},
    {
      Conditions: { No: { 'Fn::Equals': ['a', 'b'] } },
      Resources: { Queue: { Type: 'AWS::SQS::Queue' }, Gone: { Type: 'AWS::Lambda::Function', Condition: 'No' } },
    },
  );
  const error = { code: 'INVALID_OPTIONS', message: expect.stringContaining(message) };
  await expect(offline(template, options)).rejects.toMatchObject(error);
});
