// Installs the pinned MiniStack, and prints the interpreter that has it. Test files may run this at the same time.
import { mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pythonWith } from './python.mjs';
import { root } from './run.mjs';

const VERSION = '1.5.33';
/** An older lock was left by an installation that was killed. */
const STALE_MS = 180_000;
const lock = join(root, '.cache', 'ministack.lock');
const unlock = () => rmSync(lock, { recursive: true, force: true });

/** @returns {boolean} */
function tryLock() {
  try {
    mkdirSync(lock);
    return true;
  } catch (error) {
    if (error.code !== 'EEXIST') throw error;
    const held = statSync(lock, { throwIfNoEntry: false });
    if (held && Date.now() - held.mtimeMs > STALE_MS) unlock();
    return false;
  }
}

mkdirSync(dirname(lock), { recursive: true });
while (!tryLock()) await sleep(250);
process.on('exit', unlock);
console.log(pythonWith('ministack', VERSION));
