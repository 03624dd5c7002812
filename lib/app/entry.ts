// The public functions that take an app. The code that reads a cloud assembly is loaded when it is first needed.
import type { DiffAppResult } from '../types/diff';
import type { EvaluateEnvironmentResult } from '../types/environment';
import type * as Diffing from './diff-app';
import type { DiffAppOptions } from './diff-app';
import type * as Evaluating from './evaluate-app';
import type { EvaluateAppOptions, EvaluateAppResult } from './evaluate-app';
import type * as Environment from './evaluate-environment';
import type { EvaluateEnvironmentOptions } from './evaluate-environment';

export function loadAppEvaluation(): typeof Evaluating {
  return require('./evaluate-app');
}

export function loadAppDiff(): typeof Diffing {
  return require('./diff-app');
}

/**
 * Evaluates the stacks of a synthesized CDK app, each against its deployed self, in its own account and
 * region. A stack that is not deployed is evaluated as far as it goes, with a warning.
 *
 * @example
 * const { stacks } = await evaluateApp({ assembly: 'cdk.out', stacks: ['Prod/*'] });
 *
 * @throws {@link CfnEvaluateError} if the input is bad, AWS cannot be read, or the credentials are for another account.
 */
export async function evaluateApp(options: EvaluateAppOptions): Promise<EvaluateAppResult> {
  return loadAppEvaluation().evaluateApp(options);
}

/**
 * Tells what deploying the stacks of a synthesized CDK app would do, and why that would fail. A changed value is
 * followed through nested stacks and exports. It only reads AWS, and makes no change set.
 *
 * @example
 * const { stacks } = await diffApp({ assembly: 'cdk.out', stacks: ['Prod/*'] });
 *
 * @throws {@link CfnEvaluateError} if the input is bad, or if none of the stacks can be read.
 */
export async function diffApp(options: DiffAppOptions): Promise<DiffAppResult> {
  return loadAppDiff().diffApp(options);
}

/**
 * Gives the environment variables of a function, a container or a build project, with their dynamic references
 * resolved. It looks up only what they need. A secret is given only with `revealSecrets`.
 *
 * @example
 * const { variables, unresolved } = await evaluateEnvironment({ assembly: 'cdk.out', target: 'Prod/Api/Handler' });
 *
 * @throws {@link CfnEvaluateError} if the input is bad, the target fits no one resource, or its stack cannot be read.
 */
export async function evaluateEnvironment(options: EvaluateEnvironmentOptions): Promise<EvaluateEnvironmentResult> {
  const environment: typeof Environment = require('./evaluate-environment');
  return environment.evaluateEnvironment(options);
}
