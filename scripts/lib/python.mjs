// Pinned Python packages, each in an environment of its own under .cache.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from './run.mjs';

/**
 * Installs a package unless it is there already.
 * @param {string} name
 * @param {string} version
 * @param {string[]} [pipFlags]
 * @returns {string} The interpreter that has it.
 */
export function pythonWith(name, version, pipFlags = []) {
  const isWindows = process.platform === 'win32';
  const environment = join(root, '.cache', `${name}-${version}`);
  const python = join(environment, isWindows ? 'Scripts/python.exe' : 'bin/python');
  const installed = join(environment, 'installed');
  if (!existsSync(installed)) {
    run(process.env.PYTHON ?? (isWindows ? 'python' : 'python3'), ['-m', 'venv', '--clear', environment]);
    run(python, ['-m', 'pip', 'install', '--quiet', ...pipFlags, `${name}==${version}`]);
    writeFileSync(installed, '');
  }
  return python;
}
