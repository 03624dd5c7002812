// `--parameter` and `--parameters-file`.
const { withScratch } = require('../support/scratch');
const { commandOn, failure, success } = require('./command');

const { write } = withScratch();
const template = {
  Parameters: { Stage: { Type: 'String' }, Version: { Type: 'String', Default: '1.10' } },
  Outputs: { Both: { Value: { 'Fn::Sub': '${Stage} ${Version}' } } },
};
const run = (...args) => commandOn(template, '--select', 'Outputs.Both.Value', ...args);
const withFile = (content) => run('--parameters-file', write('parameters', content));
const item = (ParameterKey, ParameterValue) => ({ ParameterKey, ParameterValue });

test.each([
  ["the AWS CLI's list", [item('Stage', 'pröd'), item('Version', '1.10')]],
  ['a list with UsePreviousValue', [item('Stage', 'pröd'), { ParameterKey: 'Version', UsePreviousValue: true }]],
  ['a list of KEY=VALUE', ['Stage=pröd', 'Version=1.10']],
  ["CodePipeline's configuration", { Parameters: { Stage: 'pröd' }, Tags: { Team: 'a' }, StackPolicy: {} }],
  ['a plain map, with a number as it is written', '{"Stage":"pr\\u00f6d","Version":1.10}'],
  ['YAML', '---\n# prod\nStage: pröd\nVersion: 1.10\n'],
  ['YAML with anchors', 'Base: &base\n  Stage: pröd\nParameters:\n  <<: *base\n'],
  ['JSON with a byte order mark, tabs and CRLF', '\ufeff{\r\n\t"Stage":\t"pröd"\r\n}\r\n'],
  ['lines that end in CR', 'Stage: pröd\rVersion: 1.10\r'],
  ['UTF-16', Buffer.from('\ufeff{"Stage": "pröd"}\r\n', 'utf16le')],
])('a file may be %s', async (_, content) => {
  expect(await withFile(content)).toEqual(success('pröd 1.10\n'));
});

test('a list in a file is the value of a list parameter', async () => {
  const lists = { Parameters: { Ids: { Type: 'CommaDelimitedList' } }, Outputs: { O: { Value: { Ref: 'Ids' } } } };
  const { stdout } = await commandOn(lists, '--parameters-file', write('lists', 'Ids: [007, no]'));
  expect(JSON.parse(stdout).template.Outputs.O.Value).toEqual(['007', 'no']);
});

test('a later file wins over an earlier one, and --parameter over both', async () => {
  const files = [write('a', { Stage: 'a', Version: 'a' }), write('b', { Stage: 'b', Version: 'b' })];
  const flags = files.flatMap((file) => ['--parameters-file', file]);
  expect(await run('--parameter', 'Stage=c=d', ...flags)).toEqual(success('c=d b\n'));
});

test('a parameter that the template lacks gets a warning that names the nearest', async () => {
  expect(await withFile({ Stage: '', Verison: '2' })).toEqual({
    status: 0,
    stdout: ' 1.10\n',
    stderr: "Warning: The template has no parameter 'Verison'; the nearest is 'Version'.\n",
  });
});

test.each([
  ['a duplicate key', '{\n"Stage": "hidden",\n"Stage": "b"}', 'a key appears twice at line 3'],
  ['a duplicate item', [item('Stage', 'hidden'), item('Stage', 'b')], "gives the parameter 'Stage' twice"],
  ['broken JSON', '{\n"Stage": "hidden" "Version": "1"}', 'not valid JSON or YAML at line 2'],
  ['a comment before a key', '{\n// hidden\n"Stage": "a"}', 'a comment needs #, not a slash, at line 2'],
  ['a comment after a value', '{"Stage": 1 // hidden\n}', 'a comment needs #, not a slash, at line 1'],
  ['a comment at the top', '// hidden\n[]', 'a comment needs #, not a slash, at line 1'],
  ['a function', 'Stage: !Ref hidden', 'a tag such as !Ref stands for a value at line 1'],
  ['an unquoted star', 'Stage: *hidden', 'needs quotes at line 1'],
  ['two documents', 'Stage: hidden\n---\nStage: b', 'a second YAML document starts at line 2'],
  ['no value', 'Stage:', "gives the parameter 'Stage' no text, number or list"],
  ['an item with no key', [{ Value: 'hidden' }], 'needs a ParameterKey and a ParameterValue'],
  ['a bare value in a list', ['hidden'], 'takes KEY=VALUE'],
  ['nothing', '', 'must hold a list or a map of parameters'],
  ['a template', { ...template, Resources: {} }, 'is a template; give it with --template'],
])('a file with %s gets one line, which quotes no value', async (_, content, message) => {
  const result = await withFile(content);
  expect(result).toEqual(failure(message));
  expect(result.stderr).not.toContain('hidden');
});
