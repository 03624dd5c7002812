// `--record` and `--write` replace no file that the command uses.
import { type BigIntStats, fstatSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Plan } from '../types/wire';
import { nameOf, STANDARD_INPUT } from './files';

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
function checkTarget(flag: string, target: string, inputs: string[]): void {
  const identity = identityOf(target);
  if (identity === undefined) return;
  const refusal = (victim: string): Error => new Error(`${flag} would overwrite ${victim}; name another file`);

  for (const input of [...inputs, ...awsConfigurationFiles()]) {
    const file = input === STANDARD_INPUT ? DESCRIPTORS.input : input;
    if (identityOf(file) === identity) throw refusal(`${nameOf(input)}, which the command reads`);
  }
  if (identityOf(DESCRIPTORS.output) === identity) throw refusal('the file that standard output goes to');
  if (identityOf(DESCRIPTORS.error) === identity) throw refusal('the file that standard error goes to');
}

/** Throws if a file that the plan writes is one of `inputs`, or is written twice. */
export function checkTargets({ record, written }: Plan, inputs: string[]): void {
  const targets = [
    ...written.map((path) => ['--write', path] as const),
    ...(record === null ? [] : [['--record', record] as const]),
  ];
  const seen = new Set<string>();
  for (const [flag, path] of targets) {
    checkTarget(flag, path, inputs);
    const identity = identityOf(path) ?? resolve(path);
    if (seen.has(identity)) throw new Error(`${path} would be written twice; name another file`);
    seen.add(identity);
  }
}
