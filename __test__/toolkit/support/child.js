const { execFile } = require('node:child_process');
const { join } = require('node:path');
const { promisify } = require('node:util');
const { loopbackEnvironment } = require('../../../scripts/lib/loopback.cjs');

const ROOT = join(__dirname, '..', '..', '..');

/** Runs Node to its end. It rejects if the process fails, or does not end by itself. */
const runNode = (args, { cwd = ROOT, env } = {}) =>
  promisify(execFile)(process.execPath, args, { cwd, env: { ...loopbackEnvironment(), ...env }, timeout: 55_000 });

module.exports = { ROOT, runNode };
