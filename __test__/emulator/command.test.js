// The command, as npm installs it, and the evaluateApp example, on the two stacks of examples/apps/platform.js.
const { mkdirSync, readFileSync, symlinkSync } = require('node:fs');
const { delimiter, dirname, join } = require('node:path');
const { bin } = require('../../package.json');
const { API_TOKEN, ROOT, execute, node } = require('../../scripts/lib/emulator.cjs');
const { readLive, shortName } = require('./support/live');
const { SET_UP_TIMEOUT_MS, withEmulator } = require('./support/with-emulator');

const variablesOf = (name) => `Resources.${live.functions[name].logicalId}.Properties.Environment.Variables`;
const nestedIn = (stack, name) => Object.entries(stack.nestedStacks).find(([id]) => shortName(id) === name)[1];

let live;
const emulator = withEmulator(async () => {
  await emulator.deployApp('platform');
  live = await readLive(emulator, 'Service');
});

/** Runs a POSIX script in a project that has the command installed, and the cloud assembly in `platform`. */
function sh(script) {
  const PATH = [join(emulator.directory, 'node_modules', '.bin'), dirname(process.execPath), process.env.PATH];
  return execute('sh', ['-c', script], {
    cwd: emulator.directory,
    env: { ...emulator.environment, PATH: PATH.join(delimiter) },
  });
}

test(
  'the example evaluates what Toolkit.synth() gives',
  async () => {
    const args = ['examples/evaluate-app.mjs', 'node examples/apps/platform.js'];
    const { stdout } = await node(args, { ...emulator.environment, FORCE_COLOR: '0' });
    for (const [name, value] of Object.entries(live.functions.Worker.variables)) {
      expect(stdout).toContain(`${name}: '${value}'`);
    }
    expect(stdout).toMatch(/^Unresolved in Service\/Gateway\/Resource: .*NoEcho/m);
  },
  SET_UP_TIMEOUT_MS,
);

// On Windows npm writes a wrapper and not a link, and there is no `sh`.
(process.platform === 'win32' ? describe.skip : describe)('the installed command', () => {
  const selectWorker = () => `cfn-evaluate --app platform Service --select ${variablesOf('Worker')} --format env`;
  let whole;
  let worker;

  beforeAll(async () => {
    const modules = join(emulator.directory, 'node_modules');
    mkdirSync(join(modules, '.bin'), { recursive: true });
    symlinkSync(ROOT, join(modules, 'cfn-evaluate'));
    symlinkSync(join('..', 'cfn-evaluate', bin['cfn-evaluate']), join(modules, '.bin', 'cfn-evaluate'));
    whole = await sh('cfn-evaluate --app platform --record app.snapshot.json');
    worker = await sh(selectWorker());
  });

  test('evaluates both stacks of the app', () => {
    expect(whole).toMatchObject({ status: 0 });
    const { stacks } = JSON.parse(whole.stdout);
    expect(Object.keys(stacks).sort()).toEqual(['Service', 'Shared']);
    expect(stacks.Shared.template.Outputs.AlertsArn.Value).toBe(live.functions.Worker.variables.ALERTS);
    expect(stacks.Service.template.Outputs.RunnerArn.Value).toBe(live.outputs.Service.RunnerArn);
  });

  test('evaluates a stack nested two deep', () => {
    const audit = nestedIn(nestedIn(JSON.parse(whole.stdout).stacks.Service, 'Data'), 'Audit');
    const { logicalId, variables } = live.functions.Auditor;
    expect(audit.template.Resources[logicalId].Properties.Environment.Variables).toEqual(variables);
  });

  test('names the construct of each expression that is left', () => {
    expect(whole.stderr.match(/(?<=^ +)Service\/\S+/gm)).toEqual([
      'Service/Gateway/Resource',
      'Service/Billing.NestedStack/Billing.NestedStackResource',
      'Service/Reporter/Resource',
      'Service/Billing/Invoicer/Resource',
    ]);
  });

  test('writes the NoEcho value nowhere', () => {
    const snapshot = readFileSync(join(emulator.directory, 'app.snapshot.json'), 'utf8');
    expect(whole.stdout + whole.stderr + snapshot).not.toContain(API_TOKEN);
  });

  test('gives a shell the live environment of Worker, and nothing else', async () => {
    const print = 'node -p "JSON.stringify(process.env)"';
    const { stdout } = await sh(`${print}; eval "$(${selectWorker()})"; ${print}`);
    const [before, after] = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(after).toEqual({ ...before, ...live.functions.Worker.variables });
  });

  test('exits with 2, and leaves the secret out, for an environment that has one', async () => {
    const { status, stdout } = await sh(
      `cfn-evaluate --app platform Service --select ${variablesOf('Gateway')} --format env`,
    );
    expect(status).toBe(2);
    expect(stdout).toContain('REVISION=');
    expect(stdout).not.toContain('API_TOKEN');
  });

  describe('with the emulator stopped', () => {
    beforeAll(() => emulator.stop());

    test('fails without the snapshot', async () => {
      expect(await sh('cfn-evaluate --app platform')).toMatchObject({ status: 1, stdout: '' });
    });

    test('prints the same app from the snapshot', async () => {
      const replayed = await sh('cfn-evaluate --app platform --snapshot app.snapshot.json');
      expect(replayed).toMatchObject({ status: 0, stdout: whole.stdout });
    });

    test('prints the same environment from the snapshot', async () => {
      const replayed = await sh(`${selectWorker()} --snapshot app.snapshot.json`);
      expect(replayed).toMatchObject({ status: 0, stdout: worker.stdout });
    });
  });
});
