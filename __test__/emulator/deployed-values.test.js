// evaluateTemplate(), through the Rust SDK, against what real CDK apps hold once they are deployed.
const { evaluateTemplate } = require('../..');
const { API_TOKEN } = require('../../scripts/lib/emulator.cjs');
const { useLoopback } = require('../../scripts/lib/loopback.cjs');
const { readLive, shortName } = require('./support/live');
const { withEmulator } = require('./support/with-emulator');

const VARIABLES = 'Properties.Environment.Variables';

/** Every expression that may be left, as [stack, path, code]. Logical ids are short. */
const UNRESOLVED = {
  Shared: [],
  Service: [
    ['Service', `Resources.Gateway.${VARIABLES}.API_TOKEN`, 'NO_ECHO'],
    ['Service', `Resources.Reporter.${VARIABLES}.DB_HOST`, 'DYNAMIC_REFERENCE'],
    ['Service', 'Resources.Billing.Properties.Parameters.referencetoServiceApiTokenD151523ARef', 'NO_ECHO'],
    ['Billing', `Resources.Invoicer.${VARIABLES}.API_TOKEN`, 'SECRET'],
  ],
  // Each of the rest needs Cloud Control, which in MiniStack knows no resource of a stack.
  Orders: [
    // The ARN of a rule on a custom bus. MiniStack leaves the bus out of the physical id, so it is not derived.
    [
      'Orders',
      'Resources.QueuePolicy.Properties.PolicyDocument.Statement.1.Condition.ArnEquals.aws:SourceArn',
      'LOOKUP_FAILED',
    ],
    ['Orders', 'Outputs.StreamArn.Value', 'LOOKUP_FAILED'],
  ],
  Web: [
    ['Web', `Resources.Backend.${VARIABLES}.DEFAULT_GROUP`, 'LOOKUP_FAILED'],
    ['Web', 'Resources.Apiitems.Properties.ParentId', 'LOOKUP_FAILED'],
    ['Web', 'Outputs.RootResource.Value', 'LOOKUP_FAILED'],
  ],
};

const results = {};
const live = {};
withEmulator(async (emulator) => {
  for (const app of ['platform', 'serverless', 'web']) await emulator.deployApp(app);
  useLoopback(emulator.endpoint);
  for (const stackName of Object.keys(UNRESOLVED)) {
    results[stackName] = await evaluateTemplate({ stackName, nested: true, record: true });
    live[stackName] = await readLive(emulator, stackName);
  }
});

/** An evaluation and those nested in it, as [short name, evaluation]. */
const flatten = (name, evaluation) => [
  [name, evaluation],
  ...Object.entries(evaluation.nestedStacks).flatMap(([id, nested]) => flatten(shortName(id), nested)),
];

const propertiesOf = (stackName, result, name) =>
  flatten(stackName, result)
    .map(([, { template }]) => template.Resources[live[stackName].functions[name].logicalId])
    .find(Boolean).Properties;

test.each([
  ['Service', 'Worker', {}],
  ['Service', 'Auditor', {}],
  ['Service', 'Gateway', { API_TOKEN: { Ref: 'ApiToken' } }],
  ['Service', 'Invoicer', { API_TOKEN: { Ref: 'referencetoServiceApiTokenD151523ARef' } }],
  ['Service', 'Reporter', { DB_HOST: '{{resolve:ssm:/platform/db-host}}' }],
  ['Orders', 'Charge', {}],
  ['Orders', 'Intake', {}],
  ['Web', 'Backend', { DEFAULT_GROUP: { 'Fn::GetAtt': ['Vpc8378EB38', 'DefaultSecurityGroup'] } }],
  ['Web', 'Canary', {}],
])('in %s, the role and variables of %s are the live ones, or are left in place', (stackName, name, left) => {
  const { role, variables } = live[stackName].functions[name];
  const { Role, Environment } = propertiesOf(stackName, results[stackName], name);
  expect({ Role, ...Environment.Variables }).toStrictEqual({ Role: role, ...variables, ...left });
});

test.each([
  ['Shared', {}],
  ['Service', {}],
  ['Orders', { StreamArn: { 'Fn::GetAtt': ['TableCD117FA1', 'StreamArn'] } }],
  [
    'Web',
    {
      RootResource: { 'Fn::GetAtt': ['ApiF70053CD', 'RootResourceId'] },
      // MiniStack gives a localhost URL. The next test compares the two.
      HooksEndpoint: expect.any(String),
    },
  ],
])('the outputs of %s and its nested stacks are the live ones, or are left in place', (stackName, differing) => {
  const evaluated = flatten(stackName, results[stackName]).map(([name, { template }]) => [
    name,
    Object.fromEntries(Object.entries(template.Outputs).map(([key, { Value }]) => [key, Value])),
  ]);
  const { outputs } = live[stackName];
  expect(Object.fromEntries(evaluated)).toEqual({ ...outputs, [stackName]: { ...outputs[stackName], ...differing } });
});

test("an HTTP API's endpoint has the form of AWS, and the id of the live API", () => {
  const [apiId] = new URL(live.Web.outputs.Web.HooksEndpoint).hostname.split('.');
  expect(results.Web.template.Outputs.HooksEndpoint.Value).toBe(`https://${apiId}.execute-api.us-east-1.amazonaws.com`);
});

test.each(Object.keys(UNRESOLVED))('%s leaves only secrets, dynamic references and what cannot be derived', (name) => {
  const reports = flatten(name, results[name]).flatMap(([stack, { unresolved }]) =>
    unresolved.map(({ path, code }) => [stack, path.split('.').map(shortName).join('.'), code]),
  );
  expect(reports).toEqual(UNRESOLVED[name]);
});

test('conditions follow the deployed parameter, and drop what was not deployed', () => {
  const { conditions, template } = results.Service;
  expect(conditions).toEqual({ IsProd: true, IsDev: false });
  expect(JSON.parse(live.Service.templates.Service).Outputs).toHaveProperty('DebugUrl');
  expect(template.Outputs).not.toHaveProperty('DebugUrl');
  expect(Object.keys(template.Resources).map(shortName)).not.toContain('Debug');
});

test('a NoEcho value is in neither the result nor its snapshot', () => {
  expect(live.Service.functions.Invoicer.variables.API_TOKEN).toBe(API_TOKEN);
  expect(JSON.stringify(results.Service)).not.toContain(API_TOKEN);
});

test.each(['Gateway', 'Invoicer'])('given the NoEcho value, the variables of %s are the live ones', async (name) => {
  const result = await evaluateTemplate({ stackName: 'Service', nested: true, parameters: { ApiToken: API_TOKEN } });
  expect(propertiesOf('Service', result, name).Environment.Variables).toEqual(live.Service.functions[name].variables);
});

test.each(Object.keys(UNRESOLVED))('the snapshot of %s gives the same result with no call', async (stackName) => {
  const { snapshot, template, unresolved } = results[stackName];
  const replayed = await evaluateTemplate({ stackName, nested: true, snapshot });
  expect(replayed.template).toEqual(template);
  expect(replayed.unresolved).toEqual(unresolved);
  expect(replayed.stats.calls).toEqual({});
});

test('a stack that does not exist is an error', async () => {
  await expect(evaluateTemplate({ stackName: 'Absent' })).rejects.toMatchObject({ code: 'STACK_NOT_FOUND' });
});
