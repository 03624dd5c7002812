// `--format env` and `--format yaml` give back exactly what went in.
const { execFileSync } = require('node:child_process');
const { readdirSync } = require('node:fs');
const yaml = require('yaml');
const { evaluateTemplate } = require('../..');
const { withScratch } = require('../support/scratch');
const { commandOn, failure, posixTest } = require('./command');

const scratch = withScratch();
const holding = (Properties) => ({ Resources: { R: { Type: 'A::B::C', Properties } } });
const printed = (properties, format) =>
  commandOn(holding(properties), '--select', 'Resources.R.Properties', '--format', format);

describe('--format env', () => {
  const values = [
    ...['', ' a  b ', "'", "''", "a'b'\\''c", '"', '\\', '\\n', 'ends\n\n', '\r\n\t', '\x01\x1b\x7f', 'é日本😀'],
    ...['$HOME', '${X:-y}', '$(touch made)', '`touch made`', "'; touch made; '", '> made', '*', '~', '!!', '#', '-n'],
  ];

  posixTest('eval in sh gives back each value, and runs nothing', async () => {
    const variables = Object.fromEntries(values.map((value, at) => [`V${at}`, value]));
    const { stdout } = await printed({ ...variables, NUMBER: 5, FLAG: false }, 'env');
    const script = [
      '-c',
      'eval "$(printf %s "$1")" && "$2" -p "JSON.stringify(process.env)"',
      'sh',
      stdout,
      process.execPath,
    ];
    const environment = JSON.parse(execFileSync('sh', script, { cwd: scratch.folder }));
    expect(environment).toMatchObject({ ...variables, NUMBER: '5', FLAG: 'false' });
    expect(readdirSync(scratch.folder)).toEqual([]);
  });

  test('outputs give their values; an unresolved one is left out, and gives 2', async () => {
    const Outputs = { A: { Value: 'a', Description: 'x' }, B: { Value: { Ref: 'Gone' } } };
    const run = await commandOn({ Outputs }, '--select', 'Outputs', '--format', 'env');
    expect(run).toMatchObject({ status: 2, stdout: "export A='a'\n" });
  });

  test.each([
    ['a key with a dash', { 'A-B': 'x' }, "'A-B' is not a valid name"],
    ['a key that starts with a digit', { '1A': 'x' }, "'1A' is not a valid name"],
    ['a key with a line end', { 'A\n': 'x' }, 'is not a valid name'],
    ['a list as a value', { A: ['x'] }, "'A' is not text"],
    ['a NUL', { A: 'x\0' }, 'NUL'],
    ['a selection that is no map', ['x'], 'needs a map'],
  ])('%s is an error', async (_, properties, message) => {
    expect(await printed(properties, 'env')).toEqual(failure(message));
  });
});

describe('--format yaml', () => {
  const texts = [
    ...['yes', 'No', 'ON', 'y', 'N', 'null', '~', '', 'true', '<<', '=', 'e3', '.inf', '.NaN', 'plain', 'a:b', 'a:'],
    ...['007', '0o17', '0x1F', '1_000', '1:30', '1.10', '1e3', '2012-10-17', '123456789012', '-', '- a', '---', '? a'],
    ...[
      'a: b',
      'a #b',
      '!Ref X',
      '*a',
      '&a',
      '{a}',
      '[a]',
      '|',
      '>',
      '%',
      '@',
      '"',
      "'",
      '\\',
      ' a ',
      'a\n',
      '\n a\n\n',
    ],
    ...['\t\r\0\x1b\x7f', '\x85\xa0\u2028\u2029\ufeff', 'é😀', 'long text '.repeat(150), '__proto__'],
  ];
  const data = {
    Texts: texts,
    Keys: Object.fromEntries(texts.map((key) => [key, key])),
    Others: [0, -1, 1.5, 1e-7, -2e-9, 1.5e-7, 1e21, 123456789012, true, false, null, [], {}, [[]]],
  };
  let text;
  beforeAll(async () => {
    text = (await printed(data, 'yaml')).stdout;
  });

  test.each(['1.1', '1.2'])('it reads back as the same data in YAML %s', (version) => {
    expect(JSON.stringify(yaml.parse(text, { version }))).toBe(JSON.stringify(data));
  });

  test('it reads back as the same data in our own reader', async () => {
    const { template, warnings } = await evaluateTemplate({ template: `Mappings:\n${text.replace(/^/gm, ' ')}` });
    expect([JSON.stringify(template.Mappings), warnings]).toEqual([JSON.stringify(data), []]);
  });

  test('an exponent has the point that strict readers of YAML 1.1 need', () => {
    expect(text).toContain('- 1.0e-7\n');
  });
});
