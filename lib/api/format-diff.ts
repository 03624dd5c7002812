import { decode } from '../binding/decode';
import { encode, invalidOptions } from '../binding/encode';
import { native } from '../binding/native';
import { isRecord, isText } from '../objects';
import type { DiffAppResult, FormatDiffOptions, StackDiff } from '../types/diff';
import { checkAgainst, FLAG, type Rule } from './check-options';

const RULES: Record<keyof FormatDiffOptions, Rule> = {
  format: { expected: "'text' or 'markdown'", holds: (format) => format === 'text' || format === 'markdown' },
  maxBytes: { expected: 'a whole number', holds: (bytes) => Number.isSafeInteger(bytes) && Number(bytes) >= 0 },
  sourceUrl: { expected: 'a URL, as a string', holds: isText },
  verbose: FLAG,
};

/** `entry.ts` has the public function, and its description. */
export function formatDiff(result: StackDiff | DiffAppResult, options: FormatDiffOptions): string {
  checkAgainst(options, RULES);
  const stacks = isRecord(result) && 'stacks' in result ? result.stacks : { '': { ...result, snapshot: undefined } };
  const isMarkdown = options.format === 'markdown';
  return decode(native.formatDiff(encode(stacks, invalidOptions), isMarkdown, encode(options, invalidOptions)));
}
