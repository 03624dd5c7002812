// How much was resolved, and what was not, by cause.
import { writtenPath } from '../app/construct-paths';
import { splitPath } from '../path';
import type { ReportCode, StackEvaluation, Stats, UnresolvedExpression } from '../types/results';
import { inFlags } from './advice';
import { paint, printable } from './terminal';

const MOST_REASONS = 5;
const MOST_PLACES = 3;

export type NamedStack = readonly [name: string, evaluation: StackEvaluation];

/** The stacks and all those nested in them, as `Parent/Child`. */
export function flatten(stacks: NamedStack[]): NamedStack[] {
  return stacks.flatMap(([name, stack]) => {
    const nested = Object.entries(stack.nestedStacks).map(([id, it]): NamedStack => [name ? `${name}/${id}` : id, it]);
    return [[name, stack] as const, ...flatten(nested)];
  });
}

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

function place([name, { template }]: NamedStack, { path, constructPath }: UnresolvedExpression): string {
  const [section, id = '', ...inner] = splitPath(path);
  const construct = constructPath ?? writtenPath(template, section, id);
  if (construct === undefined) return printable(name ? `${name}: ${path}` : path);
  return `${printable(construct)} ${paint('dim', printable(inner.join('.')))}`;
}

function atMost<T>(most: number, items: T[], indent: string, lines: (item: T) => string[]): string[] {
  const rest = items.length > most ? [paint('dim', `${indent}and ${items.length - most} more`)] : [];
  return [...items.slice(0, most).flatMap(lines), ...rest];
}

function causes(stacks: NamedStack[], only?: ReadonlySet<UnresolvedExpression>): string[] {
  const byCode = new Map<ReportCode, Map<string, string[]>>();
  for (const stack of stacks) {
    for (const report of stack[1].unresolved.filter((it) => only?.has(it) ?? true)) {
      const byReason = byCode.get(report.code) ?? new Map<string, string[]>();
      const places = byReason.get(report.reason) ?? [];
      places.push(place(stack, report));
      byCode.set(report.code, byReason.set(report.reason, places));
    }
  }
  return [...byCode].flatMap(([code, byReason]) => [
    '',
    paint('yellow', `${code} (${[...byReason.values()].flat().length})`),
    ...atMost(MOST_REASONS, [...byReason], '  ', ([reason, places]) => [
      `  ${printable(inFlags(reason))}`,
      ...atMost(MOST_PLACES, places, '    ', (it) => [`    ${it}`]),
    ]),
  ]);
}

export function warningLines(stacks: NamedStack[]): string[] {
  const line = (name: string, warning: string): string => printable(`${name && `${name}: `}${inFlags(warning)}`);
  return stacks.flatMap(([name, { warnings }]) =>
    warnings.map((it) => `${paint('yellow', 'Warning:')} ${line(name, it)}`),
  );
}

/** With `only`, the causes are those of these reports alone. */
export function summaryLines(stacks: NamedStack[], { calls, timeMs }: Stats, only?: UnresolvedExpression[]): string[] {
  const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);
  const resolved = sum(stacks.map(([, it]) => it.stats.resolved));
  const unresolved = sum(stacks.map(([, it]) => it.unresolved.length));
  const left = unresolved === 0 ? paint('green', 'none unresolved') : paint('yellow', `${unresolved} unresolved`);
  const elsewhere = unresolved > 0 && only?.length === 0 ? ' outside the selection' : '';
  const cost = `${counted(stacks.length, 'stack')}, ${counted(sum(Object.values(calls)), 'AWS call')}, ${Math.round(timeMs)} ms`;
  return [
    `${paint('bold', `${counted(resolved, 'expression')} resolved`)}, ${left}${elsewhere} ${paint('dim', `(${cost})`)}`,
    ...causes(stacks, only && new Set(only)),
  ];
}
