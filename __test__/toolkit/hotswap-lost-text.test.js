// CloudFormation's read APIs give `?` for a character outside ASCII. Hotswap must never write that.
const { CfnEvaluationException, evaluateTemplateBestEffort } = require('../..');
const { failureOf, getAtt, mockAccount, stackArn } = require('./support/account');
const { functionWith, hotswap, taskWith } = require('./support/hotswap');

const REF = { Ref: 'P' };
const CRON = 'cron(0 12 * * ? *)';
const SSM = { Type: 'AWS::SSM::Parameter::Value<String>', Default: '/greeting' };
const LOST = "has a '?', which CloudFormation also shows for any character outside ASCII";

/** Hotswaps a function whose variable `VALUE` is `value`, in a stack that declares `P`. */
function swap({ declared, value = REF, resources, ...options }) {
  const templateAt = (revision) => ({
    Parameters: declared ? { P: { Type: 'String', ...declared } } : {},
    Resources: { ...resources, Fn: functionWith({ VALUE: value }, revision) },
  });
  return hotswap(templateAt, options);
}

async function written(options) {
  const { writes, error } = await swap(options);
  expect(error).toBeUndefined();
  return writes.updateFunctionConfiguration.Environment.Variables.VALUE;
}

async function refusal(outcome) {
  const { writes, error } = await outcome;
  expect(writes).toEqual({});
  expect(error).toBeInstanceOf(CfnEvaluationException);
  return error.message;
}

describe.each([
  ['cdk deploy', true],
  ['cdk watch', false],
])('a parameter, as %s passes it', (_, keeps) => {
  test.each(['café', '東京', 'ça va?', '😀', CRON])('has the Default %s that it is deployed with', async (P) => {
    expect(await written({ declared: { Default: P }, deployed: { P }, keeps })).toBe(P);
  });

  test('has a list for its Default', async () => {
    const declared = { Type: 'CommaDelimitedList', Default: 'thé, café' };
    const options = { declared, value: { 'Fn::Join': ['+', REF] }, deployed: { P: 'thé, café' }, keeps };
    expect(await written(options)).toBe('thé+café');
  });

  test.each([
    ['does not fit the Default', { Default: 'café' }, 'thé'],
    ['may have a real question mark', { Default: 'none' }, CRON],
    ['fits two allowed values', { Default: '東京', AllowedValues: ['東京', '大阪'] }, '大阪'],
  ])('is refused if its deployed text %s', async (_, declared, P) => {
    const message = await refusal(swap({ declared, deployed: { P }, keeps }));
    expect(message).toContain(LOST);
    expect(message).toContain('--parameters P=');
    expect(message).not.toContain('keep the deployed values');
  });

  test('that is SSM-typed has the text in SSM, if that fits', async () => {
    const options = { declared: SSM, deployed: { P: ['/greeting', 'olá?'] }, keeps };
    expect(await written({ ...options, ssm: { '/greeting': 'olá?' } })).toBe('olá?');
    expect(await refusal(swap({ ...options, ssm: { '/greeting': 'adeus' } }))).toContain(LOST);
    expect(await refusal(swap(options))).toContain(LOST);
  });
});

test('a kept parameter has the one allowed value that fits', async () => {
  const declared = { Default: 'café', AllowedValues: ['café', 'thé'] };
  expect(await written({ declared, deployed: { P: 'thé' } })).toBe('thé');
});

test('a kept parameter that was SSM-typed is refused', async () => {
  expect(await refusal(swap({ declared: {}, deployed: { P: ['/greeting', 'olá'] } }))).toContain(LOST);
});

test('a condition sees the real text', async () => {
  const templateAt = (revision) => ({
    Parameters: { P: { Type: 'String', Default: 'café' } },
    Conditions: { IsCoffee: { 'Fn::Equals': [REF, 'café'] } },
    Resources: { Fn: functionWith({ VALUE: { 'Fn::If': ['IsCoffee', 'yes', 'no'] } }, revision) },
  });
  const { writes } = await hotswap(templateAt, { deployed: { P: 'café' } });
  expect(writes.updateFunctionConfiguration.Environment.Variables.VALUE).toBe('yes');
});

test.each([
  ['a literal', { value: 'https://example.test/?a=b' }, 'https://example.test/?a=b'],
  ['a new value of a parameter', { declared: {}, deployed: { P: 'old' }, given: { P: CRON } }, CRON],
  ['a NoEcho value', { declared: { NoEcho: true }, deployed: { P: '****' }, given: { P: 'why?' } }, 'why?'],
])('the question mark in %s is real', async (_, options, value) => {
  expect(await written(options)).toBe(value);
});

