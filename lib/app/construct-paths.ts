// Names the construct behind each report.
import { splitPath } from '../path';
import type { EvaluatedTemplate, StackEvaluation } from '../types/results';

/** The assembly's `aws:cdk:logicalId` entries of one stack. Those of its nested stacks are among them. */
export type LogicalIdEntries = readonly { path: string; data?: unknown }[];

const NESTED_STACK_RESOURCE = /\.NestedStack\/[^/]+\.NestedStackResource$/;

/** The path that CDK writes into a resource's own metadata. */
export function writtenPath(template: EvaluatedTemplate, section: string | undefined, id: string): string | undefined {
  const written = section === 'Resources' && template.Resources?.[id]?.Metadata?.['aws:cdk:path'];
  return typeof written === 'string' ? written : undefined;
}

/** Sets `constructPath` on each report that has one, in nested stacks too. */
export function addConstructPaths(evaluation: StackEvaluation, entries: LogicalIdEntries = []): void {
  const all = entries.map(({ path, data }) => ({ path: path.replace(/^\//, ''), logicalId: data }));
  // A nested stack may use the same logical ids as its parent, so each gets only the entries below its own path.
  const prefixOf = (path: string): string => `${path.replace(NESTED_STACK_RESOURCE, '')}/`;
  const prefixes = all.filter(({ path }) => NESTED_STACK_RESOURCE.test(path)).map(({ path }) => prefixOf(path));
  const own = all.filter(({ path }) => !prefixes.some((prefix) => path.startsWith(prefix)));
  const paths = new Map(own.map(({ path, logicalId }) => [logicalId, path]));

  const pathOf = (section: string | undefined, id: string): string | undefined =>
    writtenPath(evaluation.template, section, id) ?? paths.get(id);
  for (const report of evaluation.unresolved) {
    const [section, id = ''] = splitPath(report.path);
    const constructPath = pathOf(section, id);
    if (constructPath) report.constructPath = constructPath;
  }
  for (const [id, nested] of Object.entries(evaluation.nestedStacks)) {
    const prefix = prefixOf(pathOf('Resources', id) ?? '');
    addConstructPaths(
      nested,
      entries.filter(({ path }) => path.startsWith(`/${prefix}`)),
    );
  }
}
