// `cdk watch` gives each parameter its Default. The class must not let that replace a deployed value.
const { CfnEvaluationException, evaluateTemplate, evaluateTemplateBestEffort } = require('../..');
const { awsError, failureOf, getAtt, mockAccount, stackArn } = require('./support/account');

const TEXT = { Type: 'String', Default: 'dev' };
const HIDDEN = { Type: 'String', Default: 'changeme', NoEcho: true };
const LIST = { Type: 'CommaDelimitedList', Default: 'a,b' };
const NUMBER = { Type: 'Number', Default: 3 };
const SSM = { Type: 'AWS::SSM::Parameter::Value<String>', Default: '/default' };
const REF = { Ref: 'P' };
const DISPLACED = 'it is given its Default, but the stack is deployed with another value';
const KEEP_GIVE_OR_DEPLOY = /applied; keep .*`cdk deploy --watch --hotswap`.*--parameters.*in full, with `cdk deploy`/;
const KEEP_OR_DEPLOY = /applied; keep .* in place of `cdk watch`, or deploy this change in full, with `cdk deploy`/;
const GIVE_OR_DEPLOY = /applied; (for a NoEcho parameter )?give its value .*--parameters.*in full, with `cdk deploy`/;
const ONLY_DEPLOY = /applied; deploy this change in full, with `cdk deploy` or `cdk deploy --hotswap-fallback`\.$/;

/** A stack whose one parameter is `P`. Without `deployed`, the deployed stack lacks it. */
function stackWith({ declared, given, deployed, sections, ...props }) {
  const template = { Parameters: { P: declared }, ...sections };
  const parameters = deployed === undefined ? {} : { P: deployed };
  const account = mockAccount({ stacks: { app: { template, parameters } } });
  return { ...account, template, evaluator: account.evaluator({ parameters: { P: given }, ...props }) };
}

const valueOfP = (options) => stackWith(options).evaluator.evaluateCfnExpression(REF);

const STAGE = { declared: TEXT, given: 'dev', deployed: 'prod' };
const TOKEN = { declared: HIDDEN, given: 'changeme', deployed: '****' };

