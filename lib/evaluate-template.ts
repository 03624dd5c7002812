import { checkOptions, FLAG, type Rule } from './check-options';
import { isRecord } from './objects';
import { type NativeEvaluation, run, withStats } from './run';
import type { EvaluateTemplateOptions } from './types/options';
import type { EvaluateTemplateResult } from './types/results';

const RULES: Record<string, Rule> = {
  stackName: ["a stack's name or ARN", (it) => typeof it === 'string' && /^[\w.:/-]+$/.test(it)],
  template: [
    'an object, or JSON or YAML text; decode a Buffer first',
    (it) => typeof it === 'string' || (isRecord(it) && !ArrayBuffer.isView(it) && typeof it.then !== 'function'),
  ],
  nested: FLAG,
};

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
  const start = performance.now();
  checkOptions(options, RULES);
  const { stackName, template: body, nested, parameters, unavailableParameters, attributes, overrides } = options;
  const template = body === undefined ? undefined : { body };
  const stack = { stackName, template, nested, parameters, unavailableParameters, attributes, overrides };
  const { result, snapshot, stats } = await run<NativeEvaluation>([stack], options, start);
  return Object.assign(withStats(result, stats), snapshot && { snapshot });
}
