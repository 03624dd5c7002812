// The public functions for one stack. Each loads its code on first use, so that a hotswap pays for none of it.
import type { DiffAppResult, DiffTemplateResult, FormatDiffOptions, StackDiff } from '../types/diff';
import type { DiffTemplateOptions, EvaluateTemplateOptions } from '../types/options';
import type { EvaluateTemplateResult } from '../types/results';
import type * as Diffing from './diff-template';
import type * as Evaluating from './evaluate-template';
import type * as Formatting from './format-diff';

/**
 * Evaluates a template as far as it can be known, against a deployed stack. Each value is the one that
 * CloudFormation gives; each expression that has none stays in place, and is listed in `unresolved`.
 *
 * @example
 * const { template, unresolved } = await evaluateTemplate({ stackName: 'app' });
 *
 * @throws {@link CfnEvaluateError} if the input is bad, or AWS cannot be read.
 */
export async function evaluateTemplate(options: EvaluateTemplateOptions): Promise<EvaluateTemplateResult> {
  const evaluating: typeof Evaluating = require('./evaluate-template');
  return evaluating.evaluateTemplate(options);
}

/**
 * Tells what deploying a template would do to a stack, by comparing resolved values, and why that would fail.
 * It only reads AWS, and makes no change set.
 *
 * @example
 * const { resources, problems } = await diffTemplate({ stackName: 'orders', template });
 *
 * @throws {@link CfnEvaluateError} if the input is bad, or if the deployed stack cannot be read.
 */
export async function diffTemplate(options: DiffTemplateOptions): Promise<DiffTemplateResult> {
  const diffing: typeof Diffing = require('./diff-template');
  return diffing.diffTemplate(options);
}

/**
 * Gives the report of a diff, as the command prints it. It needs only the result, which may have been saved as JSON.
 *
 * @example
 * const comment = formatDiff(await diffApp({ assembly: 'cdk.out', base: 'main/cdk.out' }), { format: 'markdown' });
 *
 * @throws {@link InvalidOptionsError} if `result` is no diff, or an option is bad.
 */
export function formatDiff(result: StackDiff | DiffAppResult, options: FormatDiffOptions = {}): string {
  const formatting: typeof Formatting = require('./format-diff');
  return formatting.formatDiff(result, options);
}
