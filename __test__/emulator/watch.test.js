// The CLI's two ways to watch, with cfn-evaluate/register, judged by the live function.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { mkdirSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { ROOT, node } = require('../../scripts/lib/emulator.cjs');
const { readLive } = require('./support/live');
const { SET_UP_TIMEOUT_MS, withEmulator } = require('./support/with-emulator');

const CDK = ['-r', join(ROOT, 'register.js'), join(ROOT, 'node_modules', 'aws-cdk', 'bin', 'cdk')];
const PATIENCE_MS = 180_000;

const appSource = (revision) => `
  const cdk = require(${JSON.stringify(require.resolve('aws-cdk-lib'))});
  const stack = new cdk.Stack(new cdk.App(), 'Watched');
  const stage = new cdk.CfnParameter(stack, 'Stage', { default: 'dev' });
  new cdk.CfnCondition(stack, 'IsProd', { expression: cdk.Fn.conditionEquals(stage, 'prod') });
  new cdk.aws_lambda.Function(stack, 'Worker', {
    runtime: cdk.aws_lambda.Runtime.NODEJS_22_X,
    handler: 'index.handler',
    code: cdk.aws_lambda.Code.fromInline('exports.handler = async () => {};'),
    environment: { REVISION: '${revision}', LOG_LEVEL: cdk.Fn.conditionIf('IsProd', 'warn', 'debug').toString() },
  });`;

let cwd;
const save = (revision) => writeFileSync(join(cwd, 'app.js'), appSource(revision));

const emulator = withEmulator(async ({ directory, environment }) => {
  cwd = join(directory, 'project');
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'cdk.json'), JSON.stringify({ app: 'node app.js', watch: { include: ['app.js'] } }));
  save('deployed');
  const assembly = join(directory, 'assembly');
  await node([join(cwd, 'app.js')], { ...environment, CDK_OUTDIR: assembly });
  await emulator.deploy(assembly, { Stage: 'prod' });
});

test.each([
  ['deploy --watch --hotswap', 'the deployed parameters', 'warn'],
  ['watch', 'the defaults that the CLI passes', 'debug'],
])(
  'cdk %s hotswaps each edit that is saved, with %s',
  async (command, _, LOG_LEVEL) => {
    const before = await readLive(emulator, 'Watched');
    save(`${command} 1`);
    const cli = spawn(process.execPath, [...CDK, ...command.split(' '), '--no-logs'], {
      cwd,
      env: emulator.environment,
    });
    const exited = once(cli, 'exit');
    let output = '';
    for (const stream of [cli.stdout, cli.stderr]) stream.on('data', (chunk) => (output += chunk));
    const deadline = Date.now() + PATIENCE_MS;
    const liveAt = async (revision) => {
      while (cli.exitCode === null && Date.now() < deadline) {
        const live = await readLive(emulator, 'Watched');
        if (live.functions.Worker.variables.REVISION === revision) return live;
        await sleep(500);
      }
      throw new Error(`Revision '${revision}' was not hotswapped:\n${output}`);
    };

    try {
      await liveAt(`${command} 1`);
      save(`${command} 2`);
      const after = await liveAt(`${command} 2`);
      expect(after.functions.Worker.variables).toEqual({ REVISION: `${command} 2`, LOG_LEVEL });
      expect(after.templates).toEqual(before.templates);
    } finally {
      cli.kill('SIGKILL');
      await exited;
    }
  },
  SET_UP_TIMEOUT_MS,
);
