// `--select`: one part of an evaluated template, and whether it is resolved.
import { isRecord } from '../objects';
import { splitPath } from '../path';
import { parseIntrinsic } from '../toolkit/intrinsic';
import type { StackEvaluation, UnresolvedExpression } from '../types/results';
import { UsageError } from './usage-error';

export interface Selection {
  value: unknown;
  isResolved: boolean;
  /** For a map, the members that are resolved. Each output is its `Value`. */
  variables?: [name: string, value: unknown][];
}

const isOpen = (value: unknown): boolean =>
  isRecord(value) &&
  (!!parseIntrinsic(value) || Object.keys(value).some((key) => /^Fn::(Transform|ForEach::)/.test(key)));

// By the value, and not by the reports: their paths are those of the template as it was given.
function holdsExpression(value: unknown): boolean {
  if (typeof value === 'string') return /\{\{\s*resolve:/.test(value) && value.includes('}}');
  return typeof value === 'object' && value !== null && (isOpen(value) || Object.values(value).some(holdsExpression));
}

function missing(key: string, where: string, keys: string[]): UsageError {
  const known = keys.length > 0 ? `; it has ${keys.slice(0, 12).join(', ')}${keys.length > 12 ? ', ...' : ''}` : '';
  return new UsageError(`--select: ${where} has no '${key}'${known}`);
}

/** The logical ids of the nested stacks that a path starts with, and the rest of it. */
export function splitStacks(path: string): [stacks: string[], path: string] {
  const prefix = /^([^./]+\/)*/.exec(path)?.[0] ?? '';
  return [prefix.split('/').slice(0, -1), path.slice(prefix.length)];
}

/** Whether a report may bear on the selected keys. Past a function or a list's item, the two paths part ways. */
function bearsOn(keys: string[], report: UnresolvedExpression): boolean {
  const reported = splitPath(report.path).slice(0, report.intrinsic === 'Condition' ? 2 : undefined);
  const differing = reported.find((key, depth) => depth < keys.length && key !== keys[depth]);
  return differing === undefined || /^(Fn::|Ref$|\d+$)/.test(differing);
}

export function select(root: StackEvaluation, fullPath: string): Selection & { reports: UnresolvedExpression[] } {
  const [stacks, path] = splitStacks(fullPath);
  const stack = stacks.reduce((parent, id) => {
    if (Object.hasOwn(parent.nestedStacks, id)) return parent.nestedStacks[id] as StackEvaluation;
    throw missing(id, 'the list of nested stacks', Object.keys(parent.nestedStacks));
  }, root);
  const keys = splitPath(path);
  return { ...selectIn(stack, keys), reports: stack.unresolved.filter((report) => bearsOn(keys, report)) };
}

function selectIn({ template, unresolved }: StackEvaluation, keys: string[]): Selection {
  // Whether such a resource or output exists is not known.
  const doubtful = unresolved.filter((it) => it.intrinsic === 'Condition').map((it) => splitPath(it.path));
  const isDoubtful = ([section, id]: string[]): boolean =>
    doubtful.some((it) => it[0] === section && (id ?? it[1]) === it[1]);

  let value: unknown = template;
  for (const [depth, key] of keys.entries()) {
    const members = typeof value === 'object' && value !== null ? Object.keys(value) : [];
    if (parseIntrinsic(value) || (isOpen(value) && !members.includes(key)))
      return { value: undefined, isResolved: false };
    if (!members.includes(key)) throw missing(key, keys.slice(0, depth).join('.') || 'the template', members);
    value = (value as Record<string, unknown>)[key];
  }
  const isResolved = !holdsExpression(value) && !isDoubtful(keys);
  if (!isRecord(value) || parseIntrinsic(value)) return { value, isResolved };

  const isOutputs = keys.length === 1 && keys[0] === 'Outputs';
  const members = Object.entries(value).map(([name, member]): [string, unknown] => [
    name,
    isOutputs && isRecord(member) ? member.Value : member,
  ]);
  const isKnown = ([name, member]: [string, unknown]): boolean =>
    !name.startsWith('Fn::') && !holdsExpression(member) && !isDoubtful([...keys, name]);
  return { value, isResolved, variables: members.filter(isKnown) };
}
