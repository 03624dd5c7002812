// Standard output and standard error. A write is whole, or it throws.
import { fstatSync, writeFileSync } from 'node:fs';
import type { Line } from '../api/review';
import { fileError } from '../text-file';
import { escapeControls, renderLine } from './terminal';

type StandardStream = NodeJS.WriteStream & { fd: number };

async function write(stream: StandardStream, name: string, text: string): Promise<void> {
  if (text === '') return;
  try {
    if (fstatSync(stream.fd).isFile()) {
      // Node's own stream takes a short write to a file for a whole one. This call goes on, and meets the error.
      writeFileSync(stream.fd, Buffer.from(text));
    } else {
      await new Promise<void>((resolve, reject) => stream.write(text, (error) => (error ? reject(error) : resolve())));
    }
  } catch (error) {
    // A reader that has seen enough, such as `head`, is no error.
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw fileError('write', name, error);
  }
}

/** A pipe or a file gets the exact text. A terminal gets nothing that it would obey. */
export function printData(text: string): Promise<void> {
  return write(process.stdout, 'standard output', process.stdout.isTTY ? escapeControls(text) : text);
}

/** Text for a person, in colour on a terminal. */
export function printText(lines: Line[]): Promise<void> {
  return write(process.stdout, 'standard output', lines.map(renderLine).join(''));
}

export function printMessages(lines: string[]): Promise<void> {
  return write(process.stderr, 'standard error', lines.map((line) => `${line}\n`).join(''));
}

/** Each write is told of its own failure. With no listener, the event would also end the process. */
export function ignoreErrorEvents(): void {
  process.stdout.on('error', () => {});
  process.stderr.on('error', () => {});
}
