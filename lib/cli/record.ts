// `--record`: it replaces no file that the command uses, and writes only what `--snapshot` can open.
import { type BigIntStats, fstatSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { MIB } from '../read-bytes';
import type { Snapshot } from '../types/results';
import { nameOf, replaceFile, STANDARD_INPUT } from './files';
import { asJson } from './formats';

/** The engine's limit on a snapshot's text. */
const MOST_SNAPSHOT_BYTES = 16 * MIB;

const DESCRIPTORS = { input: 0, output: 1, error: 2 };

/** Names the regular file behind a path or a descriptor, by whatever link it is reached. */
function identityOf(file: string | number): string | undefined {
  let stats: BigIntStats;
  try {
    stats = typeof file === 'number' ? fstatSync(file, { bigint: true }) : statSync(file, { bigint: true });
  } catch {
    // The later read or write of the file reports the error.
    return undefined;
  }
  return stats.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
}

function awsConfigurationFiles(): string[] {
  return [
    process.env.AWS_CONFIG_FILE || join(homedir(), '.aws', 'config'),
    process.env.AWS_SHARED_CREDENTIALS_FILE || join(homedir(), '.aws', 'credentials'),
  ];
}

/** Throws if writing `target` would destroy one of `inputs`, the AWS configuration, or what the command prints. */
export function checkRecordTarget(target: string, inputs: string[]): void {
  const identity = identityOf(target);
  if (identity === undefined) return;
  const refusal = (victim: string): Error => new Error(`--record would overwrite ${victim}; name another file`);

  for (const input of [...inputs, ...awsConfigurationFiles()]) {
    const file = input === STANDARD_INPUT ? DESCRIPTORS.input : input;
    if (identityOf(file) === identity) throw refusal(`${nameOf(input)}, which the command reads`);
  }
  if (identityOf(DESCRIPTORS.output) === identity) throw refusal('the file that standard output goes to');
  if (identityOf(DESCRIPTORS.error) === identity) throw refusal('the file that standard error goes to');
}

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
