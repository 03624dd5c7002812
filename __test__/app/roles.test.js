// Who reads a stack of an app: its lookup role, or else its deploy role, or else the caller.
const { evaluateApp, evaluateEnvironment, SharedLookups } = require('../..');
const { completeAccount } = require('../support/aws-stub');
const { withStub } = require('../support/with-stub');
const { ACCOUNT, cdk, HOME, output, outputsOf, resource, synthesize } = require('./synthesize');

const aws = withStub();
const LOOKUP = `arn:aws:iam::${ACCOUNT}:role/LOOKUP`;
const DEPLOY = `arn:aws:iam::${ACCOUNT}:role/DEPLOY`;
const ELSEWHERE = '999988887777';

function appWith(synthesizerOptions, names = ['Shop']) {
  return synthesize((app) => {
    for (const name of names) {
      const synthesizer = new cdk.DefaultStackSynthesizer({
        lookupRoleArn: LOOKUP,
        deployRoleArn: DEPLOY,
        ...synthesizerOptions,
      });
      const stack = new cdk.Stack(app, name, { env: HOME, synthesizer });
      output(stack, 'Reader', resource(stack, 'Thing', 'Custom::Thing').ref);
      output(stack, 'Importer', cdk.Fn.importValue('Reader'));
    }
  });
}
const plainApp = appWith({});

const sendWithRoleAsKey = (response, { body }, { input }) =>
  response.end(body.replace(/ROLE\d+/, input.RoleArn?.split('/')[1]));

/** Each role has its name for a key, and every value is the key of whoever reads it. */
function serve({ fault, callerAccount = ACCOUNT } = {}) {
  const account = ({ key }) => {
    const stack = { resources: { Thing: { type: 'Custom::Thing', physicalId: key } } };
    const accountId = key === 'test' ? callerAccount : ACCOUNT;
    return completeAccount({ accountId, stacks: { Shop: stack, Other: stack }, exports: { Reader: key } });
  };
  return aws.serve(account, undefined, { fault, send: sendWithRoleAsKey });
}

const refusing =
  (code, ...arns) =>
  (_, input) =>
    arns.includes(input.RoleArn) ? code : undefined;
const notDescribing =
  (...keys) =>
  (action, _, call) =>
    action === 'DescribeStacks' && keys.includes(call.key) ? 'AccessDenied' : undefined;
const assumptions = ({ log }) => log.filter((call) => call.action === 'AssumeRole').map((call) => call.input);
const evaluate = (assembly = plainApp) => evaluateApp({ assembly });
const readBy = (key) => ({ Reader: key, Importer: key });

test('the lookup role reads it, with no warning and no call that is made twice', async () => {
  const { calls } = serve();
  const { stacks, stats } = await evaluate();
  expect([outputsOf(stacks.Shop), stacks.Shop.warnings]).toEqual([readBy('LOOKUP'), []]);
  expect(calls).toEqual({ AssumeRole: 1, DescribeStacks: 1, GetTemplate: 1, ListStackResources: 1, ListExports: 1 });
  expect(stats.calls).toEqual(calls);
});

