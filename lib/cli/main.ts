// The `cfn-evaluate` command. Data goes to standard output, and all else to standard error.
import type { Snapshot } from '../types/results';
import { explain } from './advice';
import { type Arguments, readArguments } from './arguments';
import { CDK_FLAG, runCdk } from './cdk';
import { bareOrFormatted, dataOf } from './data';
import { printDiff } from './diff';
import { messageLines, printEnvironment, variablesForCommand } from './environment';
import type * as Evaluation from './evaluate';
import { HELP } from './help';
import { writeSnapshot } from './record';
import { ignoreErrorEvents, printData, printMessages, printText } from './streams';
import { summaryLines, warningLines, warningsOf } from './summary';
import { isTerminal, paint, printable } from './terminal';
import { UsageError } from './usage-error';

const EXIT = { done: 0, error: 1, failedCheck: 2 };

/** The AWS SDK's notice about its own future releases is nothing that the command's user can act on. */
const SDK_NOTICE_OFF = 'AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED';
/** The variables that this process sets for itself, and that a command after `--` must not inherit. */
const OWN_VARIABLES = process.env[SDK_NOTICE_OFF] === undefined ? [SDK_NOTICE_OFF] : [];

/** It is loaded late, so that --help works with no binary, and a missing one gets one line like any error. */
function engine(): typeof Evaluation {
  return require('./evaluate');
}

async function record({ values: flags }: Arguments, snapshot: Snapshot | undefined): Promise<void> {
  if (flags.record !== undefined && snapshot) await writeSnapshot(flags.record, snapshot);
}

async function runDiff(args: Arguments): Promise<number> {
  const diffed = await engine().diff(args);
  await record(args, diffed.snapshot);
  if (diffed.review.refusal) throw new UsageError(diffed.review.refusal);
  await printDiff(diffed, args.values);
  return diffed.review.failure ? EXIT.failedCheck : EXIT.done;
}

async function runEvaluation(args: Arguments): Promise<number> {
  const flags = args.values;
  const evaluated = await engine().evaluate(args);
  const { review, missingContext } = evaluated;
  await record(args, evaluated.snapshot);
  if (review.refusal) throw new UsageError(review.refusal);
  if (review.listing && flags.format === undefined) await printText(review.listing.lines);
  else await printData(dataOf(evaluated, flags));

  const failsSelection = review.selection?.isResolved === false;
  const reportFails = flags.strict === true && review.hasFailingReport;
  const warningFails = flags.strict === true && (review.hasFailingWarning || missingContext.length > 0);
  const hasCauses = review.stacks.some((stack) => stack.causes.length > 0);
  const lines = warningLines(warningsOf(evaluated), missingContext);
  if (isTerminal || hasCauses) lines.push(...summaryLines(evaluated));
  const selected = [flags.resource, flags.select].filter((part) => part !== undefined).join(': ');
  if (failsSelection) lines.push('', paint('red', printable(`${selected} is not wholly resolved.`)));
  if (warningFails && !reportFails) lines.push(paint('red', 'With --strict, a warning above fails the command.'));
  await printMessages(lines);
  return failsSelection || reportFails || warningFails ? EXIT.failedCheck : EXIT.done;
}

async function runEnvironment(args: Arguments, target: string): Promise<number> {
  const evaluated = await engine().environment(args, target);
  await record(args, evaluated.snapshot);
  if (!args.command) return (await printEnvironment(evaluated, args.values)) ? EXIT.done : EXIT.failedCheck;

  const variables = await variablesForCommand(evaluated, args.values);
  if (!variables) return EXIT.failedCheck;
  const [program = '', ...rest] = args.command;
  const { status, failure } = engine().handOver({ program, args: rest, variables, unset: OWN_VARIABLES });
  if (failure) await printError(`Cannot run '${program}': ${failure}`);
  return status;
}

async function runGet(args: Arguments): Promise<number> {
  const evaluated = await engine().value(args);
  await record(args, evaluated.snapshot);
  const value = evaluated.stacks['']?.value;
  if (value !== undefined) await printData(bareOrFormatted(value, args.values));
  await printMessages(messageLines(evaluated, evaluated.review.missing, args.values));
  return value === undefined ? EXIT.failedCheck : EXIT.done;
}

function printError(message: string): Promise<void> {
  return printMessages([`${paint('red', 'cfn-evaluate:')} ${printable(message)}`]);
}

/** Gives the exit status. */
async function run(args: Arguments): Promise<number> {
  const flags = args.values;
  if (flags.help || flags.version) {
    await printData(flags.help ? HELP : `${require('../../package.json').version}\n`);
    return EXIT.done;
  }
  if (flags.env !== undefined) return runEnvironment(args, flags.env);
  if (flags.get !== undefined) return runGet(args);
  return flags.diff ? runDiff(args) : runEvaluation(args);
}

/** Ctrl-C has no handler, so it ends the process at once. */
export async function main(): Promise<void> {
  const words = process.argv.slice(2);
  let args: Arguments | undefined;
  try {
    if (words[0] === CDK_FLAG) return runCdk(words.slice(1));
    ignoreErrorEvents();
    process.env[SDK_NOTICE_OFF] ??= 'true';
    args = readArguments(words);
    process.exitCode = await run(args);
  } catch (error) {
    process.exitCode = EXIT.error;
    // If standard error is what failed, the status is all that can tell of it.
    await printError(explain(error, args)).catch(() => {});
  }
}
