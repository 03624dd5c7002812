// Runs the Rust tests, then Jest. Arguments go to Jest, and then only Jest runs.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { binOf, root, run } from './lib/run.mjs';

const args = process.argv.slice(2);
if (args.length === 0) run('cargo', ['test', '--locked']);

const report = join(root, '.cache', 'jest.json');
rmSync(report, { force: true });
const jest = [binOf('jest', 'jest'), '--json', `--outputFile=${report}`, ...args];
const { status } = spawnSync(process.execPath, jest, { cwd: root, stdio: 'inherit' });
if (existsSync(report)) {
  const { numPassedTests, numFailedTests, numRuntimeErrorTestSuites } = JSON.parse(readFileSync(report, 'utf8'));
  console.log(`${numPassedTests} passed, ${numFailedTests + numRuntimeErrorTestSuites} failed`);
}
process.exitCode = status ?? 1;
