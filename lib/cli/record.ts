// `--record` writes only what `--snapshot` can open.
import { MIB } from '../read-bytes';
import type { Snapshot } from '../types/results';
import { replaceFile } from './files';
import { asJson } from './formats';

/** The engine's limit on a snapshot's text. */
const MOST_SNAPSHOT_BYTES = 16 * MIB;

function fits(text: string): boolean {
  return Buffer.byteLength(text) <= MOST_SNAPSHOT_BYTES;
}

/** The file is indented, so that a diff of it can be read, unless that would make it too large to open. */
export async function writeSnapshot(path: string, snapshot: Snapshot): Promise<void> {
  const compact = `${JSON.stringify(snapshot)}\n`;
  if (!fits(compact)) {
    const problem = `the snapshot is larger than the ${MOST_SNAPSHOT_BYTES / MIB} MiB that --snapshot opens`;
    throw new Error(`Cannot write ${path}: ${problem}; record fewer stacks at once`);
  }
  await replaceFile(path, indentedIfItFits(snapshot) ?? compact);
}

function indentedIfItFits(snapshot: Snapshot): string | undefined {
  try {
    const indented = asJson(snapshot);
    return fits(indented) ? indented : undefined;
  } catch {
    // Deep nesting can indent it past the longest string that there is.
    return undefined;
  }
}
