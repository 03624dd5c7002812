// MiniStack, an AWS emulator, on loopback, with the example apps deployed to it. It is CommonJS, for Jest's sake.
const assert = require('node:assert/strict');
const { execFile, spawn } = require('node:child_process');
const { once } = require('node:events');
const { closeSync, cpSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } = require('node:fs');
const { get } = require('node:http');
const { createServer } = require('node:net');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { loopbackEnvironment } = require('./loopback.cjs');

const ROOT = join(__dirname, '..', '..');
const HOST = '127.0.0.1';
const START_TIMEOUT_MS = 90_000;

/** The value of the `NoEcho` parameter of platform.js. */
const API_TOKEN = 'token-that-stays-hidden';
const PLATFORM_PARAMETERS = { 'Service:ApiToken': API_TOKEN, 'Service:Stage': 'prod' };

/** @typedef {{ status: number, stdout: string, stderr: string }} Outcome */

/**
 * Runs a program to its end, whatever its exit status.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').ExecFileOptions} options
 * @returns {Promise<Outcome>}
 */
function execute(program, args, options) {
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd: ROOT, maxBuffer: 2 ** 26, ...options }, (error, stdout, stderr) => {
      if (error && typeof error.code !== 'number') reject(error);
      else resolve({ status: error?.code ?? 0, stdout, stderr });
    });
  });
}

/**
 * Runs Node, and throws with its output if it fails.
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} env
 * @param {string} [cwd]
 * @returns {Promise<Outcome>}
 */
async function node(args, env, cwd = ROOT) {
  const outcome = await execute(process.execPath, args, { env, cwd });
  if (outcome.status !== 0) throw new Error(`node ${args.join(' ')} failed:\n${outcome.stdout}${outcome.stderr}`);
  return outcome;
}

/**
 * Synthesizes one of examples/apps.
 * @param {string} app Such as `platform`.
 * @param {string} directory Where the cloud assembly goes.
 * @param {Record<string, string>} [switches] The app's environment variables.
 * @returns {Promise<string>} That directory.
 */
async function synthesize(app, directory, switches = {}) {
  const env = { ...loopbackEnvironment(), ...switches, CDK_OUTDIR: directory };
  await node([join(ROOT, 'examples', 'apps', `${app}.js`)], env);
  return directory;
}

/**
 * Synthesizes a copy of one of examples/apps, in which each piece of text is replaced.
 * @param {string} app
 * @param {string} directory Where the cloud assembly goes. The copy goes beside it.
 * @param {[before: string, after: string][]} edits
 * @returns {Promise<string>} That directory.
 */
async function synthesizeEdited(app, directory, edits) {
  let source = readFileSync(join(ROOT, 'examples', 'apps', `${app}.js`), 'utf8');
  for (const [before, after] of edits) {
    if (!source.includes(before)) throw new Error(`${app}.js does not hold ${before}`);
    source = source.replace(before, () => after);
  }
  writeFileSync(`${directory}.js`, source);
  const env = { ...loopbackEnvironment(), NODE_PATH: join(ROOT, 'node_modules'), CDK_OUTDIR: directory };
  await node([`${directory}.js`], env);
  return directory;
}

