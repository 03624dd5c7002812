// Each failure gets one line that says what to do.
const { withScratch } = require('../support/scratch');
const { withStub } = require('../support/with-stub');
const { command, failure, orders } = require('./command');

const aws = withStub();
const { folder, write } = withScratch();
const run = (args, env) => command(args, { cwd: folder, env: { AWS_MAX_ATTEMPTS: '1', ...env } });

beforeAll(() => {
  write('broken.json', '{\n  "Resources": {,\n}');
  write('nameless.json', { format: 'cfn-evaluate-snapshot', version: 1, environments: {} });
  write('manifest.json', { version: '44.0.0', artifacts: {} });
  write('notes.txt', 'To do');
  write('good.json', orders.template);
});
beforeEach(() => aws.serve({ stacks: { app: orders } }));

test.each([
  [[], 'Give a stack, --template or --app; see --help'],
  [['--templte', 'x'], "Unknown option '--templte'; see --help"],
  [['--template'], 'argument missing; see --help'],
  [['--template', ''], '--template is empty'],
  [['good.json'], "'good.json' is not a stack's name; give a file with --template"],
  [['one', 'two'], 'Give one stack, or use --app'],
  [['--app', 'a', '--template', 'b'], 'not both'],
  [['app', '--diff', '--fail-on', 'any', '--fail-on=destructive'], 'Give --fail-on only once; see --help'],
  [['app', '--env', 'Worker', '--env', 'Reader'], 'Give --env only once'],
  [['app', '--format', 'xml'], '--format must be json, yaml or env'],
  [['app', '--format', 'env'], '--format env needs --select'],
  [['app', '--parameter', 'Stage'], '--parameter takes KEY=VALUE'],
  [['app', '--attribute', 'Seed=a.b'], '--attribute takes ID.NAME=VALUE'],
  [['app', '--region', 'EU West'], "--region must be a region's name"],
  [['app', '--record', '-'], '--record needs a file'],
  [['--template', '-', '--parameters-file', '-'], 'Only one file can be standard input'],
  [['--template', 'gone.json'], 'Cannot read gone.json: there is no such file or folder; check the path'],
  [['--template', '.'], 'it is a folder; name a file'],
  [['--template', 'broken.json'], 'broken.json: Invalid template at line 2'],
  [['--template', 'notes.txt'], 'notes.txt: Invalid template at line 1, column 1: it is plain text'],
  [['--template', '-'], 'standard input: Invalid template at line 1, column 1: it is empty'],
  [['--snapshot', 'good.json'], 'not a snapshot; --record makes one'],
  [['--snapshot', 'broken.json'], 'record it again'],
  [['--snapshot', 'nameless.json'], "nothing to evaluate; give a stack's name, --template or --app"],
  [['--app', 'cdk.out'], 'run `cdk synth`'],
  [['app', '--record', 'gone/snapshot.json'], 'Cannot write gone/snapshot.json'],
  [['other'], "Stack 'other' is not deployed; check its name, the region and the profile"],
  [['diff'], 'the region and the profile (did you mean --diff?)'],
  [['diff', '--template', 'good.json'], '(did you mean --diff?)'],
  [['diff', '--app', '.'], "No stack matches 'diff'; the app has none (did you mean --diff?)"],
  [['app', '--profile', 'gone'], 'check --profile'],
])('%j', async (args, message) => {
  expect(await run(args)).toEqual(failure(message));
});

test.each([
  ['no credentials', { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined }, 'set AWS_ACCESS_KEY_ID'],
  ['no region', { AWS_REGION: undefined }, 'No region is set; pass --region'],
  ['no network', { AWS_ENDPOINT_URL: 'http://127.0.0.1:9' }, 'check the network'],
])('%s', async (_, env, message) => {
  expect(await run(['app'], env)).toEqual(failure(message));
});

test.each([
  ['ExpiredToken', 'log in again'],
  ['InvalidClientTokenId', 'check the keys'],
  ['AccessDenied', 'allow that call in IAM'],
  ['Throttling', 'try again in a moment'],
])('%s from AWS', async (code, message) => {
  aws.serve({}, {}, { fault: () => code });
  expect(await run(['app'])).toEqual(failure(message));
});

test('an SSO profile that is not logged in', async () => {
  const settings = ['start_url = http://127.0.0.1:9', 'region = us-east-1', 'account_id = 1', 'role_name = Reader'];
  const AWS_CONFIG_FILE = write('config', ['[profile dev]', ...settings.map((it) => `sso_${it}`)].join('\n'));
  const env = { AWS_CONFIG_FILE, HOME: folder, USERPROFILE: folder };
  expect(await run(['app', '--profile', 'dev'], env)).toEqual(failure('aws sso login'));
});

test('--region and --profile say where to call, and as whom', async () => {
  const { log } = aws.serve({ region: 'eu-west-1', stacks: { app: orders } });
  const keys = write('credentials', '[dev]\naws_access_key_id = DEV\naws_secret_access_key = test\n');
  await run(['app', '--region', 'eu-west-1', '--profile', 'dev'], { AWS_SHARED_CREDENTIALS_FILE: keys });
  expect([...new Set(log.map(({ key, region }) => `${key} ${region}`))]).toEqual(['DEV eu-west-1']);
});
