// What `--env` prints reads back exactly, in each format's real readers, or is refused.
const { execFileSync } = require('node:child_process');
const { parseEnv } = require('node:util');
const dotenv = require('dotenv');
const { Command } = require('../../dist/api/command');
const { evaluateEnvironment } = require('../../dist/app/evaluate-environment');
const { commandOn, failure, posixTest, success } = require('../cli/command');
const { withScratch } = require('../support/scratch');
const { DEFAULTS, withFunction } = require('./support');

const { write } = withScratch();
const print = (variables, ...args) => commandOn(withFunction(variables), '--env', 'Fn', ...args);

const TEXTS = [
  '',
  ' padded ',
  "it's",
  '{"a": "it\'s"}',
  'a\nB=c\n',
  'a\\nb',
  "'a\\nb'",
  '$HOME `id` $(id)',
  '# no',
  'C:\\',
  'é😀\u2028',
];
const VARIABLES = Object.fromEntries(TEXTS.map((text, index) => [`V${index}`, text]));
const PRINT_THEM =
  'JSON.stringify(Object.fromEntries(Object.entries(process.env).filter(([name]) => /^V\\d/.test(name))))';

posixTest('env is the default, and a shell reads it back', async () => {
  const variables = { ...VARIABLES, V99: 'all \' " ` \r\n' };
  const { stdout } = await print(variables);
  const read = execFileSync('sh', ['-c', 'eval "$1" && "$2" -p "$3"', 'sh', stdout, process.execPath, PRINT_THEM]);
  expect(JSON.parse(read)).toEqual(variables);
});

test("the dotenv package and Node's --env-file read dotenv back", async () => {
  const { stdout } = await print(VARIABLES, '--format', 'dotenv');
  expect(dotenv.parse(stdout)).toEqual({ ...VARIABLES, ...DEFAULTS });
  const read = execFileSync(process.execPath, [`--env-file=${write('.env', stdout)}`, '-p', PRINT_THEM]);
  expect(JSON.parse(read)).toEqual(VARIABLES);
});

/** What follows `A=` in the command's dotenv, or nothing if it refuses `text`. A process for each text is too slow. */
async function spelledInDotenv(text) {
  const pipe = { isTerminal: false, hasColour: false };
  const run = new Command(['app', '--env', 'Fn', '--format', 'dotenv'], { stdout: pipe, stderr: pipe }, '', false);
  const EnvironmentVariables = [{ Name: 'A', Value: text }];
  const Fn = { Type: 'AWS::CodeBuild::Project', Properties: { Environment: { EnvironmentVariables } } };
  await evaluateEnvironment({ template: { Resources: { Fn } }, target: 'Fn' }, { handle: run.handle, onPrepared() {} });
  return run.finish({ calls: 0, timeMs: 0, constructs: [], sources: [], ownVariables: [] }).stdout.slice('A='.length);
}

test('every short text of awkward characters reads back as dotenv, beside any other, or is refused', async () => {
  const characters = [...'\'"`\\n\n# =\u2028'];
  const longer = (texts) => texts.flatMap((text) => characters.map((character) => text + character));
  const pairs = longer(characters);
  const triples = longer(pairs);
  const texts = [...characters, ...pairs, ...triples, ...longer(triples)];
  const spellings = new Map(await Promise.all(texts.map(async (text) => [text, await spelledInDotenv(text)])));
  const carried = [...spellings.keys()].filter((text) => spellings.get(text) !== '');
  expect(carried.length).toBeGreaterThan(9000);
  const misread = carried.filter((text, index) => {
    const variables = { A: text, B: carried[(index * 7919) % carried.length], C: text };
    const file = Object.entries(variables)
      .map(([name, value]) => `${name}=${spellings.get(value)}`)
      .join('');
    return [dotenv.parse(file), parseEnv(file)].some((read) => JSON.stringify(read) !== JSON.stringify(variables));
  });
  expect(misread.slice(0, 10)).toEqual([]);
});

test('json is the map of variables', async () => {
  expect(await print({ A: 1 }, '--format', 'json')).toEqual(
    success(`${JSON.stringify({ A: '1', ...DEFAULTS }, null, 2)}\n`),
  );
});

test.each([
  ['dotenv', { A: 'a\r\nb' }, "'A' holds a NUL or a carriage return"],
  ['dotenv', { A: '\' " ` #' }, "'A' has quotes or a last backslash"],
  ['dotenv', { 'A B': 'a' }, "'A B' is not a name"],
  ['env', { 'a.b': 'a' }, "'a.b' is not a valid name"],
  ['env', { A: 'a\0' }, "'A' holds a NUL"],
])('%s refuses %j, and prints nothing', async (format, variables, message) => {
  expect(await print({ FIRST: 'a', ...variables }, '--format', format)).toEqual(failure(message));
});

test('a variable with no value is left out and named, and the status is 2', async () => {
  const { status, stdout, stderr } = await print({ A: 'a', PASSWORD: '{{resolve:secretsmanager:db}}' });
  const lines = Object.entries({ A: 'a', ...DEFAULTS }).map(([name, value]) => `export ${name}='${value}'\n`);
  expect([status, stdout]).toEqual([2, lines.join('')]);
  expect(stderr).toMatch(/^PASSWORD \(SECRET\): .*--reveal-secrets/);
});

test.each([
  [['--container', 'web'], '--container needs --env'],
  [['--', 'node', 'local.js'], 'A command after -- needs --env'],
  [['--format', 'dotenv'], '--format dotenv needs --env'],
  [['--env', 'Fn', '--diff'], 'Give --env or --diff'],
  [['--env', 'Fn', '--select', 'Outputs'], 'Give --env or --select'],
  [['--env', 'Fn', '--strict'], '--env takes no --strict'],
  [['--env', 'Fn', '--'], 'Give a command after --'],
  [['--env', 'Fn', '--format', 'json', '--', 'true'], 'Give --format or a command'],
])('%j is a mistake', async (args, message) => {
  expect(await commandOn(withFunction({}), ...args)).toEqual(failure(message));
});
