// Runs the tools that the scripts need, on any platform.
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/**
 * Runs a program in the project's root, and ends this process if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 * @returns {string} Its output, if `options.stdio` pipes it.
 */
export function run(program, args, options = {}) {
  const { error, status, stdout } = spawnSync(program, args, { cwd: root, stdio: 'inherit', ...options });
  if (error) console.error(`Cannot run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
  return String(stdout ?? '');
}

/**
 * Runs the npm that started this script. On Windows, `npm` is a batch file that only a shell can start.
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 * @returns {string}
 */
export function npm(args, options) {
  const cli = process.env.npm_execpath;
  if (cli?.endsWith('npm-cli.js')) return run(process.execPath, [cli, ...args], options);
  return run('npm', args, { shell: process.platform === 'win32', ...options });
}

/**
 * The script behind a command of a development dependency.
 * @param {string} dependency
 * @param {string} command
 * @returns {string}
 */
export function binOf(dependency, command) {
  const manifest = join(root, 'node_modules', dependency, 'package.json');
  const { bin } = createRequire(import.meta.url)(manifest);
  return join(dirname(manifest), typeof bin === 'string' ? bin : bin[command]);
}
