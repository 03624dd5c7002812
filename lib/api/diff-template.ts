import type { DiffTemplateResult } from '../types/diff';
import type { EvaluateTemplateOptions } from '../types/options';
import type { CommandCall } from './command';
import { withStack } from './evaluate-template';
import { onlyResult, runDiff } from './run';

/** `entry.ts` has the public function, and its description. */
export async function diffTemplate(
  options: EvaluateTemplateOptions,
  command?: CommandCall,
): Promise<DiffTemplateResult> {
  return onlyResult(await withStack(options, (stack) => runDiff(stack, options, command)));
}