test.each([
  [
    'the lookup role cannot be assumed',
    refusing('AccessDenied', LOOKUP),
    'DEPLOY',
    /LOOKUP cannot be assumed \(AccessD/,
  ],
  ['the lookup role may not describe it', notDescribing('LOOKUP'), 'DEPLOY', /LOOKUP may not describe it/],
  ['neither role can be assumed', refusing('AccessDenied', LOOKUP, DEPLOY), 'test', /own credentials.*LOOKUP.*DEPLOY/],
  ['neither role may describe it', notDescribing('LOOKUP', 'DEPLOY'), 'test', /own credentials.*LOOKUP.*DEPLOY/],
])('if %s, the next in line reads it, with a warning', async (_, fault, key, warning) => {
  serve({ fault });
  const { Shop } = (await evaluate()).stacks;
  expect([outputsOf(Shop), Shop.warnings]).toEqual([readBy(key), [expect.stringMatching(warning)]]);
});

test('the deploy role serves a caller in another account', async () => {
  serve({ fault: refusing('AccessDenied', LOOKUP), callerAccount: ELSEWHERE });
  expect(outputsOf((await evaluate()).stacks.Shop)).toEqual(readBy('DEPLOY'));
});

test("each stack has its own reader, and none gets the other's denial", async () => {
  const fault = (action, { StackName }, { key }) => {
    if (key === 'DEPLOY' && action === 'ListExports') return 'AccessDenied';
    return key === 'LOOKUP' && StackName === 'Other' ? 'AccessDenied' : undefined;
  };
  serve({ fault });
  const { Shop, Other } = (await evaluate(appWith({}, ['Other', 'Shop']))).stacks;
  expect(outputsOf(Shop)).toEqual(readBy('LOOKUP'));
  expect(outputsOf(Other)).toEqual({ Reader: 'DEPLOY', Importer: 'test' });
});

describe('a call that the reader is denied', () => {
  const notListing =
    (...keys) =>
    (action, _, call) =>
      action === 'ListStackResources' && keys.includes(call.key) ? 'AccessDenied' : undefined;

  test.each([
    [['LOOKUP'], 'DEPLOY'],
    [['LOOKUP', 'DEPLOY'], 'test'],
  ])('as %j are, is made by %s, and no other call is', async (denied, key) => {
    const { calls } = serve({ fault: notListing(...denied) });
    const { stacks, snapshot } = await evaluateApp({ assembly: plainApp, record: true });
    expect([outputsOf(stacks.Shop), stacks.Shop.warnings]).toEqual([{ Reader: key, Importer: 'LOOKUP' }, []]);
    expect(calls).toMatchObject({ AssumeRole: 2, DescribeStacks: 1, ListStackResources: denied.length + 1 });
    expect((await evaluateApp({ assembly: plainApp, snapshot })).stacks.Shop.template).toEqual(stacks.Shop.template);
  });

  test.each([
    ['the deploy role cannot be assumed', DEPLOY, 'LOOKUP'],
    ['the deploy role reads the stack, as an older bootstrap has it', LOOKUP, 'DEPLOY'],
  ])('goes to the caller if %s', async (_, refused, reader) => {
    serve({ fault: (...call) => refusing('AccessDenied', refused)(...call) ?? notListing(reader)(...call) });
    expect(outputsOf((await evaluate()).stacks.Shop)).toEqual({ Reader: 'test', Importer: reader });
  });

  test('never goes to a caller in another account', async () => {
    const { calls } = serve({ fault: notListing('LOOKUP', 'DEPLOY'), callerAccount: ELSEWHERE });
    await expect(evaluate()).rejects.toMatchObject({ code: 'AWS_ERROR', cause: { name: 'AccessDenied' } });
    expect(calls.ListStackResources).toBe(2);
  });
});

describe("a function's variables, which the roles may not decrypt", () => {
  const FUNCTION = 'AWS::Lambda::Function';
  const assembly = synthesize((app) => {
    const synthesizer = new cdk.DefaultStackSynthesizer({ lookupRoleArn: LOOKUP, deployRoleArn: DEPLOY });
    const stack = new cdk.Stack(app, 'Shop', { env: HOME, synthesizer });
    const URL = resource(stack, 'Seed', 'Custom::Seed').getAtt('Url');
    resource(stack, 'Fn', FUNCTION, { Environment: { Variables: { URL } } });
  });
  const resources = { Seed: { type: 'Custom::Seed', physicalId: 'seed' }, Fn: { type: FUNCTION, physicalId: 'f' } };

  function environmentIf(decrypter, options) {
    const account = ({ key }) => {
      const f = key === decrypter ? { Environment: { Variables: { URL: 'hunter2' } } } : { FunctionName: 'f' };
      const stacks = { Shop: { template: assembly.stacks[0].template, resources } };
      return completeAccount({ stacks, cloudControl: { [FUNCTION]: { f } } });
    };
    aws.serve(account, undefined, { send: sendWithRoleAsKey });
    return evaluateEnvironment({ assembly, target: 'Fn', revealSecrets: true, record: true, ...options });
  }

  test.each([
    ['alone', undefined],
    ['with shared look-ups', new SharedLookups()],
  ])('are read by the caller, %s', async (_, lookups) => {
    const { variables, snapshot } = await environmentIf('test', { lookups });
    expect(variables.URL).toBe('hunter2');
    expect(JSON.stringify(snapshot)).not.toContain('hunter2');
  });

  test('are reported, with the permission, if nobody may', async () => {
    const { unresolved } = await environmentIf('nobody');
    expect(unresolved).toMatchObject([{ name: 'URL', reason: expect.stringContaining('kms:Decrypt') }]);
  });
});

test('progress names the stack that each call is made for', async () => {
  serve();
  const events = [];
  await evaluateApp({ assembly: appWith({}, ['Other', 'Shop']), onProgress: (event) => events.push(event) });
  const namesOf = (wanted) => new Set(wanted.map(({ stackName }) => stackName));
  expect(namesOf(events)).toEqual(new Set(['Other', 'Shop']));
  expect(namesOf(events.filter(({ api }) => api === 'DescribeStacks'))).toEqual(new Set(['Other', 'Shop']));
});

describe('with no way into the account', () => {
  test("the error has STS's cause", async () => {
    serve({ fault: refusing('RegionDisabledException', LOOKUP, DEPLOY), callerAccount: ELSEWHERE });
    await expect(evaluate()).rejects.toMatchObject({
      message: expect.stringMatching(`${ACCOUNT}.*${ELSEWHERE}.*LOOKUP cannot be assumed .RegionDisabledException`),
      cause: { name: 'WrongAccount' },
    });
  });

  test('a role that may not describe the stack is a denial', async () => {
    serve({ fault: notDescribing('LOOKUP', 'DEPLOY'), callerAccount: ELSEWHERE });
    await expect(evaluate()).rejects.toMatchObject({ code: 'AWS_ERROR', cause: { name: 'AccessDenied' } });
  });
});

test('expired credentials are thrown at once, not taken for a refused role', async () => {
  const { calls } = serve({ fault: () => 'ExpiredToken' });
  await expect(evaluate()).rejects.toMatchObject({ cause: { name: 'ExpiredToken' } });
  expect(calls).toEqual({ AssumeRole: 1 });
});

describe('the request for a role', () => {
  test("has each role's own options, and its tags are transitive", async () => {
    const seen = serve({ fault: refusing('AccessDenied', LOOKUP) });
    const assembly = appWith({
      lookupRoleAdditionalOptions: {
        Tags: [{ Key: 'Team', Value: 7 }],
        DurationSeconds: '900',
        PolicyArns: [{ arn: 'arn:aws:iam::aws:policy/ReadOnlyAccess' }],
      },
      deployRoleExternalId: 'outside',
      deployRoleAdditionalOptions: { RoleSessionName: 'chosen', SourceIdentity: 'pipeline', Policy: '{}' },
    });
    await evaluate(assembly);
    const common = { Action: 'AssumeRole', Version: '2011-06-15' };
    expect(assumptions(seen)).toEqual([
      {
        ...common,
        RoleArn: LOOKUP,
        RoleSessionName: expect.stringMatching(/^aws-cdk-./),
        'Tags.member.1.Key': 'Team',
        'Tags.member.1.Value': '7',
        'TransitiveTagKeys.member.1': 'Team',
        DurationSeconds: '900',
        'PolicyArns.member.1.arn': 'arn:aws:iam::aws:policy/ReadOnlyAccess',
      },
      {
        ...common,
        RoleArn: DEPLOY,
        ExternalId: 'outside',
        RoleSessionName: 'chosen',
        SourceIdentity: 'pipeline',
        Policy: '{}',
      },
    ]);
  });

  test('is named by CDK_ROLE_SESSION_NAME', async () => {
    const seen = serve();
    process.env.CDK_ROLE_SESSION_NAME = 'build-17';
    await evaluate().finally(() => delete process.env.CDK_ROLE_SESSION_NAME);
    expect(assumptions(seen)).toMatchObject([{ RoleSessionName: 'build-17' }]);
  });
});
