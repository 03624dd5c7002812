// toolkit-lib reads the exports of its evaluator module at each use. So they can be replaced, whether it is loaded
// before or after this package.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { noteChoicesOfDeployments } from './choices';
import { EVALUATOR_FILE } from './find';
import { checkShape, PATCHED, Unrecognised } from './shape';

const DEPLOYMENTS_FILE = join('lib', 'api', 'deployments', 'deployments.js');

const CLASSES = [
  'EvaluateCloudFormationTemplate',
  'CfnEvaluationException',
  'CfnUnsupportedFunctionException',
] as const;

/**
 * The module that starts deployments. It takes half a second to load, so a CDK app does without: that inherits
 * `register` through `NODE_OPTIONS` at each synthesis, and deploys nothing.
 */
function deploymentsModule(root: string): object {
  const file = join(root, DEPLOYMENTS_FILE);
  const isCdkApp = process.env.CDK_OUTDIR !== undefined;
  return existsSync(file) && !isCdkApp ? require(file) : {};
}

/** Puts this package's classes in place in the toolkit-lib in a folder. If it throws, nothing was changed. */
export function patchToolkitLib(root: string): void {
  const file = join(root, EVALUATOR_FILE);
  if (!existsSync(file)) throw new Unrecognised(`it has no ${EVALUATOR_FILE}`);
  const theirs = require(file);
  if (theirs[PATCHED]) return;
  checkShape(theirs);

  const exported = CLASSES.filter((name) => name in theirs);
  for (const name of exported) {
    if (!Object.getOwnPropertyDescriptor(theirs, name)?.writable) {
      throw new Unrecognised(`its export ${name} cannot be replaced`);
    }
  }

  // The addon is loaded only in a process that has something to patch.
  const ours: typeof import('../index') = require('../index');
  noteChoicesOfDeployments(deploymentsModule(root));
  for (const name of exported) Reflect.set(theirs, name, ours[name]);
  Reflect.set(theirs, PATCHED, true);
}
