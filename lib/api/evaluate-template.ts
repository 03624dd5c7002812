import { InvalidOptionsError } from '../errors';
import { isRecord } from '../objects';
import type { CommonOptions, EvaluateTemplateOptions } from '../types/options';
import type { EvaluateTemplateResult, StackEvaluation } from '../types/results';
import { checkOptions, FLAG, type Rule } from './check-options';
import type { StackRequest } from './request';
import type { CommandFlags } from './review';
import { type Outcome, runEvaluation } from './run';
import type * as Files from './template-files';

function isTemplate(template: unknown): boolean {
  if (typeof template === 'string') return true;
  // A Buffer and a promise are objects too, and would pass for templates with nothing in them.
  return isRecord(template) && !ArrayBuffer.isView(template) && typeof template.then !== 'function';
}

const RULES: Record<string, Rule> = {
  stackName: {
    expected: "a stack's name or ARN",
    holds: (name) => typeof name === 'string' && /^[\w.:/-]+$/.test(name),
  },
  template: { expected: 'an object, or JSON or YAML text; decode a Buffer first', holds: isTemplate },
  templatePath: { expected: "a file's path", holds: (path) => typeof path === 'string' && path !== '' },
  nested: FLAG,
};

/** The options of a call about one stack, checked, and with its files read. */
export interface PreparedStack {
  start: number;
  request: StackRequest;
  /** The template files that were read. */
  files: string[];
}

/** With no file to read, `run` starts in this very turn, and so sees the template and `process.env` as they are now. */
export async function withStack<Result>(
  options: EvaluateTemplateOptions,
  run: (stack: PreparedStack) => Promise<Result>,
): Promise<Result> {
  const start = performance.now();
  checkOptions(options, RULES);
  const { stackName, nested, parameters, unavailableParameters, attributes, physicalIds, overrides } = options;
  const request = { stackName, nested, parameters, unavailableParameters, attributes, physicalIds, overrides };
  const { template: body, templatePath } = options;
  if (templatePath === undefined) {
    return run({ start, request: { ...request, template: body === undefined ? undefined : { body } }, files: [] });
  }
  if (body !== undefined) throw new InvalidOptionsError('Pass `template` or `templatePath`, not both');
  const { TemplateFiles }: typeof Files = require('./template-files');
  const files = new TemplateFiles(options.signal);
  return run({ start, request: { ...request, template: await files.read(templatePath) }, files: files.paths });
}

/** The outcome has one stack, whose id is empty. */
export function runTemplate(stack: PreparedStack, options: CommonOptions, command?: CommandFlags): Promise<Outcome> {
  return runEvaluation([stack.request], options, stack.start, command);
}

/** `entry.ts` has the public function, and its description. */
export async function evaluateTemplate(options: EvaluateTemplateOptions): Promise<EvaluateTemplateResult> {
  const { stacks, snapshot } = await withStack(options, (stack) => runTemplate(stack, options));
  const result: EvaluateTemplateResult = stacks[''] as StackEvaluation;
  if (snapshot) result.snapshot = snapshot;
  return result;
}