describe('a given value that equals the Default', () => {
  test.each([
    ['text', STAGE],
    ['an empty Default', { declared: { ...TEXT, Default: '' }, given: '', deployed: 'prod' }],
    ['an empty deployed value', { ...STAGE, deployed: '' }],
    ['a deployed value in another case', { ...STAGE, deployed: 'DEV' }],
    ['a number', { declared: NUMBER, given: 3, deployed: '4' }],
    ['a number that is given as text', { declared: NUMBER, given: '3', deployed: '4' }],
    ['a number whose Default is text', { declared: { ...NUMBER, Default: '3' }, given: 3, deployed: '4' }],
    ['a boolean Default', { declared: { ...TEXT, Default: false }, given: false, deployed: 'true' }],
    ['a list that is given as text', { declared: LIST, given: 'a,b', deployed: 'a,c' }],
    ['a list that is given as an array', { declared: LIST, given: ['a', 'b'], deployed: 'a' }],
    ['a list that is deployed in another order', { declared: LIST, given: 'a,b', deployed: 'b,a' }],
    ['a list with other spacing', { declared: { ...LIST, Default: 'a, b' }, given: 'a,b', deployed: 'c' }],
    ['a list of numbers', { declared: { Type: 'List<Number>', Default: '1,2' }, given: [1, 2], deployed: '1,3' }],
    ['a Default outside ASCII', { declared: { ...TEXT, Default: 'é' }, given: 'é', deployed: 'e' }],
  ])('is refused if another value is deployed: %s', async (_, options) => {
    const error = await failureOf(valueOfP(options));
    expect(error.constructor).toBe(CfnEvaluationException);
    expect(error.message).toContain(`Parameter or resource 'P' could not be found for evaluation: ${DISPLACED}`);
  });

  test.each([
    ['NoEcho', TOKEN],
    ['NoEcho, written as text', { ...TOKEN, declared: { ...HIDDEN, NoEcho: 'true' } }],
    ['NoEcho, with an empty Default', { ...TOKEN, declared: { ...HIDDEN, Default: '' }, given: '' }],
    ['NoEcho, and new to the stack', { ...TOKEN, deployed: undefined }],
    ['NoEcho in this template alone', { ...TOKEN, deployed: 'changeme' }],
    ['NoEcho in the deployed template alone', { ...STAGE, deployed: '****' }],
  ])('is refused if the parameter is %s', async (_, options) => {
    const error = await failureOf(valueOfP(options));
    expect(error.constructor).toBe(CfnEvaluationException);
    expect(error.message).toMatch(/'P'.* NoEcho parameter/);
    expect(error.message).not.toContain('changeme');
  });

  test.each([
    ['text', { ...STAGE, deployed: 'dev' }, 'dev'],
    ['text that DescribeStacks cannot show', { declared: { ...TEXT, Default: 'é' }, given: 'é', deployed: '?' }, 'é'],
    ['empty text', { declared: { ...TEXT, Default: '' }, given: '', deployed: '' }, ''],
    ['a number', { declared: NUMBER, given: 3, deployed: '3' }, '3'],
    ['a boolean', { declared: { ...TEXT, Default: false }, given: false, deployed: 'false' }, 'false'],
    ['a list', { declared: LIST, given: ['a', 'b'], deployed: 'a,b' }, ['a', 'b']],
    ['a list with other spacing', { declared: LIST, given: 'a,b', deployed: 'a, b' }, ['a', 'b']],
  ])('is used if it is the deployed value: %s', async (_, options, value) => {
    expect(await valueOfP(options)).toEqual(value);
  });

  test.each([[STAGE], [TOKEN]])('is used if the user is known to have chosen it: %j', async (options) => {
    expect(await valueOfP({ ...options, chosenParameters: ['P'] })).toBe(options.given);
  });

  test('is used if the deployed stack does not have the parameter', async () => {
    expect(await valueOfP({ ...STAGE, deployed: undefined })).toBe('dev');
  });

  test('gives the resolved value of an SSM-typed parameter only if that name is deployed', async () => {
    const options = { declared: SSM, given: '/default' };
    expect(await valueOfP({ ...options, deployed: ['/default', 'resolved'] })).toBe('resolved');
    await expect(valueOfP({ ...options, deployed: ['/chosen', 'resolved'] })).rejects.toThrow(
      'its SSM name is not the deployed one',
    );
  });

  describe.each([[{}], [undefined]])('when a mock answers DescribeStacks with %j', (reply) => {
    test.each([
      ['text', STAGE],
      ['a NoEcho parameter', TOKEN],
      ['an SSM-typed parameter', { declared: SSM, given: '/default' }],
    ])('is used for %s', async (_, options) => {
      const { api, evaluator } = stackWith(options);
      api.describeStacks.mockResolvedValue(reply);
      expect(await evaluator.evaluateCfnExpression(REF)).toBe(options.given);
    });
  });

  test('is not used if DescribeStacks fails', async () => {
    const { api, evaluator } = stackWith({ ...STAGE, deployed: 'dev' });
    const denied = awsError('AccessDenied');
    api.describeStacks.mockRejectedValueOnce(denied);
    expect(await failureOf(evaluator.evaluateCfnExpression(REF))).toBe(denied);
    expect(await evaluator.evaluateCfnExpression(REF)).toBe('dev');
  });

  test('costs one DescribeStacks, and is refused again from what is known', async () => {
    const { evaluator, calls } = stackWith(STAGE);
    await expect(evaluator.evaluateCfnExpression(REF)).rejects.toThrow(DISPLACED);
    await expect(evaluator.evaluateCfnExpression(REF)).rejects.toThrow(DISPLACED);
    expect(calls()).toEqual({ describeStacks: 1 });
  });

  test('is a choice for evaluateTemplate, whose caller nobody fills in for', async () => {
    const { sdk, template } = stackWith({ ...STAGE, sections: { Resources: {}, Outputs: { Stage: { Value: REF } } } });
    const result = await evaluateTemplate({ stackName: 'app', template, parameters: { P: 'dev' }, sdk });
    expect(result.template.Outputs.Stage.Value).toBe('dev');
  });
});

test.each([
  ['text', { ...STAGE, given: 'test' }],
  ['a NoEcho parameter', { ...TOKEN, given: 's3cret' }],
  ['a parameter with no Default', { ...STAGE, declared: { Type: 'String' } }],
  ['a Default whose text is not known', { declared: { ...NUMBER, Default: 1e21 }, given: '5', deployed: '4' }],
])('any other given value is used with no call: %s', async (_, options) => {
  const { evaluator, calls } = stackWith(options);
  expect(await evaluator.evaluateCfnExpression(REF)).toBe(options.given);
  expect(calls()).toEqual({});
});