test('an export is refused', async () => {
  const message = await refusal(swap({ value: { 'Fn::ImportValue': 'drink' }, exports: { drink: 'café' } }));
  expect(message).toContain(`The deployed export 'drink' ${LOST}`);
});

test('a physical id has the name in the template, if that fits', async () => {
  const alarm = (Properties) => ({ Alarm: { Type: 'AWS::CloudWatch::Alarm', Properties } });
  const options = { value: { Ref: 'Alarm' }, ids: { Alarm: 'trop élevé' } };
  expect(await written({ ...options, resources: alarm({ AlarmName: 'trop élevé' }) })).toBe('trop élevé');
  expect(await refusal(swap({ ...options, resources: alarm({}) }))).toContain(LOST);
});

describe('a property that hotswap copies from the deployed template', () => {
  const taskTagged = (values) => (revision) => ({
    Resources: taskWith({}, revision, { Tags: [{ Key: 'team', Value: values[revision - 1] }] }),
  });

  test.each(['café', 'why?'])('has the local text %s', async (value) => {
    const { writes } = await hotswap(taskTagged([value, value]));
    expect(writes.registerTaskDefinition.tags).toEqual([{ key: 'team', value }]);
  });

  test('is refused if the local text does not fit', async () => {
    expect(await refusal(hotswap(taskTagged(['café', 'thé'])))).toContain("See Tags of resource 'Task'.");
  });

  test("is not refused if hotswap sends the resolver's new code in its place", async () => {
    const resolver = (revision) => ({ ApiId: 'api', FieldName: 'f', TypeName: 'Query', Code: `a ? ${revision} : 0` });
    const templateAt = (revision) => ({
      Resources: { Resolver: { Type: 'AWS::AppSync::Resolver', Properties: resolver(revision) } },
    });
    expect((await hotswap(templateAt)).writes.updateResolver.code).toBe('a ? 2 : 0');
  });
});

describe('the class', () => {
  const child = { Parameters: { Passed: { Type: 'String' } }, Outputs: { Drink: { Value: 'thé' } } };
  const template = {
    Parameters: { P: { Type: 'String', Default: 'café' }, Url: { Type: 'String' } },
    Resources: { Child: { Type: 'AWS::CloudFormation::Stack' } },
    Outputs: { Imported: { Value: { 'Fn::ImportValue': 'url' } } },
  };
  const parameters = { P: 'caf?', Url: '/?a=b' };
  const { evaluator } = mockAccount({
    stacks: {
      app: { template, parameters, ids: { Child: stackArn('child') } },
      child: { template: child, parameters: { Passed: 'caf?' }, outputs: { Drink: 'th?' } },
    },
    exports: { url: '/?a=b', whole: 'ça va?' },
  });
  const passedValue = async (Passed) => {
    const nested = await evaluator({ parameters }).createNestedEvaluateCloudFormationTemplate('child', child, {
      Passed,
    });
    return nested.evaluateCfnExpression({ Ref: 'Passed' });
  };

  test('passes a nested stack the real text, or none', async () => {
    expect(await passedValue(REF)).toBe('café');
    expect(await passedValue(CRON)).toBe(CRON);
    expect((await failureOf(passedValue({ Ref: 'Url' }))).message).toContain(LOST);
  });

  test("takes a nested stack's output from its local template, and refuses the deployed one", async () => {
    const output = getAtt('Child', 'Outputs.Drink');
    const nestedStacks = { Child: { physicalName: 'child', generatedTemplate: child, nestedStackTemplates: {} } };
    expect(await evaluator({ nestedStacks }).evaluateCfnExpression(output)).toBe('thé');
    await expect(evaluator().evaluateCfnExpression(output)).rejects.toThrow(`output 'Drink' ${LOST}`);
  });

  test('restores a parameter that is not given', async () => {
    expect(await evaluator().evaluateCfnExpression(REF)).toBe('café');
  });

  test('trusts a parameter that the user chose', async () => {
    const chosen = evaluator({ parameters, chosenParameters: ['Url'] });
    expect(await chosen.evaluateCfnExpression({ Ref: 'Url' })).toBe('/?a=b');
  });

  test('trusts text in which another character outside ASCII has survived', async () => {
    expect(await evaluator().evaluateCfnExpression({ 'Fn::ImportValue': 'whole' })).toBe('ça va?');
  });

  test('leaves the best-effort walk its warning', async () => {
    const result = await evaluateTemplateBestEffort(evaluator(), template);
    expect(result.template.Outputs.Imported.Value).toBe('/?a=b');
    expect(result.warnings).toEqual([expect.stringContaining("export 'url' holds a '?'")]);
  });
});