/** @returns {Promise<number>} */
async function freePort() {
  const server = createServer().listen(0, HOST);
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/**
 * @param {string} endpoint
 * @returns {Promise<boolean>}
 */
function isHealthy(endpoint) {
  return new Promise((resolve) => {
    const request = get(`${endpoint}/_ministack/health`, { agent: false }, (response) => {
      resolve(response.resume().statusCode === 200);
    });
    request.on('error', () => resolve(false));
  });
}

/**
 * By default MiniStack listens on all interfaces, opens more ports, and removes containers through Docker's socket.
 * @param {string} directory
 * @param {number} port
 * @returns {NodeJS.ProcessEnv}
 */
function serverEnvironment(directory, port) {
  return {
    PATH: process.env.PATH,
    SystemRoot: process.env.SystemRoot,
    HOME: directory,
    USERPROFILE: directory,
    TMPDIR: directory,
    BIND_HOST: HOST,
    GATEWAY_PORT: String(port),
    DOCKER_HOST: `unix://${join(directory, 'absent.sock')}`,
    IOT_MTLS_ENABLED: '0',
    SFTP_ENABLED: '0',
    AWS_EC2_METADATA_DISABLED: 'true',
  };
}

/** One empty AWS account. Call `start()` first, and `dispose()` last. */
class Emulator {
  /** For any file that should last as long as the emulator. */
  directory = '';
  endpoint = '';
  /** @type {NodeJS.ProcessEnv} The variables that point a client at the emulator. */
  environment = {};
  /** @type {import('node:child_process').ChildProcess | undefined} */
  #server;
  #isBootstrapped = false;

  /** Installs MiniStack if need be, and waits until it answers. */
  async start() {
    const { stdout } = await node([join(__dirname, 'emulator.install.mjs')], process.env);
    const python = stdout.trim().split(/\r?\n/).at(-1);
    const port = await freePort();
    this.directory = mkdtempSync(join(tmpdir(), 'cfn-evaluate-emulator-'));
    this.endpoint = `http://${HOST}:${port}`;
    this.environment = { ...loopbackEnvironment(this.endpoint), CDK_HOME: join(this.directory, 'cdk') };

    const logFile = join(this.directory, 'ministack.log');
    const log = openSync(logFile, 'w');
    const env = serverEnvironment(this.directory, port);
    this.#server = spawn(python, ['-m', 'ministack'], { cwd: this.directory, env, stdio: ['ignore', log, log] });
    closeSync(log);
    await once(this.#server, 'spawn');
    const deadline = Date.now() + START_TIMEOUT_MS;
    while (!(await isHealthy(this.endpoint))) {
      if (this.#isRunning() && Date.now() < deadline) await sleep(200);
      else throw new Error(`MiniStack did not start:\n${readFileSync(logFile, 'utf8')}`);
    }
  }

  /** @returns {boolean} */
  #isRunning() {
    return this.#server?.pid !== undefined && this.#server.exitCode === null && this.#server.signalCode === null;
  }

  /**
   * Hotswap keeps a cache in the assembly, which must not pass from one deployment to another.
   * @param {string} assembly
   * @returns {string} A fresh copy.
   */
  copyOf(assembly) {
    const copy = mkdtempSync(join(this.directory, 'assembly-'));
    cpSync(assembly, copy, { recursive: true });
    return copy;
  }

  /**
   * Deploys with toolkit-lib.
   * @param {import('./emulator.deploy.cjs').Request} request
   * @param {string[]} [nodeFlags]
   * @param {string} [project] The folder whose toolkit-lib is used.
   * @returns {Promise<Outcome>}
   */
  toolkit(request, nodeFlags = [], project = ROOT) {
    const script = join(__dirname, 'emulator.deploy.cjs');
    return node([...nodeFlags, script, JSON.stringify(request)], this.environment, project);
  }

  /**
   * Creates the stacks of an assembly.
   * @param {string} assembly
   * @param {Record<string, string>} [parameters]
   */
  async deploy(assembly, parameters) {
    if (!this.#isBootstrapped) await this.toolkit({ bootstrap: 'aws://000000000000/us-east-1' });
    this.#isBootstrapped = true;
    await this.assertNoProblem(assembly, parameters);
    // With the direct method, the toolkit misreads MiniStack's answer for a new stack that has nested stacks.
    await this.toolkit({ assembly, deploymentMethod: { method: 'change-set' }, parameters });
  }

  /**
   * Each deployment that the tests make succeeds, so a problem that the diff finds beforehand is a false one.
   * @param {string} assembly
   * @param {Record<string, string>} [parameters]
   */
  async assertNoProblem(assembly, parameters = {}) {
    const flags = Object.entries(parameters).flatMap(([name, value]) => ['--parameter', `${name}=${value}`]);
    const args = [join(ROOT, 'bin', 'cfn-evaluate.js'), '--app', assembly, '--diff', ...flags];
    const { status, stdout, stderr } = await execute(process.execPath, args, { env: this.environment });
    assert.equal(status, 0, `The diff before a sound deployment has failed:\n${stdout}${stderr}`);
  }

  /**
   * Synthesizes and deploys one of examples/apps.
   * @param {string} app
   * @returns {Promise<string>} The directory of its cloud assembly.
   */
  async deployApp(app) {
    const assembly = await synthesize(app, join(this.directory, app));
    await this.deploy(assembly, app === 'platform' ? PLATFORM_PARAMETERS : undefined);
    return assembly;
  }

  /** Ends the server. Its files stay. */
  async stop() {
    if (!this.#isRunning()) return;
    const exited = once(this.#server, 'exit');
    this.#server.kill('SIGKILL');
    await exited;
  }

  /** Ends the server, and removes its files. */
  async dispose() {
    await this.stop();
    if (this.directory) rmSync(this.directory, { recursive: true, force: true, maxRetries: 3 });
  }
}

module.exports = { API_TOKEN, Emulator, PLATFORM_PARAMETERS, ROOT, execute, node, synthesize, synthesizeEdited };
