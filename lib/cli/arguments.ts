// The command line: its flags, and the mistakes that can be seen in it alone.
import { parseArgs } from 'node:util';
import { CDK_FLAG } from './cdk';
import { hasDetachedValue, possibleSlips, withoutSlips } from './slips';
import { UsageError } from './usage-error';

/** In place of a file's path. */
export const STANDARD_INPUT = '-';

const FORMATS = ['json', 'yaml', 'env', 'dotenv'];
/** Whoever repeats one of these expects both to count. Of any other flag with one value, the last wins. */
const GIVEN_ONCE = ['fail-on', 'resource', 'explain', 'uses', 'get', 'env', 'container'];
const STACK_NAME_OR_ARN = /^(arn:[\w.:/-]+|[\w-]+)$/;

const OPTIONS = {
  template: { type: 'string' },
  app: { type: 'string' },
  parameter: { type: 'string', multiple: true },
  'parameters-file': { type: 'string', multiple: true },
  attribute: { type: 'string', multiple: true },
  'physical-id': { type: 'string', multiple: true },
  export: { type: 'string', multiple: true },
  ssm: { type: 'string', multiple: true },
  predict: { type: 'boolean' },
  'no-previous-parameters': { type: 'boolean' },
  diff: { type: 'boolean' },
  'fail-on': { type: 'string' },
  accept: { type: 'string', multiple: true },
  exclusively: { type: 'boolean' },
  'reveal-secrets': { type: 'boolean' },
  'resolve-references': { type: 'boolean' },
  nested: { type: 'boolean' },
  select: { type: 'string' },
  resource: { type: 'string' },
  explain: { type: 'string' },
  uses: { type: 'string' },
  get: { type: 'string' },
  env: { type: 'string' },
  container: { type: 'string' },
  format: { type: 'string' },
  stats: { type: 'boolean' },
  strict: { type: 'boolean' },
  allow: { type: 'string', multiple: true },
  offline: { type: 'boolean' },
  region: { type: 'string' },
  profile: { type: 'string' },
  record: { type: 'string' },
  snapshot: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean' },
} as const;

export type Arguments = ReturnType<typeof parseArgs<{ options: typeof OPTIONS; allowPositionals: true }>> & {
  /** With `--env`, what follows `--`. */
  command?: string[];
  /** The words that no error may quote. */
  slips: string[];
};
export type Flags = Arguments['values'];

function mistake(problem: string): UsageError {
  return new UsageError(`${problem}; see --help`);
}

function checkNoneRepeated(names: string[]): void {
  const repeated = GIVEN_ONCE.find((name) => names.indexOf(name) !== names.lastIndexOf(name));
  if (repeated) throw mistake(`Give --${repeated} only once`);
}

function parse(args: string[]): Arguments {
  try {
    const { values, positionals, tokens } = parseArgs({ args, options: OPTIONS, allowPositionals: true, tokens: true });
    checkNoneRepeated(tokens.flatMap((token) => (token.kind === 'option' ? [token.name] : [])));
    if (hasDetachedValue(tokens)) {
      throw mistake('A word follows --parameter KEY=; take out the space before a value, or give the stack first');
    }
    const terminator = tokens.find(({ kind }) => kind === 'option-terminator');
    const slips = possibleSlips(tokens);
    if (!terminator) return { values, positionals, slips };
    const command = args.slice(terminator.index + 1);
    if (values.env === undefined) {
      // Stacks may follow `--` too, but only an app has several.
      if (values.app === undefined && positionals.length > 1) throw mistake('A command after -- needs --env');
      return { values, positionals, slips };
    }
    return { values, positionals: positionals.slice(0, positionals.length - command.length), command, slips };
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const [firstSentence = ''] = (error as Error).message.split(/\.\s/);
    if (firstSentence.includes(`'${CDK_FLAG}'`))
      throw mistake(`Give ${CDK_FLAG} first, and then the CDK's own arguments`);
    throw mistake(firstSentence);
  }
}

/** The files that the flags name for reading. */
export function inputFiles(flags: Flags): string[] {
  const files = [flags.template, flags.snapshot, ...(flags['parameters-file'] ?? [])];
  return files.filter((file) => file !== undefined);
}

function checkSubject({ values: flags, positionals, slips }: Arguments): void {
  if (flags.app !== undefined) {
    if (flags.template !== undefined) throw mistake('Give --app or --template, not both');
    return;
  }
  if (positionals.length > 1) throw mistake('Give one stack, or use --app');
  const [stack] = positionals;
  if (stack === undefined) {
    if (flags.template === undefined && flags.snapshot === undefined)
      throw mistake('Give a stack, --template or --app');
  } else if (!STACK_NAME_OR_ARN.test(stack)) {
    // The commonest slip is a file where the stack's name goes.
    const problem = `'${stack}' is not a stack's name; give a file with --template, or a cloud assembly with --app`;
    throw mistake(withoutSlips(problem, slips));
  }
}

function isAttributePair(pair: string): boolean {
  const end = pair.indexOf('=');
  return end > 0 && pair.slice(1, end - 1).includes('.');
}

