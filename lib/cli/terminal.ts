// What is particular to a terminal: whether it takes colour, a line of progress, and the characters that it must not get.
import { WriteStream } from 'node:tty';
import type { Progress } from '../types/options';
import type { Streams } from '../types/wire';

const USUAL_COLUMNS = 80;
export const CLEAR_LINE = '\r\x1b[K';

/** The characters that move the cursor, start a command, or change the order in which text is shown. */
const CONTROLS = /[\p{Cc}\p{Bidi_Control}\u2028\u2029\u206a-\u206f]/gu;

/** Whether standard error is a terminal that takes a line of progress. */
export const isTerminal: boolean = process.stderr.isTTY === true && process.env.TERM !== 'dumb';

/** The rule of Node's own `console`, which heeds `FORCE_COLOR`, `NO_COLOR`, `NODE_DISABLE_COLORS`, `TERM` and `CI`. */
function hasColour(stream: NodeJS.WriteStream): boolean {
  return (stream.isTTY === true || process.env.FORCE_COLOR !== undefined) && WriteStream.prototype.hasColors();
}

export function describeStreams(): Streams {
  return {
    stdout: { isTerminal: process.stdout.isTTY === true, hasColour: hasColour(process.stdout) },
    stderr: { isTerminal, hasColour: hasColour(process.stderr) },
  };
}

export function printable(text: string): string {
  return text.replace(CONTROLS, '\ufffd');
}

/** The escape that JSON and YAML have for a character, such as `\u009b`. */
export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** JSON or YAML as a terminal may show it. The data still means the same. */
export function escapeControls(text: string): string {
  return text.replace(CONTROLS, (control) => (control === '\n' ? control : unicodeEscape(control)));
}

function showProgress({ api, stackName, started, finished }: Progress): void {
  const line = `Reading AWS: ${finished} of ${started} calls (${api} for ${printable(stackName)})`;
  const shown = line.slice(0, (process.stderr.columns || USUAL_COLUMNS) - 1);
  process.stderr.write(CLEAR_LINE + (hasColour(process.stderr) ? `\x1b[2m${shown}\x1b[0m` : shown));
}

/** Runs `work`, showing its calls to AWS on one line that is gone at the end. */
export async function withProgress<T>(work: (onProgress?: (progress: Progress) => void) => Promise<T>): Promise<T> {
  if (!isTerminal) return work();
  try {
    return await work(showProgress);
  } finally {
    process.stderr.write(CLEAR_LINE);
  }
}
