// What is particular to a terminal: colour, a line of progress, and the characters that it must not get.
import type { Line } from '../api/review';
import type { Progress } from '../types/options';

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };
const USUAL_COLUMNS = 80;
export const CLEAR_LINE = '\r\x1b[K';

/** The characters that move the cursor, start a command, or change the order in which text is shown. */
const CONTROLS = /[\p{Cc}\p{Bidi_Control}\u2028\u2029\u206a-\u206f]/gu;

/** Whether standard error is a terminal that takes colour and progress. */
export const isTerminal: boolean = process.stderr.isTTY === true && process.env.TERM !== 'dumb';

function paintFor(stream: NodeJS.WriteStream, style: keyof typeof STYLES, text: string): string {
  if (stream.isTTY !== true || process.env.TERM === 'dumb' || process.env.NO_COLOR) return text;
  return `\x1b[${STYLES[style]}m${text}\x1b[0m`;
}

/** Styles text for standard error. */
export function paint(style: keyof typeof STYLES, text: string): string {
  return paintFor(process.stderr, style, text);
}

/** One line for standard output. Whatever a terminal would obey in its text is shown as an escape. */
export function renderLine(line: Line): string {
  const spans = line.map(([style, text]) => {
    const harmless = text.replace(CONTROLS, unicodeEscape);
    return style === 'plain' ? harmless : paintFor(process.stdout, style, harmless);
  });
  return `${spans.join('').trimEnd()}\n`;
}

/** Text from a template or from AWS, on one line, with nothing that a terminal would obey. */
export function printable(text: string): string {
  const lines = text.split('\n').map((line) => line.trim());
  const oneLine = lines.filter((line) => line !== '').join(' ');
  return oneLine.replace(CONTROLS, '\ufffd');
}

/** The escape that JSON and YAML have for a character, such as `\u009b`. */
export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Data as a terminal may show it. JSON and YAML still mean the same, and line ends and tabs stay. */
export function escapeControls(text: string): string {
  return text.replace(CONTROLS, (control) => (control === '\n' || control === '\t' ? control : unicodeEscape(control)));
}

function showProgress({ api, stackName, started, finished }: Progress): void {
  const line = `Reading AWS: ${finished} of ${started} calls (${api} for ${printable(stackName)})`;
  const width = (process.stderr.columns || USUAL_COLUMNS) - 1;
  process.stderr.write(CLEAR_LINE + paint('dim', line.slice(0, width)));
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
