// `--diff` and `--predict` on one stack: the text, and the exit status.
const { withScratch } = require('../support/scratch');
const { withStub } = require('../support/with-stub');
const { command, commandOn, failure, success } = require('./command');

const aws = withStub();
const scratch = withScratch();

/** Compares two sections of resources. `options.stack` is more of the deployed stack. */
function diff(before, after, args = [], { stack, sections, ...options } = {}) {
  const listed = Object.entries(before).map(([id, { Type }]) => [id, { type: Type, physicalId: id.toLowerCase() }]);
  aws.serve(
    { stacks: { app: { resources: Object.fromEntries(listed), ...stack } } },
    { ...sections, Resources: before },
  );
  const input = JSON.stringify({ ...sections, Resources: after });
  return command(['app', '--template', '-', '--diff', ...args], { input, ...options });
}

const fn = (Properties) => ({ Fn: { Type: 'AWS::Lambda::Function', Properties } });
const table = (TableName, more) => ({ Table: { Type: 'AWS::DynamoDB::Table', Properties: { TableName }, ...more } });
const topic = { Topic: { Type: 'AWS::SNS::Topic' } };

/** The lines for a function's description that changes. */
async function linesFor(before, after) {
  const { stdout } = await diff(fn({ Description: before }), fn({ Description: after }));
  return stdout
    .split('\n')
    .slice(4, -1)
    .map((line) => line.slice(6));
}

describe('the text', () => {
  test('puts what destroys data first, and says what becomes of the data', async () => {
    const kept = { Kept: { Type: 'AWS::S3::Bucket', DeletionPolicy: 'Retain' } };
    const before = { ...fn({ Description: { Ref: 'Table' } }), ...table('a'), ...kept };
    const after = { ...topic, ...fn({ Description: { Ref: 'Table' } }), ...table(undefined) };
    expect(await diff(before, after)).toEqual(
      success(`1 to remove, 1 to replace, 1 to update, 1 to add; 2 stores at risk

Data
  ± Table (AWS::DynamoDB::Table) is replaced, and its data is deleted
      TableName  a → (none)  (forces the replacement)
      ↳ Fn: Description
  - Kept (AWS::S3::Bucket) is removed from the stack, but is retained

app
  + Topic (AWS::SNS::Topic)
`),
    );
  });

  test('names a flag as the remedy of a problem, where the data names an option', async () => {
    const template = { Parameters: { Stage: { Type: 'String' } }, Resources: topic };
    expect((await commandOn(template, '--diff')).stdout).toContain(
      '.\n    Pass its value with --parameter, and deploy',
    );
    const { problems } = JSON.parse((await commandOn(template, '--diff', '--format', 'json')).stdout);
    expect(problems).toEqual([
      {
        code: 'PARAMETER_INVALID',
        message: "Parameter 'Stage' can't be used: it has no given, deployed or default value.",
        remedy:
          'Pass its value in `parameters`, and deploy with `aws cloudformation deploy --parameter-overrides Stage=VALUE`.',
      },
    ]);
  });

  test('tells of an ssm reference that may be read again only if the stack is deployed', async () => {
    const reader = fn({ Description: '{{resolve:ssm:/note}}' });
    expect((await diff(reader, { ...reader, ...topic })).stdout).toContain('~ Fn (AWS::Lambda::Function) may change');
    expect(await diff(reader, reader)).toEqual(
      success(expect.stringMatching(/^No changes\n\nWarning: .*references of Fn /)),
    );
    expect(await commandOn({ Resources: reader }, '--diff')).toEqual(success(expect.stringContaining('+ Fn')));
  });

  test('shows the lines of a long text that differ, with one line around them', async () => {
    const code = Array.from({ length: 200 }, (_, index) => `step(${index});`).join('\n');
    expect(await linesFor(code, code.replace('(50)', '(fifty)').replace('step(150);\n', ''))).toEqual([
      'Description',
      '    step(49);',
      '  - step(50);',
      '  + step(fifty);',
      '    step(51);',
      '    …',
      '    step(149);',
      '  - step(150);',
      '    step(151);',
    ]);
  });

  test('shows the words of a long line that differ', async () => {
    const words = Array.from({ length: 200 }, (_, index) => `w${index}`).join(' ');
    expect(await linesFor(words, words.replace('w70', 'new'))).toEqual([
      'Description',
      '  - …w65 w66 w67 w68 w69 w70 w71 w72 w73 w74 w75…',
      '  + …w65 w66 w67 w68 w69 new w71 w72 w73 w74 w75…',
    ]);
  });

  test('cuts a huge new value, and says so', async () => {
    const lines = await linesFor(undefined, `${'x'.repeat(1000)}${'\nline'.repeat(99)}`);
    expect(lines[1]).toBe(`  + ${'x'.repeat(398)}… and 602 more characters, which --format json has`);
    expect(lines.slice(40)).toEqual(['  + line', '    … and 60 more lines, which --format json has']);
  });

  test('shows the values that differ in JSON in a string, or else its text', async () => {
    const flow = (Seconds) => JSON.stringify({ StartAt: 'Wait', States: { Wait: { Type: 'Wait', Seconds } } });
    expect(await linesFor(flow(10), flow(20))).toEqual(['Description › States.Wait.Seconds  10 → 20']);
    expect(await linesFor('{"a":1}', '{"a": 1}')).toEqual([String.raw`Description  "{\"a\":1}" → "{\"a\": 1}"`]);
  });

  test.each([
    ['', '""'],
    ['a ', '"a "'],
    ['(known after deployment)', '"(known after deployment)"'],
    ['b → c', '"b → c"'],
    ['\x1b[2J\u202e', String.raw`"\u001b[2J\u202e"`],
  ])('does not let the value %j pass for anything else', async (value, shown) => {
    expect(await linesFor('a', value)).toEqual([`Description  a → ${shown}`]);
  });

  test('keeps a key with a line break on its own line', async () => {
    const { stdout } = await diff(
      fn({ Environment: { Variables: {} } }),
      fn({ Environment: { Variables: { 'A\nNo changes': 'x' } } }),
    );
    expect(stdout).toContain(String.raw`Environment.Variables.A\u000aNo changes  (none) → x`);
  });

  test('withholds a secret that is given, unless it is asked for', async () => {
    const resources = fn({ Description: { Ref: 'Token' } });
    const options = {
      sections: { Parameters: { Token: { Type: 'String', NoEcho: true } } },
      stack: { parameters: { Token: 'old' } },
    };
    const run = (...args) => diff(resources, resources, ['--parameter', 'Token=hunter2', ...args], options);
    const withheld = await run();
    expect(withheld.stdout).toContain('Description  (secret) → (secret)  (parameter Token)');
    expect(JSON.stringify([withheld, await run('--format', 'json')])).not.toContain('hunter2');
    expect((await run('--reveal-secrets')).stdout).toContain('(secret) → hunter2');
  });

  test('has colour and the cost on a terminal, and neither in a pipe', async () => {
    const node = ['--require', scratch.write('terminal.cjs', 'process.stdout.isTTY = true;')];
    const inTerminal = (NO_COLOR) => diff(topic, {}, [], { node, env: { TERM: 'xterm', NO_COLOR } });
    expect((await inTerminal()).stdout).toContain('\x1b[31m- \x1b[0m');
    expect((await inTerminal('1')).stdout).toMatch(/^1 to remove \(1 stack, 3 AWS calls, \d+ ms\)\n[\n -~]*$/);
    expect((await diff(topic, {})).stdout).toMatch(/^1 to remove\n[\n -~]*$/);
  });
});

