// `register` tells the parameters that a user gives from those that the toolkit fills in. The emulator shows text as it
// is, so the stack is deployed with what CloudFormation would show.
const { mkdirSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { ROOT, node } = require('../../scripts/lib/emulator.cjs');
const { CLIS } = require('../toolkit/support/versions');
const { readLive } = require('./support/live');
const { SET_UP_TIMEOUT_MS, withEmulator } = require('./support/with-emulator');

const REGISTER = ['-r', join(ROOT, 'register.js')];
const DEPLOYED = { Drink: 'caf?', Url: '/?a=b', Stage: 'prod' };
const CHOSEN = { Url: DEPLOYED.Url, Stage: 'dev' };

const templateAt = (REVISION) => ({
  Parameters: {
    Drink: { Type: 'String', Default: 'café' },
    Url: { Type: 'String', Default: '/' },
    Stage: { Type: 'String', Default: 'dev' },
  },
  Resources: {
    Worker: {
      Type: 'AWS::Lambda::Function',
      Properties: {
        Runtime: 'nodejs22.x',
        Handler: 'index.handler',
        Role: 'arn:aws:iam::000000000000:role/worker',
        Code: { ZipFile: 'exports.handler = async () => 1;' },
        Environment: { Variables: { REVISION, DRINK: { Ref: 'Drink' }, URL: { Ref: 'Url' }, STAGE: { Ref: 'Stage' } } },
      },
    },
  },
});

function assemblyAt(revision) {
  const assembly = join(emulator.directory, revision);
  const stack = {
    type: 'aws:cloudformation:stack',
    environment: 'aws://000000000000/us-east-1',
    properties: { templateFile: 'template.json' },
  };
  mkdirSync(assembly);
  writeFileSync(join(assembly, 'template.json'), JSON.stringify(templateAt(revision)));
  writeFileSync(join(assembly, 'manifest.json'), JSON.stringify({ version: '44.0.0', artifacts: { Shop: stack } }));
  return assembly;
}

const emulator = withEmulator(() => emulator.deploy(assemblyAt('first'), DEPLOYED));
const liveVariables = async () => (await readLive(emulator, 'Shop')).functions.Worker.variables;

function throughCli({ root }) {
  return (assembly, parameters) => {
    const flags = Object.entries(parameters).flatMap(([name, value]) => ['--parameters', `${name}=${value}`]);
    const args = ['deploy', '--hotswap', '--app', assembly, '--no-color', ...flags];
    return node([...REGISTER, join(root, 'bin', 'cdk'), ...args], emulator.environment);
  };
}

const throughToolkitLib = (assembly, parameters) =>
  emulator.toolkit({ assembly, deploymentMethod: { method: 'hotswap' }, parameters }, REGISTER);

test(
  'a kept value with a question mark is refused, and the CLI says where',
  async () => {
    const before = await liveVariables();
    const { stdout, stderr } = await throughCli(CLIS.newest)(assemblyAt('kept'), {});
    expect(stdout + stderr).toContain(
      "See Ref Url in Environment.Variables.URL of resource 'Worker'. Nothing in the stack was applied; " +
        'give its value with `cdk deploy --hotswap --parameters Url=...`',
    );
    expect(await liveVariables()).toEqual(before);
  },
  SET_UP_TIMEOUT_MS,
);

test.each([
  ['oldest-cli', throughCli(CLIS.oldest)],
  ['newest-cli', throughCli(CLIS.newest)],
  ['toolkit-lib', throughToolkitLib],
])(
  'through %s, a chosen value is written although it is the deployed text or the Default',
  async (REVISION, hotswap) => {
    await hotswap(assemblyAt(REVISION), CHOSEN);
    expect(await liveVariables()).toEqual({ REVISION, DRINK: 'café', URL: '/?a=b', STAGE: 'dev' });
  },
  SET_UP_TIMEOUT_MS,
);
