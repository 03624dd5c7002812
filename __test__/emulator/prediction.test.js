// The example apps are edited, predicted and compared, and then deployed, to see whether it all came true.
const { join } = require('node:path');
const { diffApp, evaluateApp } = require('../..');
const { API_TOKEN, PLATFORM_PARAMETERS, synthesizeEdited } = require('../../scripts/lib/emulator.cjs');
const { useLoopback } = require('../../scripts/lib/loopback.cjs');
const { command, withoutSources } = require('../cli/command');
const { readLive, shortName } = require('./support/live');
const { SET_UP_TIMEOUT_MS, withEmulator } = require('./support/with-emulator');

const ACCOUNT = 'us-east-1:000000000000';

/** An edit of the code of the function with this id, and of no other. */
const editCode = (id) => ['`exports.handler =', `\`\${id === '${id}' ? '/* edited */ ' : ''}exports.handler =`];

/**
 * `changed` has each variable that the edits change, with the value that must be predicted. `undefined` is one that
 * only the deployment can tell.
 */
const APPS = {
  platform: {
    stackName: 'Service',
    editedFunction: ['Service/Data/Audit', 'Auditor'],
    edits: [
      ["new sns.Topic(audit, 'Trail')", "new sns.Topic(audit, 'Trail', { topicName: `trail-${stage.valueAsString}` })"],
      ["dev: { Workers: '1' }", "dev: { Workers: '2' }"],
      [
        'const service = new',
        "const pages = new sns.Topic(shared, 'Pages', { topicName: 'pages' });\nconst service = new",
      ],
      ['BUCKET: artifacts.bucketName,', 'BUCKET: artifacts.bucketName, PAGES: pages.topicArn,'],
    ],
    parameters: { ...PLATFORM_PARAMETERS, 'Service:Stage': 'dev' },
    changed: {
      Auditor: { TRAIL: `arn:aws:sns:${ACCOUNT}:trail-dev`, STAGE: 'dev' },
      Worker: {
        TRAIL: `arn:aws:sns:${ACCOUNT}:trail-dev`,
        PAGES: `arn:aws:sns:${ACCOUNT}:pages`,
        LOG_LEVEL: 'debug',
        WORKERS: '2',
        DEBUG_URL: undefined,
      },
    },
  },
  serverless: {
    stackName: 'Orders',
    editedFunction: ['Orders', 'Charge'],
    edits: [
      ["new dynamodb.Table(stack, 'Table', {", "new dynamodb.Table(stack, 'Table', { tableName: 'orders-v2',"],
      ['{ enforceSSL: true }', '{ enforceSSL: true, bucketName: `receipts-${cdk.Aws.ACCOUNT_ID}` }'],
      ['maxReceiveCount: 3', 'maxReceiveCount: 5'],
    ],
    changed: {
      Charge: {
        TABLE: 'orders-v2',
        TABLE_ARN: `arn:aws:dynamodb:${ACCOUNT}:table/orders-v2`,
        BUCKET: 'receipts-000000000000',
        RECEIPTS: 'arn:aws:s3:::receipts-000000000000/receipts/*',
      },
      Intake: {
        BUCKET_HOST: 'receipts-000000000000.s3.us-east-1.amazonaws.com',
        BUCKET_URL: 'https://s3.us-east-1.amazonaws.com/receipts-000000000000/index.html',
      },
    },
  },
  web: {
    stackName: 'Web',
    editedFunction: ['Web', 'Canary'],
    edits: [
      ['{ retention: logs', "{ logGroupName: '/web/app', retention: logs"],
      ['cdk.Fn.select(2,', 'cdk.Fn.select(3,'],
    ],
    changed: {
      Backend: { LOG_GROUP: '/web/app', LOG_GROUP_ARN: `arn:aws:logs:${ACCOUNT}:log-group:/web/app:*` },
      Canary: { BLOCK: '10.20.3.0/24' },
    },
  },
};

const emulator = withEmulator(() => {});
beforeEach(() => useLoopback(emulator.endpoint));

/** Each stack of a result, nested or not. */
const flatten = (stacks) => Object.values(stacks).flatMap((stack) => [stack, ...flatten(stack.nestedStacks)]);

/** By the short name of each function, what `pick` takes from it. */
function byFunction(resources, pick) {
  const functions = resources.filter(([, { Type, type }]) => (Type ?? type) === 'AWS::Lambda::Function');
  return Object.fromEntries(functions.map(([id, resource]) => [shortName(id), pick(resource)]));
}