test.each([
  ['no change', topic, topic, [0, 0, 0]],
  ['an update', fn({ Timeout: 1 }), fn({ Timeout: 2 }), [0, 2, 0]],
  ['the removal of what holds no data', { ...topic, ...fn() }, fn(), [0, 2, 0]],
  ['the removal of a table', { ...topic, ...table('a') }, topic, [0, 2, 2]],
  [
    'a table that may be replaced',
    table('a'),
    { ...topic, ...table({ 'Fn::GetAtt': ['Topic', 'TopicName'] }) },
    [0, 2, 2],
  ],
  ['a problem', topic, { Topic: { Type: 'AWS::SQS::Queue' } }, [2, 2, 2]],
])('the status for %s, with no --fail-on, with any and with destructive', async (_, before, after, statuses) => {
  const runs = [[], ['--fail-on', 'any'], ['--fail-on', 'destructive', '--format', 'yaml']];
  const results = await Promise.all(runs.map((args) => diff(before, after, args)));
  expect(results.map(({ status }) => status)).toEqual(statuses);
});

test('a replacement inside a nested stack is seen with no --nested', async () => {
  const Parameters = { Name: { Type: 'String' } };
  const Properties = { TemplateURL: 'https://example.test/child', Parameters: { Name: { Ref: 'Name' } } };
  const Type = 'AWS::CloudFormation::Stack';
  const physicalId = 'arn:aws:cloudformation:us-east-1:111122223333:stack/child/0';
  const child = {
    template: { Parameters, Resources: table({ Ref: 'Name' }) },
    parameters: { Name: 'a' },
    resources: { Table: { type: 'AWS::DynamoDB::Table', physicalId: 'a' } },
  };
  const app = { parameters: { Name: 'a' }, resources: { Child: { type: Type, physicalId } } };
  aws.serve({ stacks: { app, child } }, { Parameters, Resources: { Child: { Type, Properties } } });
  const { status, stdout } = await command(['app', '--diff', '--parameter', 'Name=b', '--fail-on', 'destructive']);
  expect(stdout).toMatch(/^1 to replace.*\n\nData\n {2}± app\/Child\/Table .*\n.*a → b .*\(parameter Name of app\)\n$/);
  expect(status).toBe(2);
});

