// One call of the engine, for a stack or for an app.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type * as Aws from '../aws/caller';
import { untilAborted } from '../binding/abort';
import { decode } from '../binding/decode';
import { createHost } from '../binding/host';
import { native } from '../binding/native';
import { keepingErrors } from '../binding/thrown';
import type { StackDiff } from '../types/diff';
import type { EnvironmentTarget, EvaluateEnvironmentResult } from '../types/environment';
import type { CommonOptions } from '../types/options';
import type { Json, Snapshot, StackEvaluation, Stats } from '../types/results';
import { type Call, encodeRequest, type StackRequest } from './request';
import { diffWithStats, evaluationWithStats, statsSince } from './results';
import type { CommandFlags, DiffReview, EnvironmentReview, Review } from './review';
import { nativeLookups } from './shared-lookups';

/** This much text takes a few milliseconds to copy or to parse. */
const CHARACTERS_PER_TURN = 1 << 20;

interface Response<Verdict> {
  stackIds: string[];
  snapshot: Snapshot | null;
  calls: Stats['calls'];
  review: Verdict | null;
}

export interface Outcome<Stack = StackEvaluation, Verdict = Review> {
  /** The selected stacks, by id. */
  stacks: Record<string, Stack>;
  snapshot?: Snapshot;
  stats: Stats;
  /** It is there if the call had the command's flags. */
  review?: Verdict;
}

export type DiffOutcome = Outcome<StackDiff, DiffReview>;
export type EnvironmentOutcome = Outcome<EvaluateEnvironmentResult, EnvironmentReview>;
export type ValueOutcome = Outcome<{ value?: Json }, EnvironmentReview>;

/** Maps `texts`, and lets the event loop turn between them if they are long. */
async function mapInTurns<Text extends string | Buffer, Result>(
  texts: Text[],
  map: (text: Text) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  let charactersInTurn = 0;
  for (const text of texts) {
    if (charactersInTurn >= CHARACTERS_PER_TURN) {
      await nextTurn();
      charactersInTurn = 0;
    }
    results.push(map(text));
    charactersInTurn += text.length;
  }
  return results;
}

/** Who reads AWS, unless an `sdk` does or nothing is read. The code for credentials is loaded only then. */
function callerFor(call: Call, options: CommonOptions): Aws.Caller | undefined {
  const namesStack = call.stacks.some((stack) => stack.stackName !== undefined);
  if (options.sdk || options.offline || options.snapshot || !namesStack) return undefined;
  const { Caller }: typeof Aws = require('../aws/caller');
  return new Caller({ ...options });
}

/** Gives the addon's replies: the response, and then one result for each of its stacks. */
async function callAddon(call: Call, options: CommonOptions): Promise<Buffer[]> {
  const { signal } = options;
  signal?.throwIfAborted();
  const request = encodeRequest(call, options);
  const caller = callerFor(call, options);
  const host = createHost(options, caller);
  const lookups = nativeLookups(options.lookups);

  const texts = new native.Texts();
  await mapInTurns(request.texts, (text) => texts.add(text));
  signal?.throwIfAborted();

  const canceller = new native.Canceller();
  const work = native.evaluate(request.json, texts, host, canceller, caller?.connections, lookups);
  return untilAborted(work, signal, () => canceller.cancel());
}

function run<NativeStack, Stack, Verdict>(
  call: Call,
  options: CommonOptions,
  start: number,
  complete: (stack: NativeStack, stats: Stats) => Stack,
): Promise<Outcome<Stack, Verdict>> {
  return keepingErrors(async () => {
    const [firstReply, ...otherReplies] = await callAddon(call, options);
    const { stackIds, snapshot, calls, review } = decode<Response<Verdict>>(String(firstReply));
    const stacks = await mapInTurns(otherReplies, (reply) => decode<NativeStack>(String(reply)));
    const stats = statsSince(start, calls);
    const entries = stacks.map((stack, index) => [stackIds[index], complete(stack, stats)]);
    return { stacks: Object.fromEntries(entries), snapshot: snapshot ?? undefined, stats, review: review ?? undefined };
  });
}

export function runEvaluation(
  stacks: StackRequest[],
  options: CommonOptions,
  start: number,
  command?: CommandFlags,
): Promise<Outcome> {
  return run({ stacks, isDiff: false, command }, options, start, evaluationWithStats);
}

export function runDiff(
  call: Pick<Call, 'stacks' | 'missingContext' | 'command'>,
  options: CommonOptions,
  start: number,
): Promise<DiffOutcome> {
  return run({ ...call, isDiff: true }, options, start, diffWithStats);
}

export function runEnvironment(
  stacks: StackRequest[],
  { target: resource, container }: EnvironmentTarget,
  options: CommonOptions,
  start: number,
  command?: CommandFlags,
): Promise<EnvironmentOutcome> {
  const call = { stacks, isDiff: false, target: { resource, container }, command };
  return run(call, options, start, (found: Omit<EvaluateEnvironmentResult, 'stats'>, stats) => ({ ...found, stats }));
}

/** `--get`. The outcome has one value, whose id is empty. */
export function runValue(
  stacks: StackRequest[],
  options: CommonOptions,
  start: number,
  command: CommandFlags,
): Promise<ValueOutcome> {
  return run({ stacks, isDiff: false, command }, options, start, (found: { value?: Json }) => found);
}
