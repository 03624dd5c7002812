import { FLAG } from '../api/check-options';
import type { CommandCall } from '../api/command';
import { invalidOption } from '../api/invalid-option';
import { runDiff } from '../api/run';
import { InvalidOptionsError } from '../errors';
import { isRecord } from '../objects';
import type { DiffAppResult } from '../types/diff';
import { type EvaluateAppOptions, prepareApp, requestsWithConstructPaths } from './evaluate-app';
import { withHotswapCaches } from './hotswap-caches';
import { missingContextWarning } from './missing-context';

/** The options of `diffApp`. */
export interface DiffAppOptions extends EvaluateAppOptions {
  /** Leave out the stacks that the selected ones depend on. Default: compare those too, as `cdk deploy` deploys them. */
  exclusively?: boolean | undefined;
}

/** `entry.ts` has the public function, and its description. */
export async function diffApp(options: DiffAppOptions, command?: CommandCall): Promise<DiffAppResult> {
  if (!isRecord(options)) throw new InvalidOptionsError('The options must be an object');
  const { exclusively = false, ...others } = options;
  if (!FLAG.holds(exclusively)) throw invalidOption('exclusively', `must be ${FLAG.expected}`);
  const app = await prepareApp(others, !exclusively);
  const { missingContext } = app;
  const requests = await withHotswapCaches(app, await requestsWithConstructPaths(app));
  const { stacks, ...rest } = await runDiff({ ...app, requests }, options, command);
  if (missingContext.length > 0) {
    for (const diff of Object.values(stacks)) diff.warnings.push(missingContextWarning(missingContext));
  }
  return { stacks, missingContext, ...rest };
}
