// `cfn-evaluate/register`: puts this evaluator in place in the user's toolkit-lib and in a running CDK CLI.
import { patchCli, runningCli } from './cli';
import { Unrecognised } from './shape';
import { patchToolkitLib, toolkitLibs } from './toolkit-lib';

function warn(message: string): void {
  process.stderr.write(`cfn-evaluate/register: ${message}\n`);
}

function attempt(root: string, patch: (root: string) => void): void {
  try {
    patch(root);
  } catch (error) {
    const { name, version } = require(`${root}/package.json`);
    const cause = error instanceof Unrecognised ? `is not recognised: ${error.message}` : `cannot be patched: ${error}`;
    warn(`${name} ${version} ${cause}. Nothing was changed, and it keeps its own evaluator.`);
  }
}

/** It is silent where it finds neither: `NODE_OPTIONS` loads it in the app's process too. */
export function register(): void {
  const cli = runningCli();
  if (cli) attempt(cli, patchCli);
  // The CLI has its own copy of toolkit-lib.
  else for (const root of toolkitLibs()) attempt(root, patchToolkitLib);
}
