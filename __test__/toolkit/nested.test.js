const { CfnEvaluationException, EvaluateCloudFormationTemplate, SharedLookups } = require('../..');
const { STREAM, awsError, failureOf, getAtt, mockAccount, stackArn } = require('./support/account');

const nestedStack = (Parameters) => ({ Type: 'AWS::CloudFormation::Stack', Properties: { Parameters } });
const CHILD = {
  Parameters: { Passed: { Type: 'String', Default: 'usual' } },
  Resources: { Table: { Type: 'AWS::DynamoDB::Table' }, Inner: nestedStack({ Passed: { Ref: 'Passed' } }) },
  Outputs: {
    Label: { Value: { 'Fn::Sub': '${Passed}-${Table}' } },
    Deep: { Value: getAtt('Inner', 'Outputs.Echo') },
  },
};
const INNER = { Parameters: CHILD.Parameters, Outputs: { Echo: { Value: { Ref: 'Passed' } } } };
const PARENT = {
  Parameters: { Hidden: { Type: 'String', NoEcho: true }, Open: { Type: 'String' } },
  Resources: { Child: nestedStack({ Passed: { Ref: 'Open' } }), Seeder: { Type: 'Custom::Seeder' } },
};

function setUp(extra, generatedTemplate = CHILD) {
  const account = mockAccount({
    stacks: {
      app: { template: PARENT, ids: { Child: stackArn('child'), Seeder: 'seed' } },
      child: {
        template: CHILD,
        ids: { Table: 'orders', Inner: stackArn('inner') },
        parameters: { Passed: 'deployed' },
        outputs: { Label: 'as-deployed' },
      },
      inner: { template: INNER, outputs: { Echo: 'deployed-echo' } },
    },
    reads: { orders: { StreamArn: 'stream-1' } },
    exports: { Shared: 'exported' },
  });
  const Inner = { physicalName: 'inner', generatedTemplate: INNER, nestedStackTemplates: {} };
  const nestedStacks = { Child: { physicalName: 'child', generatedTemplate, nestedStackTemplates: { Inner } } };
  const parent = account.evaluator({ parameters: { Hidden: '****', Open: 'open' }, nestedStacks, ...extra });
  const child = (parameters) => parent.createNestedEvaluateCloudFormationTemplate('child', CHILD, parameters);
  return { ...account, parent, child };
}

describe('outputs without lookups', () => {
  test.each([
    ['Label', 'open-orders'],
    ['Deep', 'open'],
  ])('%s is evaluated from the local templates', async (name, value) => {
    expect(await setUp().parent.evaluateCfnExpression(getAtt('Child', `Outputs.${name}`))).toBe(value);
  });

  test("the nested stack's resources are listed once, for outputs and for its evaluator", async () => {
    const { parent, child, api } = setUp();
    await parent.evaluateCfnExpression(getAtt('Child', 'Outputs.Label'));
    await parent.evaluateCfnExpression(getAtt('Child', 'Outputs.Label'));
    await (await child({})).findPhysicalNameFor('Table');
    expect(api.listStackResources.mock.calls).toEqual([[{ StackName: 'app' }], [{ StackName: 'child' }]]);
  });

  test('a template with no Outputs is an evaluation failure', async () => {
    const value = setUp({}, { Resources: {} }).parent.evaluateCfnExpression(getAtt('Child', 'Outputs.Label'));
    await expect(value).rejects.toThrow(CfnEvaluationException);
  });

  test('a nested stack with no local template gives its deployed output', async () => {
    const { parent } = setUp({ nestedStacks: undefined });
    expect(await parent.evaluateCfnExpression(getAtt('Child', 'Outputs.Label'))).toBe('as-deployed');
  });
});

