// What `npm start` prints. It needs no emulator, and no server answers at the AWS endpoint.
const { readFileSync } = require('node:fs');
const { API_TOKEN, node } = require('../scripts/lib/emulator.cjs');
const { loopbackEnvironment } = require('../scripts/lib/loopback.cjs');

let stdout;
beforeAll(async () => {
  ({ stdout } = await node(['examples/start.mjs'], loopbackEnvironment()));
});

test.each([
  ['a condition', /LOG_LEVEL +!If \[IsProd, warn, debug\] +-> warn$/m],
  ['a mapping', /WORKERS +!FindInMap \[Sizes, !Ref Stage, Workers\] +-> 12$/m],
  ['an import', /ALERTS +!ImportValue platform-alerts +-> arn:aws:sns:us-east-1:/],
  ['an attribute', /ROLE_ARN +!GetAtt Runner\.Arn +-> arn:aws:iam::\d{12}:role\/platform\/jobs\//],
  ["a nested stack's output", /TRAIL +!GetAtt Data\.Outputs\..* -> arn:aws:sns:us-east-1:/],
])('the example shows the value of %s', (_, line) => {
  expect(stdout).toMatch(line);
});

test('the shipped snapshot answers all but secrets and a dynamic reference', () => {
  expect(stdout.match(/[A-Z_]+ in Service[\w/]*/g)).toEqual([
    'NO_ECHO in Service',
    'DYNAMIC_REFERENCE in Service',
    'NO_ECHO in Service',
    'SECRET in Service/Billing',
  ]);
});

test('the example gives the reason for what is left', () => {
  expect(stdout).toMatch(/Gateway\..*\.API_TOKEN\n.*NoEcho parameter/);
});

test('the example has a diff, in which nothing is in doubt', () => {
  expect(stdout).toContain(`
1 to update

Service
  ~ Worker11F36D0F (AWS::Lambda::Function)  examples/service.template.json:126
      Environment.Variables.NAME          worker → worker-eu               (parameter Suffix)
      Environment.Variables.ORIGINS       a.example b.example → c.example  (parameter Origins)
      Environment.Variables.FIRST_ORIGIN  a.example → c.example            (parameter Origins)

`);
});

test('the example ends with a short review', () => {
  expect(stdout.slice(stdout.lastIndexOf('\nData\n'))).toBe(`
Data
  ± DebugA7303C21 (AWS::SQS::Queue) is replaced, and its data is deleted
      FifoQueue  (none) → true  (forces the replacement)
      ↳ Worker11F36D0F: Environment.Variables.DEBUG_URL
      ↳ Output DebugUrl
`);
});

test.each(['snapshot', 'diff-snapshot'])('the shipped %s holds no secret', (kind) => {
  expect(readFileSync(require.resolve(`../examples/service.${kind}.json`), 'utf8')).not.toContain(API_TOKEN);
});
