// Prints a diff. The engine has worded it, and has decided whether it fails the command.
import type { Line } from '../api/review';
import type { StackDiff } from '../types/diff';
import type { Flags } from './arguments';
import { wholeData } from './data';
import type { Diffed } from './evaluate';
import { printData, printMessages, printText } from './streams';
import { costOf, warningLines } from './summary';
import { paint } from './terminal';

function countStacks(stacks: Record<string, StackDiff>): number {
  return Object.values(stacks).reduce((count, stack) => count + 1 + countStacks(stack.nestedStacks), 0);
}

/** A pipe gets the cost only with `--stats`, so that the same deployment always prints the same text. */
function linesOf({ review, stacks, stats }: Diffed, flags: Flags): Line[] {
  if (!process.stdout.isTTY && !flags.stats) return review.lines;
  const sum = review.lines.at(-1) ?? [];
  return [...review.lines.slice(0, -1), [...sum, ['dim', ` ${costOf(countStacks(stacks), stats)}`]]];
}

export async function printDiff(diffed: Diffed, flags: Flags): Promise<void> {
  const { warnings, failure } = diffed.review;
  if (flags.format === undefined) {
    await printText(linesOf(diffed, flags));
  } else {
    await printMessages(warningLines(warnings, []));
    await printData(wholeData(diffed, flags));
  }
  if (failure) await printMessages([paint('red', failure)]);
}