test('a nested stack goes with all that is in it, and a new output that is not known is only named', async () => {
  const Type = 'AWS::CloudFormation::Stack';
  const physicalId = 'arn:aws:cloudformation:us-east-1:111122223333:stack/child/0';
  const rule = 'AWS::Events::Rule';
  const child = {
    template: { Resources: { Schedule: { Type: rule } } },
    resources: { Schedule: { type: rule, physicalId: 't' } },
  };
  const app = { resources: { Child: { type: Type, physicalId } } };
  aws.serve({ stacks: { app, child } }, { Resources: { Child: { Type } } });
  const input = JSON.stringify({ Resources: topic, Outputs: { Arn: { Value: { Ref: 'Topic' } } } });
  expect(await command(['app', '--template', '-', '--diff'], { input })).toEqual(
    success(`2 to remove, 1 to add, 1 output

app
  - Child (AWS::CloudFormation::Stack) is removed, with all that is in it
  + Topic (AWS::SNS::Topic)
  + Output Arn

app/Child
  - Schedule (AWS::Events::Rule) is removed
`),
  );
});

test('--format json prints the result, and --record a snapshot that gives it again', async () => {
  const file = `${scratch.folder}/diff.snapshot.json`;
  const recorded = await diff(table('a'), table('b'), ['--format', 'json', '--record', file]);
  expect(JSON.parse(recorded.stdout)).toEqual({
    stackName: 'app',
    deployed: true,
    resources: { Table: expect.objectContaining({ action: 'replace', stateful: true, retained: false }) },
    outputs: {},
    settings: [],
    access: [],
    problems: [],
    incomplete: [],
    nestedStacks: {},
    warnings: [],
  });
  expect(await diff({}, table('b'), ['--format', 'json', '--snapshot', file])).toEqual(recorded);
});

test('--predict gives the new name, and --no-previous-parameters the Default', async () => {
  const template = {
    Parameters: { Env: { Type: 'String', Default: 'dev' } },
    Resources: { Files: { Type: 'AWS::S3::Bucket', Properties: { BucketName: { 'Fn::Sub': 'files-${Env}' } } } },
    Outputs: { Name: { Value: { Ref: 'Files' } } },
  };
  const resources = { Files: { type: 'AWS::S3::Bucket', physicalId: 'files-test' } };
  aws.serve({ stacks: { app: { parameters: { Env: 'test' }, resources } } }, template);
  const run = (...args) => command(['app', '--select', 'Outputs.Name.Value', ...args]);
  expect(await run('--predict')).toEqual(success('files-test\n'));
  expect(await run('--predict', '--parameter', 'Env=prod')).toEqual(success('files-prod\n'));
  expect(await run('--predict', '--no-previous-parameters')).toEqual(success('files-dev\n'));
  expect((await run('--parameter', 'Env=prod')).stderr).toMatch(/Files.*BucketName.*--predict/);
});

test.each([
  ['--diff --select Outputs', 'Give --diff or --select'],
  ['--diff --format env', 'must be text, markdown, json or yaml'],
  ['--diff --strict', 'use --fail-on'],
  ['--diff --fail-on all', '--fail-on must be any, destructive or broadening'],
  ['--fail-on any', '--fail-on needs --diff'],
  ['--accept Table', '--accept needs --diff'],
  ['--diff --exclusively', '--exclusively needs --app'],
  ['--no-previous-parameters', 'needs --predict or --diff'],
  ['--allow NO_STACK', '--allow needs --strict'],
  ['--strict --allow NOSTACK', "'NOSTACK' is none"],
  ['--offline', 'pass --template'],
  ['--offline --snapshot file', 'Give --offline or --snapshot'],
  ['--export hunter2', '--export takes KEY=VALUE'],
])('%s is refused before any call', async (args, message) => {
  const seen = aws.serve({});
  expect(await command(['app', ...args.split(' ')])).toEqual(failure(message));
  expect(seen.log).toEqual([]);
});
