import { existsSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { mainScript } from './cli';
import { checkShape, PATCHED, Unrecognised } from './shape';

const PACKAGE = '@aws-cdk/toolkit-lib';
/** The package's `exports` map hides this file. */
const EVALUATOR_FILE = join('lib', 'api', 'cloudformation', 'evaluate-cloudformation-template.js');

/** The copies that the user's program would load or has loaded. Not one that only this package's folder has. */
export function toolkitLibs(): Set<string> {
  const loaded = Object.keys(require.cache).filter((file) => file.endsWith(`${sep}toolkit-lib${sep}${EVALUATOR_FILE}`));
  const roots = new Set(loaded.map((file) => file.slice(0, -EVALUATOR_FILE.length - 1)));
  const main = mainScript();
  for (const directory of [process.cwd(), ...(main ? [dirname(main)] : [])]) {
    try {
      roots.add(dirname(require.resolve(`${PACKAGE}/package.json`, { paths: [directory] })));
    } catch {
      // It is not installed there.
    }
  }
  return roots;
}

/** toolkit-lib reads these exports at each use, so it does not matter which was loaded first. */
export function patchToolkitLib(root: string): void {
  const file = join(root, EVALUATOR_FILE);
  if (!existsSync(file)) throw new Unrecognised(`it has no ${EVALUATOR_FILE}`);
  const module = require(file);
  if (module[PATCHED]) return;
  checkShape(module);
  const ours: typeof import('../index') = require('../index');
  const names = (
    ['EvaluateCloudFormationTemplate', 'CfnEvaluationException', 'CfnUnsupportedFunctionException'] as const
  ).filter((name) => name in module);
  const fixed = names.find((name) => !Object.getOwnPropertyDescriptor(module, name)?.writable);
  if (fixed) throw new Unrecognised(`its export ${fixed} cannot be replaced`);
  Object.assign(module, Object.fromEntries(names.map((name) => [name, ours[name]])), { [PATCHED]: true });
}
