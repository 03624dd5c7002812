// Real hotswaps of examples/apps/platform.js with cfn-evaluate/register, judged by the live functions.
const { mkdtempSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { API_TOKEN, PLATFORM_PARAMETERS, synthesize } = require('../../scripts/lib/emulator.cjs');
const { CLIS, TOOLKIT_LIBS } = require('../toolkit/support/versions');
const { throughCli, throughCommand, throughToolkitLib } = require('./support/drivers');
const { readLive } = require('./support/live');
const { SET_UP_TIMEOUT_MS, withEmulator } = require('./support/with-emulator');

/** The edits, in order. Each keeps those before it. */
const EDITS = {
  original: {},
  noEcho: { GATEWAY_REVISION: '2' },
  dynamicReference: { REPORTER_REVISION: '2' },
  hotswappable: { REVISION: '2' },
};

const DRIVERS = {
  'the oldest toolkit-lib': throughToolkitLib(TOOLKIT_LIBS.oldest),
  'the newest toolkit-lib': throughToolkitLib(TOOLKIT_LIBS.newest),
  'the oldest CLI': throughCli(CLIS.oldest),
  'the newest CLI, with --cdk': throughCommand,
};

let directory;
const assemblies = {};
beforeAll(async () => {
  directory = mkdtempSync(join(tmpdir(), 'cfn-evaluate-assemblies-'));
  const switches = {};
  for (const [name, edit] of Object.entries(EDITS)) {
    assemblies[name] = await synthesize('platform', join(directory, name), Object.assign(switches, edit));
  }
}, SET_UP_TIMEOUT_MS);
afterAll(() => rmSync(directory, { recursive: true, force: true }));

describe.each(Object.entries(DRIVERS))('through %s', (_, hotswap) => {
  /** By edit: the live state before and after each deployment, and what the user saw. */
  const hotswapOnly = {};
  const withFallback = {};

  // Each deployment builds on the last, so they all run here and the tests only judge.
  withEmulator(async (emulator) => {
    const attempt = async (edit, fallsBack) => {
      const before = await readLive(emulator, 'Service');
      const { stdout, stderr } = await hotswap(emulator, emulator.copyOf(assemblies[edit]), fallsBack);
      return { before, after: await readLive(emulator, 'Service'), output: stdout + stderr };
    };
    await emulator.deploy(emulator.copyOf(assemblies.original), PLATFORM_PARAMETERS);
    for (const edit of ['noEcho', 'dynamicReference']) {
      hotswapOnly[edit] = await attempt(edit, false);
      withFallback[edit] = await attempt(edit, true);
    }
    withFallback.hotswappable = await attempt('hotswappable', true);
  });

  describe('a change of code and variables', () => {
    const functionOf = (name) => ({
      before: withFallback.hotswappable.before.functions[name],
      after: withFallback.hotswappable.after.functions[name],
    });

    test('is a hotswap: the template of every stack stays as it was deployed', () => {
      const { before, after } = withFallback.hotswappable;
      expect(Object.keys(after.templates).sort()).toEqual(['Audit', 'Billing', 'Data', 'Service']);
      expect(after.templates).toEqual(before.templates);
    });

    test.each([
      ['the top stack', 'Worker'],
      ['a stack nested two deep', 'Auditor'],
    ])('gives a function in %s new code, and the values that a deployment gives', (_, name) => {
      const { before, after } = functionOf(name);
      expect(before.variables.REVISION).toBe('1');
      expect(after.variables).toEqual({ ...before.variables, REVISION: '2' });
      expect(after.codeHash).not.toBe(before.codeHash);
    });

    test.each([
      ['in a nested stack that is passed a NoEcho parameter', 'Invoicer'],
      ['that uses a NoEcho parameter', 'Gateway'],
      ['that uses a dynamic reference', 'Reporter'],
    ])('changes only the code of a function %s', (_, name) => {
      const { before, after } = functionOf(name);
      expect(after.codeHash).not.toBe(before.codeHash);
      expect(after.variables).toEqual(before.variables);
    });

    test.each([
      ['Fn::If', 'LOG_LEVEL', 'warn'],
      ['Fn::If that gives AWS::NoValue', 'DEBUG_URL', undefined],
      ['Fn::FindInMap', 'WORKERS', '12'],
      ['an empty parameter', 'NAME', 'worker'],
      ['a list parameter', 'ORIGINS', 'a.example b.example'],
      ['${!Literal}', 'GREETING', 'Hello ${Name}, from us-east-1'],
    ])('writes the value of %s', (_, name, value) => {
      const { variables } = functionOf('Worker').after;
      expect([variables.REVISION, variables[name]]).toEqual(['2', value]);
    });

    test.each(['Worker', 'Auditor'])("keeps the Path in a role's ARN for %s", (name) => {
      const { role, variables } = functionOf(name).after;
      expect(role).toContain(':role/platform/jobs/');
      expect(variables).toMatchObject({ REVISION: '2', ROLE_ARN: role });
    });
  });

  describe.each([
    ['a NoEcho parameter', 'noEcho', 'Gateway', { API_TOKEN }, /'ApiToken'.* NoEcho parameter/],
    ['a dynamic reference', 'dynamicReference', 'Reporter', { DB_HOST: 'db.internal.example' }, /dynamic reference/],
  ])('a change of variables beside %s', (_, edit, name, hidden, reason) => {
    test('falls back to a deployment, which writes the real value', () => {
      const { before, after } = withFallback[edit];
      expect(after.templates.Service).not.toEqual(before.templates.Service);
      expect(after.functions[name].variables).toEqual({ REVISION: '2', ...hidden });
    });

    test('is not applied in hotswap-only mode', () => {
      const { before, after } = hotswapOnly[edit];
      expect(after).toEqual(before);
      expect(after.functions[name].variables).toEqual({ REVISION: '1', ...hidden });
    });

    test('is explained in hotswap-only mode', () => {
      expect(hotswapOnly[edit].output).toMatch(reason);
    });
  });

  test('the NoEcho value is never shown', () => {
    const outputs = [...Object.values(hotswapOnly), ...Object.values(withFallback)].map(({ output }) => output);
    expect(outputs.join('')).not.toContain(API_TOKEN);
  });
});
