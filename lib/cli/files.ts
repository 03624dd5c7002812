import { randomUUID } from 'node:crypto';
import { chmod, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { UsageError } from './usage-error';

const PROBLEMS: Record<string, string> = {
  ENOENT: 'there is no such file or folder; check the path',
  EISDIR: 'it is a folder; name a file',
  EACCES: 'permission is denied',
};

export const nameOf = (path: string): string => (path === '-' ? 'standard input' : path);

function failure(verb: string, path: string, error: unknown): UsageError {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return new UsageError(`Cannot ${verb} ${nameOf(path)}: ${PROBLEMS[code] ?? message}`);
}

/** UTF-8, or the UTF-16 that PowerShell's `>` writes. `-` is standard input. */
export async function readText(path: string): Promise<string> {
  const bytes = await (path === '-' ? buffer(process.stdin) : readFile(path)).catch((error) => {
    throw failure('read', path, error);
  });
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.subarray(0, 2).toString('hex')] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const line = new TextDecoder(encoding).decode(bytes).split('\ufffd')[0]?.split('\n').length;
    throw new UsageError(
      `Cannot read ${nameOf(path)}: line ${line} is not valid ${encoding.toUpperCase()}; save it as UTF-8`,
    );
  }
}

/** A reader sees the old file or the new one, never a part. A link and the file's mode stay as they are. */
export async function replaceFile(path: string, text: string): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const existing = await stat(target).catch(() => undefined);
  const temporary = `${target}.${randomUUID()}.tmp`;
  try {
    // A device or a pipe cannot be replaced.
    if (existing && !existing.isFile()) return await writeFile(path, text);
    await writeFile(temporary, text, { mode: existing?.mode, flush: true });
    // The umask may have taken bits from that mode.
    if (existing) await chmod(temporary, existing.mode);
    await rename(temporary, target);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => {});
    throw failure('write', path, error);
  }
}
