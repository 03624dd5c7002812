// Hotswap calls each service itself, so a value must have the JSON type that its field takes.
const { CfnEvaluationException } = require('../..');
const { mockAccount } = require('./support/account');
const { functionWith, hotswap, taskWith } = require('./support/hotswap');

const SIZE = { Ref: 'Size' };
const FLAG = { Ref: 'Flag' };
const MAPPED = { 'Fn::FindInMap': ['Limits', 'all', 'count'] };
const SECTIONS = {
  Parameters: {
    Size: { Type: 'Number', Default: 512 },
    // The CDK declares each parameter of a nested stack so, whatever its parent passes.
    Port: { Type: 'String', Default: '8080' },
    Flag: { Type: 'String', Default: 'false' },
  },
  Mappings: { Limits: { all: { count: 12 } } },
};
const deployed = { Size: '512', Port: '8080', Flag: 'false' };

const queueWith = (Properties) => ({ Type: 'AWS::SQS::Queue', Properties });
const patchOf = ({ updateResource }) =>
  Object.fromEntries(JSON.parse(updateResource.PatchDocument).map(({ path, value }) => [path, value]));

describe.each([
  ['cdk deploy', true],
  ['cdk watch', false],
])('under %s', (_, keeps) => {
  async function writesFor(resourcesAt) {
    const templateAt = (revision) => ({ ...SECTIONS, Resources: resourcesAt(revision) });
    const { writes, error } = await hotswap(templateAt, { deployed, keeps });
    expect(error).toBeUndefined();
    return writes;
  }

  test('a task definition has numbers, booleans and text', async () => {
    const container = {
      Memory: SIZE,
      Essential: FLAG,
      PortMappings: [{ ContainerPort: { Ref: 'Port' } }],
      Environment: [{ Name: 'SIZE', Value: SIZE }],
      DockerLabels: { Memory: SIZE },
    };
    const writes = await writesFor((revision) => taskWith(container, revision, { Memory: SIZE }));
    expect(writes.registerTaskDefinition).toEqual({
      family: 'web',
      memory: '512',
      containerDefinitions: [
        {
          image: 'web:2',
          memory: 512,
          essential: false,
          portMappings: [{ containerPort: 8080 }],
          environment: [{ name: 'SIZE', value: '512' }],
          dockerLabels: { Memory: '512' },
        },
      ],
    });
  });

  test("one parameter is a number for a queue, and text for a function's variable", async () => {
    const writes = await writesFor((revision) => ({
      Queue: queueWith({ VisibilityTimeout: revision === 1 ? 30 : SIZE }),
      Fn: functionWith({ VisibilityTimeout: SIZE, COUNT: MAPPED }, revision),
    }));
    expect(patchOf(writes)).toEqual({ '/VisibilityTimeout': 512 });
    expect(writes.updateFunctionConfiguration.Environment.Variables).toEqual({
      REVISION: 'r2',
      VisibilityTimeout: '512',
      COUNT: '12',
    });
  });

  test('free-form JSON is left as it evaluates', async () => {
    const writes = await writesFor((revision) => ({
      Queue: queueWith({ RedrivePolicy: { deadLetterTargetArn: `dead${revision}`, maxReceiveCount: SIZE } }),
    }));
    expect(patchOf(writes)['/RedrivePolicy'].maxReceiveCount).toBe('512');
  });

  test('a build project has a number and a boolean', async () => {
    const writes = await writesFor((revision) => ({
      Project: {
        Type: 'AWS::CodeBuild::Project',
        Properties: { Source: { BuildSpec: `v${revision}`, GitCloneDepth: SIZE, InsecureSsl: FLAG } },
      },
    }));
    expect(writes.updateProject.source).toEqual({ buildspec: 'v2', gitCloneDepth: 512, insecureSsl: false });
  });

  test('an API key has a number, under the name that the SDK gives it', async () => {
    const writes = await writesFor((revision) => ({
      Key: { Type: 'AWS::AppSync::ApiKey', Properties: { ApiId: 'api', Expires: revision === 1 ? 1 : SIZE } },
    }));
    expect(writes.updateApiKey.expires).toBe(512);
  });
});

describe('the class', () => {
  const template = {
    ...SECTIONS,
    Resources: {
      Queue: queueWith({ DelaySeconds: SIZE }),
      Fn: { Type: 'AWS::Lambda::Function', Properties: { Description: SIZE } },
    },
  };

  async function sizeAfterNamesOf(logicalIds, Size = '7') {
    const evaluator = mockAccount({ stacks: { app: { template } } }).evaluator({ parameters: { Size } });
    for (const logicalId of logicalIds) await evaluator.findPhysicalNameFor(logicalId);
    return evaluator.evaluateCfnExpression(SIZE);
  }

  test.each([
    [[], '7'],
    [['Fn'], '7'],
    [['Queue'], 7],
  ])('goes by the resources whose names it was asked for: after %j it gives %j', async (logicalIds, value) => {
    expect(await sizeAfterNamesOf(logicalIds)).toBe(value);
  });

  test('refuses an expression that is a number for one of them and text for another', async () => {
    await expect(sizeAfterNamesOf(['Queue', 'Fn'])).rejects.toThrow(CfnEvaluationException);
  });

  test.each([
    ['007', 7],
    ['-1.50', -1.5],
    ['1e3', 1000],
    ['', ''],
    ['many', 'many'],
    ['NaN', 'NaN'],
    ['9007199254740993', '9007199254740993'],
  ])('gives the text %j to a numeric field as %j', async (text, value) => {
    expect(await sizeAfterNamesOf(['Queue'], text)).toBe(value);
  });
});
