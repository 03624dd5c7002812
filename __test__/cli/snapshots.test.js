// `--record` and `--snapshot`.
const fs = require('node:fs');
const { join } = require('node:path');
const { withScratch } = require('../support/scratch');
const { withStub } = require('../support/with-stub');
const { command, orders, posixTest } = require('./command');

const aws = withStub();
const { folder, write } = withScratch();
const read = (path) => fs.readFileSync(path, 'utf8');
beforeEach(() => aws.serve({ stacks: { app: orders } }));

test.each([[['app']], [[]]])('a replay with %j prints the same text, and makes no call', async (stack) => {
  const file = join(folder, 'replay.json');
  const recorded = await command(['app', '--record', file]);
  const { calls } = aws.serve({});
  const { status, stdout } = await command([...stack, '--snapshot', file]);
  expect([status, stdout, calls]).toEqual([0, recorded.stdout, {}]);
});

test('a failed run leaves the old file as it was', async () => {
  const file = write('kept.json', 'old');
  const { status } = await command(['other', '--record', file]);
  expect([status, read(file)]).toEqual([1, 'old']);
});

test('the file is replaced whole: who holds the old one keeps it, and nothing else is left', async () => {
  const file = write('replaced.json', 'old');
  fs.linkSync(file, join(folder, 'held'));
  const before = fs.readdirSync(folder);
  await command(['app', '--record', file]);
  expect([read(join(folder, 'held')), JSON.parse(read(file)).stackName]).toEqual(['old', 'app']);
  expect(fs.readdirSync(folder)).toEqual(before);
});

posixTest('a link stays a link, and the file keeps its mode', async () => {
  const [file, link] = [write('shared.json', 'old'), join(folder, 'link')];
  fs.chmodSync(file, 0o660);
  fs.symlinkSync(file, link);
  await command(['app', '--record', link]);
  expect(JSON.parse(read(file)).stackName).toBe('app');
  expect([fs.readlinkSync(link), fs.statSync(file).mode & 0o777]).toEqual([file, 0o660]);
});