describe.each([
  ['a displaced value', STAGE, DISPLACED, 'PARAMETER_UNKNOWN', KEEP_GIVE_OR_DEPLOY],
  ['a NoEcho value', TOKEN, 'NoEcho parameter', 'NO_ECHO', GIVE_OR_DEPLOY],
])('the refusal of %s', (_, options, cause, code, waysOut) => {
  const sections = {
    Mappings: { Sizes: { dev: { Count: 1 }, changeme: { Count: 1 }, prod: { Count: 9 } } },
    Conditions: { IsProd: { 'Fn::Equals': [REF, 'prod'] }, Always: { 'Fn::Equals': ['a', 'a'] } },
    Resources: {},
    Outputs: { Used: { Value: REF }, Unrelated: { Value: { Ref: 'AWS::Region' } } },
  };
  const stack = () => stackWith({ ...options, sections });

  test.each([
    ['Fn::Sub', { 'Fn::Sub': 'name-${P}' }],
    ['Fn::Join', { 'Fn::Join': ['-', ['name', REF]] }],
    ['Fn::FindInMap', { 'Fn::FindInMap': ['Sizes', REF, 'Count'] }],
    ['a condition', { 'Fn::If': ['IsProd', 'warn', 'debug'] }],
    ['an object', { Variables: { Plain: 'text', Stage: REF } }],
  ])('fails %s, and names the ways out', async (_, expression) => {
    const error = await failureOf(stack().evaluator.evaluateCfnExpression(expression));
    expect(error).toBeInstanceOf(CfnEvaluationException);
    expect(error.message).toContain(cause);
    expect(error.message).toMatch(waysOut);
  });

  test('leaves alone what does not use it, with no call', async () => {
    const { evaluator, calls } = stack();
    const expression = [{ Ref: 'AWS::Region' }, { 'Fn::If': ['Always', 'taken', REF] }];
    expect(await evaluator.evaluateCfnExpression(expression)).toEqual(['eu-west-1', 'taken']);
    expect(calls()).toEqual({});
  });

  test('lets hotswap find a resource by its deployed name', async () => {
    const template = { Parameters: { P: options.declared }, Resources: { Fn: { Type: 'AWS::Lambda::Function' } } };
    const app = { template, parameters: { P: options.deployed }, ids: { Fn: 'worker-prod' } };
    const evaluator = mockAccount({ stacks: { app } }).evaluator({ parameters: { P: options.given } });
    expect(await evaluator.establishResourcePhysicalName('Fn', { 'Fn::Sub': 'worker-${P}' })).toBe('worker-prod');
  });

  test('fails a nested evaluator only where that uses what it is passed', async () => {
    const child = { Parameters: { Passed: TEXT, Other: TEXT } };
    const passed = { Passed: REF, Other: 'plain' };
    const nested = await stack().evaluator.createNestedEvaluateCloudFormationTemplate('child', child, passed);
    expect(await nested.evaluateCfnExpression({ Ref: 'Other' })).toBe('plain');
    const error = await failureOf(nested.evaluateCfnExpression({ Ref: 'Passed' }));
    expect(error).toBeInstanceOf(CfnEvaluationException);
    expect(error.message).toMatch(waysOut);
  });

  test("fails a nested stack's output that is evaluated from its local template", async () => {
    const child = { Parameters: { Passed: TEXT }, Outputs: { Echo: { Value: { Ref: 'Passed' } } } };
    const template = {
      Parameters: { P: options.declared },
      Resources: { Child: { Type: 'AWS::CloudFormation::Stack', Properties: { Parameters: { Passed: REF } } } },
    };
    const app = { template, parameters: { P: options.deployed }, ids: { Child: stackArn('child') } };
    const evaluator = mockAccount({ stacks: { app, child: { template: child } } }).evaluator({
      parameters: { P: options.given },
      nestedStacks: { Child: { physicalName: 'child', generatedTemplate: child, nestedStackTemplates: {} } },
    });
    await expect(evaluator.evaluateCfnExpression(getAtt('Child', 'Outputs.Echo'))).rejects.toThrow(waysOut);
  });

  test('is a report in evaluateTemplateBestEffort', async () => {
    const { evaluator, template } = stack();
    const result = await evaluateTemplateBestEffort(evaluator, template);
    expect(result.template.Outputs).toEqual({ Used: { Value: REF }, Unrelated: { Value: 'eu-west-1' } });
    expect(result.unresolved).toContainEqual(
      expect.objectContaining({ path: 'Outputs.Used.Value', code, reason: expect.stringContaining(cause) }),
    );
  });
});

