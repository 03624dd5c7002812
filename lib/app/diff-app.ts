import { FLAG } from '../api/check-options';
import { invalidOption } from '../api/invalid-option';
import type { CommandFlags } from '../api/review';
import { type DiffOutcome, runDiff } from '../api/run';
import { InvalidOptionsError } from '../errors';
import { isRecord } from '../objects';
import type { DiffAppResult } from '../types/diff';
import type { CommonOptions } from '../types/options';
import { type EvaluateAppOptions, type PreparedApp, prepareApp, requestsWithConstructPaths } from './evaluate-app';
import { withHotswapCaches } from './hotswap-caches';
import { missingContextWarning } from './missing-context';

/** The options of `diffApp`. */
export interface DiffAppOptions extends EvaluateAppOptions {
  /** Leave out the stacks that the selected ones depend on. Default: compare those too, as `cdk deploy` deploys them. */
  exclusively?: boolean | undefined;
}

export function prepareAppDiff(options: DiffAppOptions): Promise<PreparedApp> {
  if (!isRecord(options)) throw new InvalidOptionsError('The options must be an object');
  const { exclusively = false, ...others } = options;
  if (!FLAG.holds(exclusively)) throw invalidOption('exclusively', `must be ${FLAG.expected}`);
  return prepareApp(others, !exclusively);
}

export async function runAppDiff(
  app: PreparedApp,
  options: CommonOptions,
  command?: CommandFlags,
): Promise<DiffOutcome> {
  const stacks = await withHotswapCaches(app, await requestsWithConstructPaths(app));
  const outcome = await runDiff({ stacks, missingContext: app.missingContext, command }, options, app.start);
  if (app.missingContext.length > 0) {
    for (const diff of Object.values(outcome.stacks)) diff.warnings.push(missingContextWarning(app.missingContext));
  }
  return outcome;
}

/** `entry.ts` has the public function, and its description. */
export async function diffApp(options: DiffAppOptions): Promise<DiffAppResult> {
  const app = await prepareAppDiff(options);
  const { stacks, stats, snapshot } = await runAppDiff(app, options);
  const result: DiffAppResult = { stacks, missingContext: app.missingContext, stats };
  if (snapshot) result.snapshot = snapshot;
  return result;
}