describe.each(Object.entries(APPS))('%s', (app, { stackName, editedFunction, edits, parameters, changed }) => {
  const runs = {};
  beforeAll(async () => {
    const edited = (name, changes) => synthesizeEdited(app, join(emulator.directory, `${app}-${name}`), changes);
    const [original, withNewCode, assembly] = await Promise.all([
      emulator.deployApp(app),
      edited('code', [editCode(editedFunction[1])]),
      edited('values', edits),
    ]);
    useLoopback(emulator.endpoint);
    runs.unchanged = await command(['--app', original, '--diff', '--fail-on', 'any']);
    runs.newCode = await command(['--app', withNewCode, '--diff']);
    runs.before = await readLive(emulator, stackName);
    runs.prediction = await evaluateApp({ assembly, parameters, predict: true });
    runs.diff = await diffApp({ assembly, parameters, record: true });
    runs.replay = await diffApp({ assembly, parameters, snapshot: runs.diff.snapshot });
    await emulator.deploy(assembly, parameters);
    runs.after = await readLive(emulator, stackName);
    runs.deployed = await command(['--app', assembly, '--diff']);
  }, SET_UP_TIMEOUT_MS);

  function predictedVariables() {
    const resources = flatten(runs.prediction.stacks).flatMap(({ template }) => Object.entries(template.Resources));
    return byFunction(resources, ({ Properties }) => Properties.Environment.Variables);
  }

  test('no change shows nothing, before the edits and once they are deployed', () => {
    expect(runs.unchanged).toEqual({ status: 0, stdout: 'No changes\n', stderr: '' });
    expect(runs.deployed).toEqual({ status: 0, stdout: 'No changes\n', stderr: '' });
  });

  test("a change of one function's code shows that function and nothing else", () => {
    const [stack, name] = editedFunction;
    const outerLines = withoutSources(runs.newCode.stdout)
      .split('\n')
      .filter((line) => /^ {0,2}\S/.test(line));
    expect(outerLines).toEqual(['1 to update', stack, `  ~ ${name} (AWS::Lambda::Function)`]);
    expect(runs.newCode.stdout).toContain('/* edited */');
  });

  test('the new values are predicted', () => {
    for (const [name, variables] of Object.entries(changed)) {
      for (const [key, value] of Object.entries(variables)) {
        expect([name, key, predictedVariables()[name][key]]).toEqual([name, key, value ?? expect.any(Object)]);
      }
    }
  });

  test('each predicted value is in the live function', () => {
    for (const [name, { variables: live }] of Object.entries(runs.after.functions)) {
      const predicted = predictedVariables()[name];
      const known = Object.entries(predicted).filter(([, value]) => typeof value === 'string' && !value.includes('{{'));
      expect(Object.keys(predicted).sort()).toEqual(Object.keys(live).sort());
      expect({ [name]: live }).toMatchObject({ [name]: Object.fromEntries(known) });
    }
  });

  test('the diff has exactly the variables that the deployment changed, and a secret that was given', () => {
    const resources = flatten(runs.diff.stacks).flatMap((stack) => Object.entries(stack.resources));
    const listed = byFunction(resources, ({ changes }) => changes);
    for (const [name, { variables: after }] of Object.entries(runs.after.functions)) {
      const before = runs.before.functions[name].variables;
      const differing = Object.keys({ ...before, ...after }).filter((key) => before[key] !== after[key]);
      const keys = (listed[name] ?? []).flatMap(({ path }) => /\.Variables\.(?!API_TOKEN)(\w+)$/.exec(path)?.[1] ?? []);
      expect([name, keys.sort()]).toEqual([name, differing.sort()]);
      expect([name, differing]).toEqual([name, Object.keys(changed[name] ?? {}).sort()]);
    }
  });

  test('the diff sees no problem and holds no secret, and its snapshot gives it again', () => {
    const changesIn = ({ stacks }) => flatten(stacks).map(({ resources, outputs }) => ({ resources, outputs }));
    expect(flatten(runs.diff.stacks).flatMap((stack) => stack.problems)).toEqual([]);
    expect(JSON.stringify(runs.diff)).not.toContain(API_TOKEN);
    expect(changesIn(runs.replay)).toEqual(changesIn(runs.diff));
    expect(runs.replay.stats.calls).toEqual({});
  });
});
