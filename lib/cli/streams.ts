// Standard output and standard error. A write is whole, or it throws.
import { fstatSync, writeFileSync } from 'node:fs';
import { fileError } from '../text-file';

const NAMES = { stdout: 'standard output', stderr: 'standard error' };

export async function write(which: keyof typeof NAMES, text: string): Promise<void> {
  const stream: NodeJS.WriteStream & { fd: number } = process[which];
  if (text === '') return;
  try {
    if (fstatSync(stream.fd).isFile()) {
      // Node's stream ignores a short write to a file. `writeFileSync` writes the rest, and so meets the error.
      writeFileSync(stream.fd, Buffer.from(text));
    } else {
      await new Promise<void>((resolve, reject) => stream.write(text, (error) => (error ? reject(error) : resolve())));
    }
  } catch (error) {
    // A reader that has seen enough, such as `head`, is no error.
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw fileError('write', NAMES[which], error);
  }
}

/** `write` gets its error through a callback. With no listener, the `error` event would also end the process. */
export function ignoreErrorEvents(): void {
  process.stdout.on('error', () => {});
  process.stderr.on('error', () => {});
}
