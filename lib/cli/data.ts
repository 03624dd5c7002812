// The text that goes to standard output.
import { mapValues } from '../objects';
import type { Flags } from './arguments';
import type { Evaluated, Reviewed } from './evaluate';
import { asEnv, asJson, asYaml } from './formats';

interface Stack {
  nestedStacks: Record<string, Stack>;
  stats: object;
}

/** Without `stats`, the same deployment always prints the same text. */
function withoutStats({ stats: _, ...stack }: Stack): object {
  return { ...stack, nestedStacks: mapValues(stack.nestedStacks, withoutStats) };
}

/** What the library gives for the same call. */
function wholeResult({ stacks, missingContext, stats }: Reviewed<Stack, unknown>, flags: Flags): unknown {
  const shown = flags.stats ? stacks : mapValues(stacks, withoutStats);
  if (flags.app === undefined) return shown[''];
  return flags.stats ? { stacks: shown, missingContext, stats } : { stacks: shown, missingContext };
}

function formatted(value: unknown, flags: Flags): string {
  return flags.format === 'yaml' ? asYaml(value) : asJson(value);
}

export function bareOrFormatted(value: unknown, flags: Flags): string {
  return typeof value === 'string' ? `${value}\n` : formatted(value, flags);
}

export function wholeData(result: Reviewed<Stack, unknown>, flags: Flags): string {
  return formatted(wholeResult(result, flags), flags);
}

export function dataOf(evaluated: Evaluated, flags: Flags): string {
  const { selection, listing } = evaluated.review;
  if (listing) return formatted(listing.data, flags);
  if (!selection) return wholeData(evaluated, flags);

  const { value } = selection;
  if (value === undefined) return '';
  if (flags.format === 'env') return asEnv(value as object);
  return bareOrFormatted(value, flags);
}
