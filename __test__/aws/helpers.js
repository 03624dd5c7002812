const { mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { evaluateTemplate } = require('../..');
const { useLoopback } = require('../../scripts/lib/loopback.cjs');
const { startStub } = require('../support/aws-stub');
const { outputs } = require('./accounts');

/** Gives `start(createServer)`, which starts one more stub for the length of a test. */
function withMoreStubs() {
  const stops = [];
  afterEach(() => {
    for (const stop of stops.splice(0)) stop();
  });
  return async (createServer) => {
    const stub = await startStub(createServer);
    stops.push(stub.stop);
    // A server does not close a proxy's tunnels by itself.
    stub.server.on('connection', (socket) => stops.push(() => socket.destroy()));
    return stub;
  };
}

/**
 * Points `process.env` at a new stub for each test, so that a late call of one that failed is not counted in
 * the next. `serve(account, behaviour)` is the stub's own.
 */
function withAws() {
  const start = withMoreStubs();
  let stub;
  beforeEach(async () => {
    stub = await start();
    useLoopback(stub.url);
  });
  return { url: () => stub.url, serve: (account, behaviour) => stub.serve(account, behaviour) };
}

const evaluate = (options) => evaluateTemplate({ stackName: 'app', ...options });

/** Options for a template of these outputs alone. With none, the evaluation makes one call. */
const only = (values = {}) => ({ template: { Resources: {}, Outputs: outputs(values) } });

/** The evaluated outputs, by name. */
async function valuesOf(options) {
  const { template } = await evaluate(options);
  return Object.fromEntries(Object.entries(template.Outputs).map(([name, { Value }]) => [name, Value]));
}

/** What the evaluation throws. */
function errorOf(options) {
  const fail = ({ unresolved }) => Promise.reject(new Error(`It gave a result, with ${JSON.stringify(unresolved)}`));
  return evaluate(options).then(fail, (error) => error);
}

/** For `toMatchObject`. */
const awsError = (name) => ({ code: 'AWS_ERROR', cause: { name } });

/** A stub's behaviour that fails every call of `api` with `code`. */
const failing = (api, code) => ({ fault: (action) => (action === api ? code : undefined) });

/** A stub's behaviour that hands each reply to `api` to `send`. */
const spoiling = (api, send) => ({
  send: (response, reply, call) => (call.action === api ? send(response, reply.body, call) : response.end(reply.body)),
});

/** A stub's behaviour that keeps back the replies to `api` until `release()`. `full` waits for `count` of them. */
function holding(api, count = 1) {
  let held = [];
  let onFull;
  const full = new Promise((resolve) => {
    onFull = resolve;
  });
  const { send } = spoiling(api, (response, body) => {
    if (!held) response.end(body);
    else if (held.push(() => response.end(body)) === count) onFull();
  });
  const release = () => {
    for (const reply of held) reply();
    held = undefined;
  };
  return { send, full, release };
}

/** Gives `write(name, text)`, which puts a file in a directory that lasts for one test file, and gives its path. */
function withFiles() {
  let directory;
  beforeAll(() => {
    directory = mkdtempSync(join(tmpdir(), 'cfn-evaluate-'));
  });
  afterAll(() => rmSync(directory, { recursive: true, force: true }));
  return (name, text) => {
    writeFileSync(join(directory, name), text);
    return join(directory, name);
  };
}

/** The access keys that signed the calls, in order of first use. */
const keysIn = ({ log }) => [...new Set(log.map((call) => call.key))];

/** Keys as a profile has them. */
const profileKeys = (key) => `aws_access_key_id = ${key}\naws_secret_access_key = secret-of-${key}\n`;

const ROLE = 'arn:aws:iam::444455556666:role/reader';

function unsetKeys() {
  delete process.env.AWS_ACCESS_KEY_ID;
  delete process.env.AWS_SECRET_ACCESS_KEY;
}

module.exports = {
  awsError,
  errorOf,
  evaluate,
  failing,
  holding,
  keysIn,
  only,
  profileKeys,
  ROLE,
  spoiling,
  unsetKeys,
  valuesOf,
  withAws,
  withFiles,
  withMoreStubs,
};
