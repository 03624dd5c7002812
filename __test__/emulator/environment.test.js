// `--env` on a deployed function that has a table, an import, an SSM reference and a Secrets Manager reference.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { mkdirSync, readdirSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { execute } = require('../../scripts/lib/emulator.cjs');
const { BIN, posixTest } = require('../cli/command');
const { readLive } = require('./support/live');
const { withEmulator } = require('./support/with-emulator');

let assembly;
let checkout;
/** The working directory, the home and the temporary folder of each run. */
let folder;
const emulator = withEmulator(async () => {
  assembly = await emulator.deployApp('references');
  checkout = (await readLive(emulator, 'Shop')).functions.Checkout;
  folder = join(emulator.directory, 'runs');
  mkdirSync(folder);
});

const settings = () => ({ cwd: folder, env: { ...emulator.environment, HOME: folder, TMPDIR: folder } });
const run = (...args) => execute(process.execPath, [BIN, ...args], settings());

function textOfFilesIn(directory) {
  const entries = readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return entries.map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8')).join('\n');
}

test.each([
  ['the app', () => ['--app', assembly, '--env', 'Shop/Checkout']],
  ['the deployed stack', () => ['Shop', '--env', checkout.logicalId]],
])('from %s, a command gets the very variables that the live function has', async (_, subject) => {
  const { status, stdout } = await run(...subject(), '--', process.execPath, '-p', 'JSON.stringify(process.env)');
  expect(status).toBe(0);
  expect(checkout.variables).toMatchObject({ CURRENCY: 'EUR', DB_URL: 'postgres://db.shop.example/orders' });
  expect(JSON.parse(stdout)).toEqual({
    ...settings().env,
    ...checkout.variables,
    AWS_REGION: 'us-east-1',
    AWS_DEFAULT_REGION: 'us-east-1',
    AWS_LAMBDA_FUNCTION_NAME: checkout.name,
    AWS_LAMBDA_FUNCTION_MEMORY_SIZE: '128',
    AWS_LAMBDA_FUNCTION_VERSION: '$LATEST',
    AWS_LAMBDA_LOG_GROUP_NAME: `/aws/lambda/${checkout.name}`,
    _HANDLER: 'index.handler',
  });
});

test('no output and no file holds the secret', async () => {
  const secret = checkout.variables.DB_PASSWORD;
  expect(secret).toHaveLength(32);
  const subject = ['--app', assembly, '--env', 'Checkout'];
  const ran = await run(
    ...subject,
    '--record',
    'ran.json',
    '--',
    process.execPath,
    '-p',
    'process.env.DB_PASSWORD.length',
  );
  const printed = await run(...subject, '--record', 'printed.json');
  expect([ran.status, ran.stdout, printed.status]).toEqual([0, '32\n', 2]);
  const files = textOfFilesIn(folder);
  expect(files).toContain('db.shop.example');
  const written = [ran.stderr, printed.stdout, printed.stderr, files, textOfFilesIn(assembly)].join('\n');
  // The secret may hold quotes, which JSON and a shell would spell otherwise.
  const [longestPiece] = secret.split(/["'\\]/).sort((one, other) => other.length - one.length);
  expect(written).not.toContain(longestPiece);
});

posixTest('Ctrl-C reaches the command, which ends as it chooses', async () => {
  const script = "process.on('SIGINT', () => process.exit(42)); process.stdin.resume(); console.log('ready')";
  const args = [BIN, '--app', assembly, '--env', 'Checkout', '--', process.execPath, '-e', script];
  const child = spawn(process.execPath, args, { ...settings(), detached: true });
  await once(child.stdout, 'data');
  // A terminal sends it to the whole process group.
  process.kill(-child.pid, 'SIGINT');
  expect(await once(child, 'exit')).toEqual([42, null]);
});
