// The `cfn-evaluate` command's process. `src/command` decides what the words mean and what is printed.
import type * as Rust from '../api/command';
import type { Output } from '../types/wire';
import type * as Call from './call';
import { CDK_FLAG, isProject, runCdk } from './cdk';
import { encodeData } from './formats';
import { ignoreErrorEvents, write } from './streams';
import { describeStreams, printable } from './terminal';

/** The AWS SDK's notice about its own future releases is nothing that the command's user can act on. */
const SDK_NOTICE_OFF = 'AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED';
/** The variables that this process sets for itself, and that a command after `--` must not inherit. */
const OWN_VARIABLES = process.env[SDK_NOTICE_OFF] === undefined ? [SDK_NOTICE_OFF] : [];

async function print({ stdout, data, stderr, status }: Output, result: object = {}): Promise<number> {
  await write('stdout', data ? encodeData(data, result, process.stdout.isTTY) : stdout);
  await write('stderr', stderr);
  return status;
}

/** Gives the exit status. */
async function run(words: string[]): Promise<number> {
  // The addon is loaded here, so that a missing binary gets one line like any other error.
  const { Command, handOver }: typeof Rust = require('../api/command');
  const command = new Command(words, describeStreams(), require('../../package.json').version, isProject('.'));
  try {
    if (!command.plan) return await print(command.finish());
    const { carryOut }: typeof Call = require('./call');
    const [output, result] = await carryOut(command, command.plan);
    await print(output, result);
    if (!output.child) return output.status;
    const { status, failure } = handOver(output.child, OWN_VARIABLES);
    if (failure) await print(command.fail(failure));
    return status;
  } catch (error) {
    // With no plan, only a write can have failed, and `main` tells of that.
    if (!command.plan) throw error;
    return print(command.fail(error));
  }
}

/** Ctrl-C has no handler, so it ends the process at once. */
export async function main(): Promise<void> {
  const words = process.argv.slice(2);
  try {
    if (words[0] === CDK_FLAG) return runCdk(words.slice(1));
    ignoreErrorEvents();
    process.env[SDK_NOTICE_OFF] ??= 'true';
    process.exitCode = await run(words);
  } catch (error) {
    process.exitCode = 1;
    // If standard error is what failed, only the status can tell of the failure.
    await write('stderr', `cfn-evaluate: ${printable(String((error as Error)?.message ?? error))}\n`).catch(() => {});
  }
}
