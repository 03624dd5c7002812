import { type CfnEvaluateError, InvalidOptionsError, InvalidTemplateError, LimitExceededError } from './errors';
import { isRecord, mapValues } from './objects';

/** The one key of the object that stands for `undefined`. The engine knows it too. */
const UNDEFINED = 'cfn-evaluate:undefined';

// These only keep JSON.stringify from running away. The engine's own limits are lower.
const MOST_LEVELS = 1000;
const MOST_WEIGHT = 64 << 20;
const VALUE_WEIGHT = 16;

export type Invalid = (problem: string) => CfnEvaluateError;
export const invalidTemplate: Invalid = (problem) => new InvalidTemplateError(`Invalid template: ${problem}`);
export const invalidOptions: Invalid = (problem) => new InvalidOptionsError(`Invalid options: ${problem}`);

/** Measures a value before it is written: shared references can make a small object a huge text. */
class Survey {
  hasUndefined = false;
  private weight = 0;
  private readonly ancestors: object[] = [];

  constructor(private readonly invalid: Invalid) {}

  visit(value: unknown): void {
    this.weight += typeof value === 'string' ? VALUE_WEIGHT + value.length : VALUE_WEIGHT;
    if (this.weight > MOST_WEIGHT) throw new LimitExceededError('The input is larger than the limit');
    if (value === undefined) this.hasUndefined = true;
    else if (typeof value === 'bigint') throw this.invalid('it holds a BigInt; give such a number as a string');
    else if (typeof value === 'number' && !Number.isFinite(value)) throw this.invalid(`it holds ${value}`);
    else if (typeof value === 'object' && value !== null) this.enter(value);
  }

  private enter(container: object): void {
    // Scanned only at a depth that no real template has, so that a cycle is found before it weighs much.
    if (this.ancestors.length > 32 && this.ancestors.includes(container)) throw this.invalid('it refers to itself');
    if (this.ancestors.push(container) > MOST_LEVELS) {
      throw new LimitExceededError(`The input is nested more than ${MOST_LEVELS} levels deep`);
    }
    if (Array.isArray(container)) {
      for (const item of container) this.visit(item);
    } else {
      for (const key in container) {
        this.weight += key.length;
        this.visit((container as Record<string, unknown>)[key]);
      }
    }
    this.ancestors.pop();
  }
}

/** JSON text, in which `undefined` is left out as usual. */
export function encode(value: unknown, invalid: Invalid): string {
  new Survey(invalid).visit(value);
  return JSON.stringify(value) ?? 'null';
}

/** `value`, with a marker for each `undefined` in it. `skip` names the objects to leave as they are. */
export function markUndefined(value: unknown, invalid: Invalid, skip?: (object: object) => unknown): unknown {
  const survey = new Survey(invalid);
  survey.visit(value);
  const mark = (item: unknown): unknown => {
    if (item === undefined) return { [UNDEFINED]: null };
    if (Array.isArray(item)) return Array.from(item, mark);
    if (!isRecord(item) || typeof item.toJSON === 'function' || skip?.(item)) return item;
    return mapValues(item, mark);
  };
  return survey.hasUndefined ? mark(value) : value;
}

/** Undoes {@link markUndefined}. */
export function restoreUndefined(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(restoreUndefined);
  if (!isRecord(value)) return value;
  if (Object.hasOwn(value, UNDEFINED)) return undefined;
  return mapValues(value, restoreUndefined);
}
