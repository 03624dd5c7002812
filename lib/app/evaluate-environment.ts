import { type PreparedStack, withStack } from '../api/evaluate-template';
import { invalidOption } from '../api/invalid-option';
import type { CommandFlags } from '../api/review';
import { type EnvironmentOutcome, runEnvironment } from '../api/run';
import { InvalidOptionsError } from '../errors';
import { isRecord } from '../objects';
import type { EnvironmentTarget, EvaluateEnvironmentResult } from '../types/environment';
import type { CommonOptions, EvaluateTemplateOptions } from '../types/options';
import { loadAppEvaluation } from './entry';
import type { EvaluateAppOptions, PreparedApp } from './evaluate-app';
import { missingContextWarning } from './missing-context';

/** The options of `evaluateApp` or of `evaluateTemplate`, and a target. */
export type EvaluateEnvironmentOptions = (EvaluateAppOptions | EvaluateTemplateOptions) & EnvironmentTarget;

/** The outcome has one environment, whose id is empty. */
export async function runAppEnvironment(
  app: PreparedApp,
  options: CommonOptions,
  target: EnvironmentTarget,
  command?: CommandFlags,
): Promise<EnvironmentOutcome> {
  const requests = await loadAppEvaluation().requestsWithConstructPaths(app);
  const outcome = await runEnvironment(requests, target, options, app.start, command);
  if (app.missingContext.length > 0) outcome.stacks['']?.warnings.push(missingContextWarning(app.missingContext));
  return outcome;
}

/** The outcome has one environment, whose id is empty. */
export function runTemplateEnvironment(
  stack: PreparedStack,
  options: CommonOptions,
  target: EnvironmentTarget,
  command?: CommandFlags,
): Promise<EnvironmentOutcome> {
  return runEnvironment([stack.request], target, options, stack.start, command);
}

function isName(name: unknown): boolean {
  return typeof name === 'string' && name !== '';
}

function isAboutApp(options: EvaluateAppOptions | EvaluateTemplateOptions): options is EvaluateAppOptions {
  return 'assembly' in options && options.assembly !== undefined;
}

/** `entry.ts` has the public function, and its description. */
export async function evaluateEnvironment(options: EvaluateEnvironmentOptions): Promise<EvaluateEnvironmentResult> {
  if (!isRecord(options)) throw new InvalidOptionsError('The options must be an object');
  const { target, container, ...others } = options;
  if (!isName(target)) throw invalidOption('target', 'must be a logical id or a construct path');
  if (container !== undefined && !isName(container)) throw invalidOption('container', "must be a container's name");

  const { stacks, snapshot } = isAboutApp(others)
    ? await runAppEnvironment(await loadAppEvaluation().prepareApp(others), others, { target, container })
    : await withStack(others, (stack) => runTemplateEnvironment(stack, others, { target, container }));
  const result = stacks[''] as EvaluateEnvironmentResult;
  if (snapshot) result.snapshot = snapshot;
  return result;
}
