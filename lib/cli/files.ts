// The files that the command reads and writes.
import { chmod, readlink, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { MOST_FILE_BYTES, readStream } from '../read-bytes';
import { fileError, readTextFile, textOf } from '../text-file';

/** Stands for standard input where a file's path goes. */
export const STANDARD_INPUT = '-';

export function nameOf(path: string): string {
  return path === STANDARD_INPUT ? 'standard input' : path;
}

export function readText(path: string, mostBytes = MOST_FILE_BYTES): Promise<string> {
  if (path !== STANDARD_INPUT) return readTextFile(path, mostBytes);
  return textOf(nameOf(path), readStream(process.stdin, nameOf(path), mostBytes));
}

/** Where a path leads through its links, even if no file is there yet. */
async function destinationOf(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  }
  const link = await readlink(path).catch(() => undefined);
  if (link === undefined) return path;
  return destinationOf(resolve(await realpath(dirname(path)), link));
}

async function replaceAtomically(path: string, text: string, mode: number | undefined): Promise<void> {
  const temporary = `${path}.${crypto.randomUUID()}.tmp`;
  try {
    await writeFile(temporary, text, { mode, flush: true });
    // The umask may have taken bits from that mode.
    if (mode !== undefined) await chmod(temporary, mode);
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => {});
    throw error;
  }
}

/** A reader sees the old file or the new one, never a part. A link and the file's mode stay as they are. */
export async function replaceFile(path: string, text: string): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  try {
    if (existing && !existing.isFile()) {
      // A device or a pipe cannot be replaced.
      await writeFile(path, text);
    } else {
      await replaceAtomically(await destinationOf(path), text, existing?.mode);
    }
  } catch (error) {
    throw fileError('write', path, error);
  }
}
