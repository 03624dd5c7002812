// What a hotswap's user is told when a value is not known.
const { CfnEvaluationException } = require('../..');
const { awsError, failureOf, mockAccount } = require('./support/account');
const { functionWith, hotswap, taskWith } = require('./support/hotswap');

const HOST = '{{resolve:ssm:/shop/host}}';
const NOTHING = 'Nothing in the stack was applied';
const KEEP = 'keep the deployed values';

/** Hotswaps two functions, of which `Api` has these variables. */
function swapFunctions(variables, { Parameters, properties, ...options } = {}) {
  const templateAt = (revision) => ({
    Parameters,
    Resources: {
      Secret: { Type: 'AWS::SecretsManager::Secret' },
      Other: functionWith({}, revision, { FunctionName: 'other' }),
      Api: { ...functionWith(variables, revision, properties), Metadata: { 'aws:cdk:path': 'app/Api/Resource' } },
    },
  });
  return hotswap(templateAt, options);
}

async function refusal(outcome) {
  const { writes, error } = await outcome;
  expect(writes).toEqual({});
  expect(error).toBeInstanceOf(CfnEvaluationException);
  expect(error.message).toContain(NOTHING);
  return error;
}

test('a refusal has the cause, the place, the outcome and the ways out', async () => {
  expect((await refusal(swapFunctions({ DB_HOST: HOST }))).message).toBe(
    'It comes from a dynamic reference, which is resolved only on request. ' +
      `See ${HOST} in Environment.Variables.DB_HOST of resource 'Api' (app/Api/Resource). ${NOTHING}; ` +
      'set CFN_EVALUATE_RESOLVE_REFERENCES=1 or the prop `resolveDynamicReferences`, ' +
      'or deploy this change in full, with `cdk deploy` or `cdk deploy --hotswap-fallback`.',
  );
});

test.each([
  [`postgres://admin:hunter2@${HOST}/db`, HOST],
  [
    { 'Fn::Join': ['', ['hunter2{{resolve:secretsmanager:', { Ref: 'Secret' }, ':SecretString:::}}']] },
    '{{resolve:secretsmanager:<Secret>:SecretString:::}}',
  ],
  [{ 'Fn::Sub': '{{resolve:ssm:/${Token}/host}}' }, '{{resolve:ssm:/${Token}/host}}'],
  [{ 'Fn::ImportValue': 'missing' }, 'Fn::ImportValue missing'],
  [{ 'Fn::GetAtt': ['Secret', 'Missing'] }, 'Fn::GetAtt Secret.Missing'],
])('it names the reference in %j, and no secret beside it', async (value, reference) => {
  const Parameters = { Token: { Type: 'String', NoEcho: true } };
  const { message } = await refusal(swapFunctions({ VALUE: value }, { Parameters, given: { Token: 'hunter2' } }));
  expect(message).toContain(`See ${reference} in Environment.Variables.VALUE of resource 'Api'`);
  expect(message).not.toContain('hunter2');
});

test('it names the place in a task definition that is large enough to be evaluated in parts', async () => {
  const variables = Array.from({ length: 200 }, (_, index) => ({ Name: `V${index}`, Value: 'text' }));
  const container = { Environment: [...variables, { Name: 'DB_HOST', Value: HOST }] };
  const { message } = await refusal(hotswap((revision) => ({ Resources: taskWith(container, revision) })));
  expect(message).toContain(`See ${HOST} in ContainerDefinitions.0.Environment.200.Value of resource 'Task'.`);
});

test('it names the nested stack, and what its parent passes', async () => {
  const child = {
    Parameters: { Host: { Type: 'String' } },
    Resources: { Fn: functionWith({ H: { Ref: 'Host' } }, 2) },
  };
  const nested = await mockAccount()
    .evaluator()
    .createNestedEvaluateCloudFormationTemplate('child', child, { Host: HOST });
  const { message } = await failureOf(nested.evaluateCfnExpression(child.Resources.Fn.Properties.Environment));
  expect(message).toContain(
    `See ${HOST} (passed as 'Host') in Environment.Variables.H of resource 'Fn' in nested stack 'child'.`,
  );
});

test.each([
  ['AWS::SQS::Queue', (value) => ({ KmsMasterKeyId: value })],
  ['AWS::CodeBuild::Project', (value) => ({ SourceVersion: value })],
])('for %s, after which hotswap goes on, it does not say that nothing was applied', async (Type, propertiesWith) => {
  const templateAt = (revision) => ({
    Resources: {
      Other: functionWith({}, revision),
      It: { Type, Properties: propertiesWith(revision === 1 ? 'old' : HOST) },
    },
  });
  const { writes, error, output } = await hotswap(templateAt);
  expect(Object.keys(writes)).toEqual(['updateFunctionConfiguration']);
  const shown = error?.message ?? output;
  expect(shown).toContain("of resource 'It'. This change was not applied, though others in the stack may be;");
  expect(shown).not.toContain(NOTHING);
});

describe('the advice to keep deployed values', () => {
  const messageFor = async (P, options) =>
    (await refusal(swapFunctions({ VALUE: { Ref: 'P' } }, { Parameters: { P }, ...options }))).message;
  const SSM = { Type: 'AWS::SSM::Parameter::Value<String>', Default: '/default' };
  const deployedSsm = { P: ['/deployed', 'value'] };

  test.each([
    ['a deployed value', { Type: 'String', Default: 'dev' }, { P: 'prod' }],
    ['a deployed SSM name', SSM, deployedSsm],
  ])('is given where a Default would displace %s', async (_, declared, deployed) => {
    expect(await messageFor(declared, { deployed, keeps: false })).toContain(KEEP);
  });

  test.each([true, false])('is not given for a NoEcho parameter (keeps: %s)', async (keeps) => {
    const declared = { Type: 'String', NoEcho: true, Default: 'changeme' };
    const message = await messageFor(declared, { deployed: { P: '****' }, keeps });
    expect(message).toContain('--parameters P=');
    expect(message).not.toContain(KEEP);
  });

  test('is not given for an SSM name that the user passes', async () => {
    expect(await messageFor(SSM, { deployed: deployedSsm, given: { P: '/other' } })).not.toContain(KEEP);
  });
});

describe('a call that is denied', () => {
  const denied = awsError('AccessDenied');
  const properties = { FunctionName: { 'Fn::Sub': 'api-${AWS::Region}' } };
  const failing = (call, error) => (api) => api[call].mockRejectedValue(error);

  test('makes hotswap fall back if it is the listing, for a computed name', async () => {
    const error = await refusal(swapFunctions({}, { properties, prepare: failing('listStackResources', denied) }));
    expect(error.cause).toBe(denied);
    expect(error.message).toContain("See the deployed name of resource 'Api'");
    expect(error.message).toContain('allow cloudformation:ListStackResources');
  });

  test('makes hotswap fall back if it is for a value', async () => {
    const options = { properties: { FunctionName: 'api' }, prepare: failing('listStackResources', denied) };
    const error = await refusal(swapFunctions({ VALUE: { Ref: 'Secret' } }, options));
    expect(error.cause).toBe(denied);
    expect(error.message).toContain("See Environment of resource 'Api'");
  });

  test('is told from any other failure, which ends the deployment', async () => {
    const expired = awsError('ExpiredToken');
    const { error } = await swapFunctions({}, { properties, prepare: failing('listStackResources', expired) });
    expect(error).toBe(expired);
  });
});
