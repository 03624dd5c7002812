// `--env`: prints an environment, or prepares a command to run with it.
import type { HandedCommand } from '../api/hand-over';
import type { EnvironmentReview, MissingVariable } from '../api/review';
import type { EvaluateEnvironmentResult } from '../types/environment';
import type { Flags } from './arguments';
import { asDotenv } from './dotenv';
import type { EvaluatedEnvironment, Reviewed } from './evaluate';
import { asEnv, asJson, asYaml } from './formats';
import { printData, printMessages } from './streams';
import { costOf, warningLines } from './summary';
import { paint, printable } from './terminal';
import { UsageError } from './usage-error';

function resultOf({ stacks }: EvaluatedEnvironment): EvaluateEnvironmentResult {
  return stacks[''] as EvaluateEnvironmentResult;
}

function formatted(variables: Record<string, string>, format = 'env'): string {
  if (format === 'json') return asJson(variables);
  if (format === 'yaml') return asYaml(variables);
  return format === 'dotenv' ? asDotenv(variables) : asEnv(variables);
}

export function messageLines(
  evaluated: Reviewed<unknown, EnvironmentReview>,
  missing: MissingVariable[],
  flags: Flags,
): string[] {
  const lines = warningLines(evaluated.review.warnings, evaluated.missingContext);
  for (const { name, path, code, reason } of missing) {
    lines.push(`${paint('yellow', `${printable(name ?? path)} (${code}):`)} ${printable(reason)}`);
  }
  if (flags.stats) lines.push(paint('dim', costOf(1, evaluated.stats)));
  return lines;
}

/** Gives whether the environment is whole. */
export async function printEnvironment(evaluated: EvaluatedEnvironment, flags: Flags): Promise<boolean> {
  const { target, variables } = resultOf(evaluated);
  const { missing } = evaluated.review;
  await printData(formatted(variables, flags.format));
  const lines = messageLines(evaluated, missing, flags);
  if (missing.length > 0) lines.push(paint('red', printable(`The environment of ${target} is not wholly resolved.`)));
  await printMessages(lines);
  return missing.length === 0;
}

function checkVariable([name, value]: [string, string]): void {
  if (!/^[^=\0]+$/.test(name)) throw new UsageError(`'${name}' is not a name that a process's variable can have`);
  if (value.includes('\0')) throw new UsageError(`'${name}' holds a NUL character, which a process's variable cannot`);
}

/** Tells of what is missing. It gives the variables to set, unless one is missing that the caller has not set either. */
export async function variablesForCommand(
  evaluated: EvaluatedEnvironment,
  flags: Flags,
): Promise<HandedCommand['variables'] | undefined> {
  const { target, variables } = resultOf(evaluated);
  const entries = Object.entries(variables);
  entries.forEach(checkVariable);

  const isInherited = ({ name }: MissingVariable): boolean => name !== null && Object.hasOwn(process.env, name);
  const inherited = new Set(evaluated.review.missing.filter(isInherited).map(({ name }) => name));
  const missing = evaluated.review.missing.filter((variable) => !isInherited(variable));
  const notes = [...inherited].map((name) => `Variable '${name}' has no value, so your own is used.`);
  const lines = [...warningLines(notes, []), ...messageLines(evaluated, missing, flags)];
  if (missing.length > 0) {
    const remedy = missing.every(({ name }) => name !== null) ? '; set what is missing in your own environment' : '';
    lines.push(paint('red', printable(`Nothing is run, since the environment of ${target} is not whole${remedy}.`)));
  }
  await printMessages(lines);
  if (missing.length > 0) return undefined;

  // With other credentials, the command would use these names in another account.
  return flags.profile === undefined ? entries : [['AWS_PROFILE', flags.profile], ...entries];
}
