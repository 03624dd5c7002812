// The command as a process: terminals, pipes and Ctrl-C.
const { once } = require('node:events');
const { text } = require('node:stream/consumers');
const { withScratch } = require('../support/scratch');
const { withStub } = require('../support/with-stub');
const { command, commandOn, orders, posixTest, start } = require('./command');

const aws = withStub();
// Node has no pseudo-terminal of its own, so the child is told that standard error is one.
const { write } = withScratch();
const node = ['--require', write('terminal.cjs', 'process.stderr.isTTY = true;')];
const inTerminal = (args, env) => command(args, { node, env: { TERM: 'xterm', NO_COLOR: undefined, ...env } });
const CLEAR_LINE = '\r\x1b[K';
const YELLOW = '\x1b[33m';

beforeEach(() => aws.serve({ stacks: { app: orders } }));

test('a terminal shows progress, clears it, and gets a summary in colour; the data stays plain', async () => {
  const { stdout, stderr } = await inTerminal(['app', '--select', 'Outputs.Stage.Value']);
  expect(stderr).toMatch(/Reading AWS: \d+ of \d+ calls/);
  expect(stderr.split(CLEAR_LINE).at(-1)).toContain(`${YELLOW}1 unresolved\x1b[0m outside the selection`);
  expect(stdout).toBe('prod\n');
});

test('NO_COLOR leaves progress, and takes the colour out', async () => {
  const { stderr } = await inTerminal(['app'], { NO_COLOR: '1' });
  expect(stderr).toContain('Reading AWS');
  expect(stderr.replaceAll(CLEAR_LINE, '')).not.toContain('\x1b');
});

test("colour follows Node's own variables", async () => {
  expect((await inTerminal(['app'], { NODE_DISABLE_COLORS: '1' })).stderr).not.toContain(YELLOW);
  expect((await inTerminal(['app'], { FORCE_COLOR: '0' })).stderr).not.toContain(YELLOW);
  const forced = await command(['app'], { env: { FORCE_COLOR: '1', NO_COLOR: undefined } });
  expect(forced.stderr).toContain(YELLOW);
  expect(forced.stdout).not.toContain('\x1b');
});

test.each([
  ['a pipe', () => command(['app'])],
  ['a dumb terminal', () => inTerminal(['app'], { TERM: 'dumb' })],
])('%s gets no progress and no colour', async (_, run) => {
  expect((await run()).stderr).toMatch(/^3 expressions resolved[\n -~]*$/);
});

test("a template's control characters do not reach the terminal", async () => {
  const { stderr } = await commandOn({ Outputs: { 'A\x1b[2J': { Value: { Ref: 'B\x07' } } } });
  expect(stderr).toMatch(/^[\n -~\ufffd]*Outputs\.A\ufffd\[2J\.Value\n$/);
});

describe('control and bidirectional characters', () => {
  const controls = '\x1b\x07\b\r\x7f\x85\x9b\u061c\u200e\u200f\u2028\u202a\u202e\u2066\u2069';
  const Outputs = { Text: { Value: `a${controls}é\n\tb` }, [`B${controls}`]: { Value: { Ref: `C${controls}` } } };
  const file = write('controls.json', { Outputs });
  const onScreen = ['--require', write('screen.cjs', 'process.stdout.isTTY = true;')];
  const run = (args, options) => command(['--template', file, ...args], options);
  const controlsIn = (printed) => [...controls].filter((control) => printed.includes(control));

  test.each([
    ['JSON', []],
    ['YAML', ['--format', 'yaml']],
    ['a bare string', ['--select', 'Outputs.Text.Value']],
    ['variables', ['--select', 'Outputs.Text', '--format', 'env']],
  ])('none reaches a terminal in %s', async (_, args) => {
    const { stdout, stderr } = await run([...args, '--parameter', `P${controls}=1`], { node: onScreen });
    expect([controlsIn(stdout), controlsIn(stderr)]).toEqual([[], []]);
    expect(stdout).toContain('\\u202e');
  });

  test('none reaches it in an error', async () => {
    const { stderr } = await run(['--select', `Outputs.X${controls}`]);
    expect([stderr, controlsIn(stderr)]).toEqual([expect.stringContaining("has no 'X"), []]);
  });

  test('JSON on a terminal still means the same', async () => {
    expect(JSON.parse((await run([], { node: onScreen })).stdout).template.Outputs).toEqual(Outputs);
  });

  test('a pipe gets the exact text', async () => {
    expect((await run(['--select', 'Outputs.Text.Value'])).stdout).toBe(`${Outputs.Text.Value}\n`);
  });
});

describe('a result larger than a pipe holds', () => {
  const template = { Outputs: { Big: { Value: 'x'.repeat(1 << 20) } } };

  test('it is written whole', async () => {
    expect((await commandOn(template, '--select', 'Outputs.Big.Value')).stdout).toHaveLength((1 << 20) + 1);
  });

  test('a reader that stops early is no error', async () => {
    const child = start(['--template', '-'], { input: JSON.stringify(template) });
    child.stdout.once('data', () => child.stdout.destroy());
    expect(await Promise.all([text(child.stderr), once(child, 'close')])).toEqual(['', [0, null]]);
  });
});

posixTest('Ctrl-C ends it while AWS has not answered', async () => {
  const called = new Promise((send) => aws.serve({}, {}, { send }));
  const child = start(['app']);
  await called;
  child.kill('SIGINT');
  expect(await Promise.all([text(child.stderr), once(child, 'close')])).toEqual(['', [null, 'SIGINT']]);
});
