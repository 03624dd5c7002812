// Standard error: colour, and a line of progress.
import type { Progress } from '../types/options';

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };
const CLEAR_LINE = '\r\x1b[K';

export const isTerminal: boolean = process.stderr.isTTY === true && process.env.TERM !== 'dumb';

export function paint(style: keyof typeof STYLES, text: string): string {
  return isTerminal && !process.env.NO_COLOR ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
}

/** Text from a template or from AWS, on one line, with nothing that a terminal would obey. */
export function printable(text: string): string {
  return text.replace(/\s*\n\s*/g, ' ').replace(/\p{Cc}/gu, '\ufffd');
}

/** Runs `work`, showing its calls to AWS on one line that is gone at the end. */
export async function withProgress<T>(work: (onProgress?: (progress: Progress) => void) => Promise<T>): Promise<T> {
  if (!isTerminal) return work();
  try {
    return await work(({ api, started, finished }) => {
      const line = `Reading AWS: ${finished} of ${started} calls (${api})`;
      process.stderr.write(CLEAR_LINE + paint('dim', line.slice(0, (process.stderr.columns || 80) - 1)));
    });
  } finally {
    process.stderr.write(CLEAR_LINE);
  }
}
