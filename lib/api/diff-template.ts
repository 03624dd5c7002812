import type { DiffTemplateResult, StackDiff } from '../types/diff';
import type { CommonOptions, EvaluateTemplateOptions } from '../types/options';
import { type PreparedStack, withStack } from './evaluate-template';
import type { CommandFlags } from './review';
import { type DiffOutcome, runDiff } from './run';

/** The outcome has one stack, whose id is empty. */
export function runTemplateDiff(
  { request, start }: PreparedStack,
  options: CommonOptions,
  command?: CommandFlags,
): Promise<DiffOutcome> {
  return runDiff({ stacks: [request], command }, options, start);
}

/** `entry.ts` has the public function, and its description. */
export async function diffTemplate(options: EvaluateTemplateOptions): Promise<DiffTemplateResult> {
  const { stacks, snapshot } = await withStack(options, (stack) => runTemplateDiff(stack, options));
  const result: DiffTemplateResult = stacks[''] as StackDiff;
  if (snapshot) result.snapshot = snapshot;
  return result;
}
