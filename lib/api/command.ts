// The command's Rust half, which reads the words and makes the output.
import { decode } from '../binding/decode';
import { wellFormed } from '../binding/host';
import { type Command as NativeCommand, native } from '../binding/native';
import { InvalidTemplateError } from '../errors';
import type { Child, Circumstances, Fault, Output, Plan, Streams } from '../types/wire';
import { faultOf } from './invalid-option';
import type { Prepared } from './request';

/** What the command adds to a call of the library. */
export interface CommandCall {
  /** The engine leaves its result here. */
  handle: NativeCommand;
  hasTarget: boolean;
  /** Runs once the files are read, and before AWS is asked anything. */
  onPrepared(prepared: Prepared): void;
}

/** The addon cannot read JSON that holds a lone surrogate, as a construct path or an error's message may. */
function wellFormedJson(value: unknown): string {
  return JSON.stringify(value, (_, part) => (typeof part === 'string' ? wellFormed(part) : part));
}

export class Command {
  readonly handle: NativeCommand;
  /** There is no plan for `--help`, `--version` or a mistake in the words. */
  readonly plan: Plan | null;

  constructor(words: string[], streams: Streams, version: string, isInProject: boolean) {
    this.handle = new native.Command(words, JSON.stringify(streams), version, isInProject);
    this.plan = decode(this.handle.plan());
  }

  finish(circumstances?: Circumstances): Output {
    return decode(this.handle.finish(wellFormedJson(circumstances ?? null)));
  }

  fail(error: unknown): Output {
    const fault: Fault = {
      message: error instanceof Error ? error.message : String(error),
      isInvalidTemplate: error instanceof InvalidTemplateError,
      ...faultOf(error),
    };
    return decode(this.handle.fail(wellFormedJson(fault)));
  }
}

/** Runs `child` in place of this process. It returns only if the child cannot start, or on Windows, when it ends. */
export function handOver({ words, variables }: Child, unset: string[]): { status: number; failure?: string } {
  // The console sends Ctrl-C to both processes, and the child decides what it means.
  if (process.platform === 'win32') process.on('SIGINT', () => {});
  return native.handOver(words[0] ?? '', words.slice(1), variables, unset);
}
