// `--cdk`: which CLI it runs, and what that CLI gets.
const { join } = require('node:path');
const { ROOT } = require('../toolkit/support/child');
const { evaluatorModule, folder, project } = require('../toolkit/support/project');
const { command, failure } = require('./command');

const INSTALLED_CLI = join(ROOT, 'node_modules', 'aws-cdk');

/** The files of a CLI that prints what it was started with, and exits with 7. */
const probeIn = (root) => ({
  [`${root}/package.json`]: '{"name":"aws-cdk","version":"0.0.0"}',
  [`${root}/lib/index.js`]: evaluatorModule(),
  [`${root}/bin/cdk`]: `console.log(JSON.stringify({ args: process.argv.slice(2), env: process.env }));
    process.exitCode = 7;`,
});

test("the project's CLI runs, from a folder inside the project too", async () => {
  const root = project({ 'infra/cdk.json': '{}' }, { 'node_modules/aws-cdk': INSTALLED_CLI });
  const { status, stdout, stderr } = await command(['--cdk', '--version'], { cwd: join(root, 'infra') });
  expect([status, stdout.split(' ')[0]]).toEqual([0, require('aws-cdk/package.json').version]);
  expect(stderr).not.toContain('cfn-evaluate');
});

test('the CLI gets every argument and an unchanged environment, and its status is the result', async () => {
  const args = ['deploy', '--help', '--app', 'node app.js', '--', '--cdk'];
  const env = { AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: undefined };
  const { status, stdout } = await command(['--cdk', ...args], { cwd: project(probeIn('node_modules/aws-cdk')), env });
  expect([status, JSON.parse(stdout)]).toEqual([7, { args, env: { ...process.env, ...env } }]);
});

test('the alias package cdk is enough, where the project cannot see aws-cdk', async () => {
  const cwd = project({
    'node_modules/cdk/package.json': '{"name":"cdk"}',
    'node_modules/cdk/bin/cdk': "require('aws-cdk/bin/cdk');",
    ...probeIn('node_modules/cdk/node_modules/aws-cdk'),
  });
  expect((await command(['--cdk', 'ls'], { cwd })).status).toBe(7);
});

test('a project with no CLI is told to install one', async () => {
  expect(await command(['--cdk', 'ls'], { cwd: folder({}) })).toEqual(failure('add aws-cdk'));
});

test('it must come first', async () => {
  expect(await command(['--profile', 'shop', '--cdk', 'ls'])).toEqual(failure('Give --cdk first'));
});
