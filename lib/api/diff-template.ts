import { InvalidOptionsError, InvalidTemplateError } from '../errors';
import { isRecord } from '../objects';
import type { DiffTemplateResult, StackDiff } from '../types/diff';
import type { DiffTemplateOptions } from '../types/options';
import { checkBase } from './check-options';
import type { CommandCall } from './command';
import { RULES, withStack } from './evaluate-template';
import type { LocalTemplate, Prepared } from './request';
import { diffWithStats } from './results';
import { onlyResult, runEngine } from './run';
import { resourceLines, sourceAt } from './source-lines';
import { TemplateFiles } from './template-files';

/** `entry.ts` has the public function, and its description. */
export async function diffTemplate(options: DiffTemplateOptions, command?: CommandCall): Promise<DiffTemplateResult> {
  if (!isRecord(options)) throw new InvalidOptionsError('The options must be an object');
  const { base, basePath, ...others } = options as DiffTemplateOptions;
  checkBase('base', base, RULES.template, others);
  checkBase('basePath', basePath, RULES.templatePath, others);
  if (base !== undefined && basePath !== undefined)
    throw new InvalidOptionsError('Pass `base` or `basePath`, not both');

  return withStack(others, async (stack) => {
    const call = basePath === undefined ? withBase(stack, base) : await withBaseFile(stack, basePath, others.signal);
    const diff = onlyResult(await runEngine({ ...call, isDiff: true }, others, command, diffWithStats));
    await addSources(diff, stack.requests[0]?.template);
    return diff;
  });
}

function withBase(stack: Prepared, body: string | object | undefined): Prepared {
  return body === undefined ? stack : { ...stack, base: [{ template: { body } }] };
}

async function withBaseFile(stack: Prepared, path: string, signal?: AbortSignal): Promise<Prepared> {
  const files = new TemplateFiles(signal);
  const template = await files.read(path).catch((error: unknown) => {
    // An invalid template would be taken for the new one.
    if (!(error instanceof InvalidTemplateError)) throw error;
    throw new InvalidOptionsError(`The base ${path}: ${error.message}`, { cause: error });
  });
  return { ...stack, base: [{ template }], files: [...stack.files, ...files.paths] };
}

async function addSources(diff: StackDiff, template: LocalTemplate | undefined): Promise<void> {
  if (template?.path === undefined) return;
  const resources = Object.entries(diff.resources);
  const lines = resources.length > 0 ? await resourceLines(template.body as string) : new Map<string, number>();
  for (const [logicalId, resource] of resources) {
    const line = lines.get(logicalId);
    if (line !== undefined) resource.source = sourceAt(template.path, line);
  }
  for (const [logicalId, nested] of Object.entries(diff.nestedStacks)) {
    await addSources(nested, template.nested?.[logicalId]);
  }
}