/** A flag that would have no effect is refused, since a check in CI would then pass unseen. */
function checkCombinations(flags: Flags): void {
  if (flags.diff) {
    if (flags.select !== undefined) throw mistake('Give --diff or --select, not both');
    if (flags.resource !== undefined) throw mistake('Give --diff or --resource, not both');
    if (flags.format === 'env') throw mistake('With --diff, --format must be json or yaml');
    if (flags.strict) throw mistake('--strict is for an evaluation; with --diff, use --fail-on');
  } else {
    const idle = (['fail-on', 'accept', 'exclusively'] as const).find((name) => flags[name] !== undefined);
    if (idle) throw mistake(`--${idle} needs --diff`);
  }
  if (flags.exclusively && flags.app === undefined) throw mistake('--exclusively needs --app');
  if (flags['no-previous-parameters'] && !flags.predict && !flags.diff) {
    throw mistake('--no-previous-parameters needs --predict or --diff');
  }
  if (flags.allow && !flags.strict) throw mistake('--allow needs --strict');
  if (flags.offline && flags.snapshot !== undefined) throw mistake('Give --offline or --snapshot, not both');
  if (flags.offline && flags.record !== undefined)
    throw mistake('With --offline, there is nothing for --record to save');
}

/** `--explain` and `--uses` each print an answer of their own. */
function checkListing(flags: Flags, name: 'explain' | 'uses'): void {
  if (flags[name] === undefined) return;
  const rivals: (keyof Flags)[] = name === 'uses' ? ['diff', 'select', 'explain', 'resource'] : ['diff', 'select'];
  const rival = rivals.find((other) => flags[other] !== undefined);
  if (rival) throw mistake(`Give --${name} or --${rival}, not both`);
  if (![undefined, 'json', 'yaml'].includes(flags.format)) {
    throw mistake(`With --${name}, --format must be json or yaml`);
  }
}

function checkGet(flags: Flags): void {
  if (flags.get === undefined) return;
  const rivals = ['diff', 'select', 'resource', 'explain', 'uses', 'env'] as const;
  const rival = rivals.find((other) => flags[other] !== undefined);
  if (rival) throw mistake(`Give --get or --${rival}, not both`);
  if (flags.strict) throw mistake('--get takes no --strict, since it always fails if there is no value');
  if (flags.format === 'env') throw mistake('With --get, --format must be json or yaml');
}

function checkEnvironment({ values: flags, command }: Arguments): void {
  if (flags.env === undefined) {
    if (flags.container !== undefined) throw mistake('--container needs --env');
    if (flags.format === 'dotenv') throw mistake('--format dotenv needs --env');
    return;
  }
  for (const other of ['diff', 'select', 'resource', 'explain', 'uses'] as const) {
    if (flags[other] !== undefined) throw mistake(`Give --env or --${other}, not both`);
  }
  if (flags.strict) throw mistake('--env takes no --strict, since it always fails if a variable has no value');
  if (command && !command[0]) throw mistake('Give a command after --');
  if (command && flags.format !== undefined) throw mistake('Give --format or a command after --, not both');
}

/** The names that `--fail-on` lists. */
export function failOnNames(flags: Flags): string[] {
  return flags['fail-on']?.split(',').map((name) => name.trim()) ?? [];
}

function checkGate({ values: flags, positionals }: Arguments): void {
  const names = failOnNames(flags);
  if (!names.every((name) => ['any', 'destructive'].includes(name))) {
    throw mistake('--fail-on must be any or destructive, or a list of them with commas');
  }
  const namesStack = flags.app !== undefined || flags.snapshot !== undefined || positionals.length > 0;
  if (names.includes('destructive') && (flags.offline || !namesStack)) {
    const remedy = flags.offline ? 'leave out --offline' : "give the stack's name";
    throw mistake(`--fail-on destructive needs a deployed stack to compare with, or it could never fail; ${remedy}`);
  }
}

function checkFlags(flags: Flags): void {
  for (const [name, value] of Object.entries(flags)) {
    // An empty value is often a shell variable that is not set.
    if ([value].flat().includes('')) throw mistake(`--${name} is empty`);
  }
  if (flags.format !== undefined && !FORMATS.includes(flags.format))
    throw mistake('--format must be json, yaml or env, or with --env dotenv');
  checkListing(flags, 'explain');
  checkListing(flags, 'uses');
  checkCombinations(flags);
  if (flags.format === 'env' && flags.select === undefined && flags.env === undefined) {
    throw mistake('--format env needs --select, such as --select Outputs');
  }
  if (flags.attribute && !flags.attribute.every(isAttributePair)) throw mistake('--attribute takes ID.NAME=VALUE');
  if (inputFiles(flags).filter((file) => file === STANDARD_INPUT).length > 1) {
    throw mistake('Only one file can be standard input');
  }
  if (flags.record === '-') throw mistake('--record needs a file, since the result goes to standard output');
}

export function readArguments(args: string[]): Arguments {
  const parsed = parse(args);
  if (!parsed.values.help && !parsed.values.version) {
    checkSubject(parsed);
    checkGet(parsed.values);
    checkEnvironment(parsed);
    checkFlags(parsed.values);
    checkGate(parsed);
  }
  return parsed;
}

/** Splits `KEY=VALUE` pairs. An error does not quote the pair, which may be a bare secret. */
export function splitPairs(source: string, pairs: readonly string[] = []): [key: string, value: string][] {
  return pairs.map((pair) => {
    const keyLength = pair.indexOf('=');
    // Base64 may end in `==`, so a bare secret would pass for a key whose value is `=`.
    if (keyLength < 1 || pair.slice(keyLength) === '==') throw new UsageError(`${source} takes KEY=VALUE`);
    return [pair.slice(0, keyLength), pair.slice(keyLength + 1)];
  });
}