describe('outputs with lookups', () => {
  test('they are read from the deployed stack, by its physical id', async () => {
    const { parent, api } = setUp({ lookups: new SharedLookups() });
    expect(await parent.evaluateCfnExpression(getAtt('Child', 'Outputs.Label'))).toBe('as-deployed');
    expect(api.describeStacks).toHaveBeenCalledWith({ StackName: stackArn('child') });
  });

  test('one that the deployed stack lacks is an evaluation failure', async () => {
    const { parent } = setUp({ lookups: new SharedLookups() });
    await expect(parent.evaluateCfnExpression(getAtt('Child', 'Outputs.Deep'))).rejects.toThrow(CfnEvaluationException);
  });

  test('a nested evaluator reads them too', async () => {
    const child = await setUp({ lookups: new SharedLookups() }).child({});
    expect(await child.evaluateCfnExpression(getAtt('Inner', 'Outputs.Echo'))).toBe('deployed-echo');
  });

  test("a nested evaluator's reads go into the shared cache", async () => {
    const lookups = new SharedLookups();
    const [first, second] = [setUp({ lookups }), setUp({ lookups })];
    for (const { child } of [first, second]) await (await child({})).evaluateCfnExpression(STREAM);
    expect([first.calls().getResource, second.calls().getResource]).toEqual([1, undefined]);
  });
});

describe('a nested evaluator', () => {
  test("it is of this class, over the nested stack and the parent's artifact", async () => {
    const { parent, child } = setUp();
    const nested = await child({});
    expect(nested).toBeInstanceOf(EvaluateCloudFormationTemplate);
    expect(nested.stackArtifact).toBe(parent.stackArtifact);
    expect(nested.getResourceProperty('Inner', 'Parameters')).toEqual({ Passed: { Ref: 'Passed' } });
    expect(await nested.evaluateCfnExpression({ Ref: 'Table' })).toBe('orders');
  });

  test.each([
    [{ Passed: { Ref: 'Open' } }, 'open'],
    [{ Passed: { 'Fn::ImportValue': 'Shared' } }, 'exported'],
    [{ Passed: { Ref: 'AWS::NoValue' } }, 'usual'],
    [{}, 'usual'],
    [undefined, 'usual'],
  ])('passed %j, its parameter is %s, never the deployed value', async (parameters, value) => {
    expect(await (await setUp().child(parameters)).evaluateCfnExpression({ Ref: 'Passed' })).toBe(value);
  });

  test("it does not see the parent's parameters", async () => {
    await expect((await setUp().child({})).evaluateCfnExpression({ Ref: 'Open' })).rejects.toThrow(
      CfnEvaluationException,
    );
  });

  test.each([
    ['the mask', { Ref: 'Hidden' }],
    ['a custom resource', getAtt('Seeder', 'Token')],
    ['a dynamic reference', '{{resolve:ssm:name}}'],
  ])('a parameter that uses %s fails only where it is used', async (_, Passed) => {
    const nested = await setUp().child({ Passed });
    expect(await nested.evaluateCfnExpression({ Code: { Ref: 'Table' } })).toEqual({ Code: 'orders' });
    for (const use of [{ Ref: 'Passed' }, getAtt('Inner', 'Outputs.Echo')]) {
      await expect(nested.evaluateCfnExpression(use)).rejects.toThrow(CfnEvaluationException);
    }
  });

  test('a parameter that uses an unavailable one fails its creation', async () => {
    const { child } = setUp({ unavailableParameters: ['Open'] });
    await expect(child({ Passed: { 'Fn::Sub': 'a${Open}' } })).rejects.toThrow(CfnEvaluationException);
  });

  test("a parameter with the name of one of the parent's unavailable ones is its own", async () => {
    const nested = await setUp({ unavailableParameters: ['Passed'] }).child({ Passed: 'own' });
    expect(await nested.evaluateCfnExpression({ Ref: 'Passed' })).toBe('own');
  });

  test('an error of the sdk in a parameter fails its creation as it is', async () => {
    const { child, api } = setUp();
    const expired = awsError('ExpiredToken');
    api.listExports.mockRejectedValue(expired);
    expect(await failureOf(child({ Passed: { 'Fn::ImportValue': 'Shared' } }))).toBe(expired);
  });
});
