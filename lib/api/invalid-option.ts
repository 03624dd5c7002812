// Errors about one option. Each keeps its facts, from which the command words the error in its own terms.
import { InvalidOptionsError } from '../errors';
import type { Fault } from '../types/wire';

const faults = new WeakMap<object, Partial<Fault>>();

export function optionError(message: string, fault: Partial<Fault>): InvalidOptionsError {
  const error = new InvalidOptionsError(message);
  faults.set(error, fault);
  return error;
}

/** `problem` follows the option's name, as `must be a string` does. */
export function invalidOption(option: string, problem: string): InvalidOptionsError {
  return optionError(`\`${option}\` ${problem}`, { option: [option, problem] });
}

export function faultOf(error: unknown): Partial<Fault> | undefined {
  return faults.get(error as object);
}
