// The command loses nothing: no output, no input file, and no snapshot.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { join } = require('node:path');
const { text } = require('node:stream/consumers');
const { withScratch } = require('../support/scratch');
const { withStub } = require('../support/with-stub');
const { BIN, command, commandOn, failure, orders, posixTest } = require('./command');

const MIB = 1 << 20;
const aws = withStub();
const { folder, write } = withScratch();
const read = (name) => fs.readFileSync(join(folder, name), 'utf8');
const run = (args, env) => command(args, { cwd: folder, env });
beforeEach(() => aws.serve({ stacks: { app: orders } }));

/** Runs a script of the shell in the scratch folder. There, `"$@"` is the command. */
async function shell(script) {
  const options = { cwd: folder, env: { ...process.env }, stdio: ['ignore', 'pipe', 'pipe'] };
  const child = spawn('sh', ['-c', script, 'sh', process.execPath, BIN], options);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { status, stdout, stderr };
}

describe('a write that is cut short', () => {
  // Like a disk that fills up, this limit lets a file take the first part of a write.
  const SMALL_DISK = 'ulimit -f 1;';
  const long = 'x'.repeat(10_000);

  posixTest('on standard output, it is an error', async () => {
    write('long.json', { Outputs: { Long: { Value: long } } });
    expect(await shell(`${SMALL_DISK} "$@" --template long.json > out`)).toEqual(
      failure('Cannot write standard output'),
    );
    expect(read('out')).not.toBe('');
  });

  posixTest('on standard error, it gives 1', async () => {
    write('stray.json', { Outputs: { A: { Value: 'a' } } });
    const script = `"$@" --template stray.json --parameter ${long}=1 2> err`;
    expect([(await shell(script)).status, (await shell(SMALL_DISK + script)).status]).toEqual([0, 1]);
  });

  posixTest('in --record, it is an error that leaves the old file and no other', async () => {
    write('old.json', 'old');
    const before = fs.readdirSync(folder);
    expect(await shell(`${SMALL_DISK} "$@" app --record old.json`)).toEqual(failure('Cannot write old.json'));
    expect([read('old.json'), fs.readdirSync(folder)]).toEqual(['old', before]);
  });

  (fs.existsSync('/dev/full') ? test : test.skip)('on a device, it is an error', async () => {
    expect(await shell('"$@" app > /dev/full')).toEqual(failure('the disk is full'));
  });
});

describe('--record onto a file that the command uses', () => {
  beforeAll(() => {
    write('template.json', orders.template);
    write('values.json', { Stage: 'dev' });
    write('config', '[default]\n');
    fs.mkdirSync(join(folder, 'cdk.out'));
    write('cdk.out/app.template.json', orders.template);
    const properties = { templateFile: 'app.template.json' };
    const app = { type: 'aws:cloudformation:stack', environment: 'aws://unknown-account/unknown-region', properties };
    write('cdk.out/manifest.json', { version: '1.0.0', artifacts: { app } });
  });

  test.each([
    ['template.json', ['app', '--template', './template.json']],
    ['values.json', ['app', '--parameters-file', 'values.json']],
    ['values.json', ['app', '--snapshot', 'values.json']],
    ['cdk.out/app.template.json', ['--app', 'cdk.out']],
    ['cdk.out/manifest.json', ['--app', 'cdk.out']],
    ['config', ['app']],
  ])('%s with %j is refused, before any call', async (file, args) => {
    const before = read(file);
    const { calls } = aws.serve({ stacks: { app: orders } });
    const result = await run([...args, '--record', file], { AWS_CONFIG_FILE: join(folder, 'config') });
    expect([result, read(file), calls]).toEqual([failure('--record would overwrite'), before, {}]);
  });

  posixTest.each([
    ['a link', 'ln -s template.json soft && "$@" app --template template.json --record soft'],
    ['a link to the input', 'ln -s template.json input && "$@" app --template input --record template.json'],
    ['a hard link', 'ln template.json hard && "$@" app --template template.json --record hard'],
    ['standard input', '"$@" app --template - --record template.json < template.json'],
    ['standard output', '"$@" app --record template.json >> template.json'],
  ])('it is refused through %s', async (_, script) => {
    expect(await shell(script)).toEqual(failure('--record would overwrite'));
    expect(JSON.parse(read('template.json'))).toEqual(orders.template);
  });

  test('an earlier snapshot in the assembly is no input', async () => {
    write('cdk.out/snapshot.json', 'old');
    await run(['--app', 'cdk.out', '--record', 'cdk.out/snapshot.json']);
    expect(JSON.parse(read('cdk.out/snapshot.json')).version).toBe(2);
  });

  posixTest('a link to a file that is not there yet stays a link', async () => {
    await shell('ln -s later.json ahead && "$@" app --record ahead');
    expect([fs.readlinkSync(join(folder, 'ahead')), JSON.parse(read('later.json')).stackName]).toEqual([
      'later.json',
      'app',
    ]);
  });
});

describe('what --record writes, --snapshot opens', () => {
  const nestedIn = (levels, value) => (levels === 0 ? value : [nestedIn(levels - 1, value)]);

  test('a snapshot that would be too large with indentation is written without it', async () => {
    const template = { Metadata: { Deep: nestedIn(200, Array(50_000).fill(1)) }, Outputs: { A: { Value: 'a' } } };
    aws.serve({ stacks: { app: { template } } });
    await run(['app', '--record', 'deep.json', '--select', 'Outputs']);
    expect(JSON.stringify(JSON.parse(read('deep.json')), null, 2).length).toBeGreaterThan(16 * MIB);
    expect((await run(['--snapshot', 'deep.json', '--select', 'Outputs.A.Value'])).stdout).toBe('a\n');
  });

  test('a snapshot that is too large in any form is an error, and the old file stays', async () => {
    const names = [...'ABCDEF'];
    const Outputs = Object.fromEntries(names.map((name) => [name, { Value: { 'Fn::ImportValue': name } }]));
    const exports = Object.fromEntries(names.map((name) => [name, 'x'.repeat(3 * MIB)]));
    aws.serve({ stacks: { app: { template: { Outputs } } }, exports });
    write('kept.json', 'old');
    expect(await run(['app', '--record', 'kept.json'])).toEqual(failure('16 MiB that --snapshot opens'));
    expect(read('kept.json')).toBe('old');
  });
});

describe('a huge input', () => {
  // A file this large cannot be read into one buffer, so the message shows that it was not. It takes no disk.
  posixTest.each([
    ['--template', 64],
    ['--snapshot', 64],
    ['--parameters-file', 4],
  ])('a file for %s is refused by its size', async (flag, limit) => {
    fs.truncateSync(write('huge', ''), 5000 * MIB);
    expect(await run(['app', flag, 'huge'])).toEqual(failure(`huge: it is larger than the limit of ${limit} MiB`));
  });

  posixTest.each(['yes | "$@" --template -', '"$@" --template /dev/zero'])('%s ends at the limit', async (script) => {
    const { status, stderr } = await shell(script);
    expect([status, stderr]).toEqual([1, expect.stringContaining('larger than the limit of 64 MiB')]);
  });

  // At this size, work that grows with the square of the input would take an hour.
  test('a name of two million spaces is summarised', async () => {
    const { stderr } = await commandOn({
      Outputs: { A: { Value: { Ref: 'Gone' } }, [`B${' '.repeat(2e6)}C`]: { Value: { Ref: 'Gone' } } },
    });
    expect(stderr).toContain('UNDECLARED_NAME (2)');
  });
});