test.each([
  ['text', TEXT, 'prod'],
  ['a NoEcho parameter', HIDDEN, '****'],
])('a nested evaluator uses its own Default if the parent passes that: %s', async (_, declared, deployed) => {
  const child = { Parameters: { P: declared } };
  const { evaluator, calls } = mockAccount({
    stacks: { app: { template: {} }, child: { template: child, parameters: { P: deployed } } },
  });
  const nested = await evaluator().createNestedEvaluateCloudFormationTemplate('child', child, { P: declared.Default });
  expect(await nested.evaluateCfnExpression(REF)).toBe(declared.Default);
  expect(calls()).toEqual({});
});

describe('the wording', () => {
  test('of a displaced value has the cause and three ways out, and neither value', async () => {
    expect((await failureOf(valueOfP(STAGE))).message).toBe(
      `Parameter or resource 'P' could not be found for evaluation: ${DISPLACED}. ` +
        'See Ref P. Nothing in the stack was applied; ' +
        'keep the deployed values with `cdk deploy --watch --hotswap` in place of `cdk watch`, ' +
        'give its value with `cdk deploy --hotswap --parameters P=...`, ' +
        'or deploy this change in full, with `cdk deploy` or `cdk deploy --hotswap-fallback`.',
    );
  });

  test.each([
    ['has no value', { declared: { Type: 'String' } }, GIVE_OR_DEPLOY],
    ['is masked', { ...TOKEN, given: '****' }, GIVE_OR_DEPLOY],
    ['is NoEcho and not given', { ...TOKEN, given: undefined }, GIVE_OR_DEPLOY],
    ['is unavailable', { ...STAGE, unavailableParameters: ['P'] }, ONLY_DEPLOY],
    ['has another SSM name', { declared: SSM, given: '/default', deployed: ['/chosen', 'resolved'] }, KEEP_OR_DEPLOY],
    ['has no resolved SSM value', { declared: SSM, given: '/default' }, ONLY_DEPLOY],
  ])('names the ways out for a parameter that %s', async (_, options, waysOut) => {
    await expect(valueOfP(options)).rejects.toThrow(waysOut);
  });

  test('names them when an unavailable parameter is passed to a nested stack', async () => {
    const { evaluator } = stackWith({ ...STAGE, unavailableParameters: ['P'] });
    await expect(evaluator.createNestedEvaluateCloudFormationTemplate('child', {}, { Q: REF })).rejects.toThrow(
      ONLY_DEPLOY,
    );
  });

  test.each([[{ Ref: 'Undeclared' }], [{ 'Fn::ImportValue': 'Missing' }]])(
    'offers only a full deployment for %j, which is no parameter',
    async (expression) => {
      const { message } = await failureOf(stackWith(STAGE).evaluator.evaluateCfnExpression(expression));
      expect(message).toMatch(ONLY_DEPLOY);
    },
  );

  test.each([[REF], [{ 'Fn::Sub': 'name-${P}' }], [{ 'Fn::If': ['IsProd', 1, 2] }]])(
    "of an unavailable parameter in %j has the toolkit's words",
    async (expression) => {
      const sections = { Conditions: { IsProd: { 'Fn::Equals': [REF, 'prod'] } } };
      const { evaluator } = stackWith({ ...STAGE, sections, unavailableParameters: ['P'] });
      const { message } = await failureOf(evaluator.evaluateCfnExpression(expression));
      expect(message).toContain("Parameter or resource 'P' could not be found for evaluation");
      expect(message).toContain("Parameter 'P' can't be used: its deployed value is not available");
    },
  );

  test("of an index past the end has the toolkit's words", async () => {
    await expect(stackWith(STAGE).evaluator.evaluateCfnExpression({ 'Fn::Select': [2, ['a', 'b']] })).rejects.toThrow(
      'Fn::Select: index 2 is out of range for a list of 2',
    );
  });
});
