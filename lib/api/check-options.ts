// Checks the options of a call, before anything is read.

import { isCredentials } from '../binding/host';
import { InvalidOptionsError } from '../errors';
import { isRecord, isText } from '../objects';
import type { CommonOptions, UnavailableParameters } from '../types/options';
import { invalidOption } from './invalid-option';
import { nativeLookups } from './shared-lookups';

/** What an option must be, and the test for it. */
export interface Rule {
  expected: string;
  holds(value: unknown): boolean;
}

function isScalar(value: unknown): boolean {
  return ['string', 'number', 'boolean'].includes(typeof value);
}

function isIterable(value: unknown): value is Iterable<unknown> {
  return typeof value === 'object' && value !== null && Symbol.iterator in value;
}

function hasMethods(value: unknown, ...names: string[]): boolean {
  return isRecord(value) && names.every((name) => typeof value[name] === 'function');
}

/** A `Map` does not count, since JSON would silently lose its entries. */
function isPlainMap(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && !isIterable(value);
}

function isMapOf(value: unknown, holds: (member: unknown) => boolean): boolean {
  return isPlainMap(value) && Object.values(value).every((member) => member === undefined || holds(member));
}

function isParameterValue(value: unknown): boolean {
  return value === null || isScalar(value) || (Array.isArray(value) && value.every(isScalar));
}

export const FLAG: Rule = { expected: 'true or false', holds: (value) => typeof value === 'boolean' };
const FUNCTION: Rule = { expected: 'a function', holds: (value) => typeof value === 'function' };

function textsBy(key: string): Rule {
  return {
    expected: `an object of ${key} to string`,
    holds: (texts) => isMapOf(texts, (text) => typeof text === 'string'),
  };
}

const COMMON_RULES: Record<keyof CommonOptions, Rule> = {
  parameters: {
    expected: 'an object of strings, numbers, booleans or lists of them',
    holds: (parameters) => isMapOf(parameters, isParameterValue),
  },
  unavailableParameters: {
    expected: 'a list of names, or an object of name to reason',
    holds: (names) => typeof names === 'object',
  },
  attributes: {
    expected: "an object with keys such as 'Resource.Attribute'",
    holds: (attributes) => isPlainMap(attributes) && Object.keys(attributes).every((key) => key.includes('.')),
  },
  physicalIds: textsBy('logical id'),
  exports: textsBy('export name'),
  ssmParameters: textsBy('SSM name'),
  explain: {
    expected: "true, false or a list of paths such as 'Resources.Worker'",
    holds: (explain) => typeof explain === 'boolean' || (Array.isArray(explain) && explain.every(isText)),
  },
  predict: FLAG,
  usePreviousParameters: FLAG,
  offline: FLAG,
  overrides: {
    expected: 'an object of logical id to { path: value }',
    holds: (overrides) => isMapOf(overrides, isPlainMap),
  },
  revealSecrets: FLAG,
  resolveDynamicReferences: FLAG,
  region: {
    expected: "a region's name, such as eu-west-1",
    holds: (region) => isText(region) && /^[a-z0-9-]+$/.test(region),
  },
  profile: { expected: 'a string that is not empty', holds: isText },
  credentials: {
    expected: 'an object with accessKeyId and secretAccessKey, or a function that gives one',
    holds: (credentials) => typeof credentials === 'function' || isCredentials(credentials),
  },
  mfaCode: FUNCTION,
  sdk: { expected: 'a toolkit-lib SDK object', holds: (sdk) => hasMethods(sdk, 'cloudFormation') },
  record: FLAG,
  snapshot: {
    expected: 'a snapshot, or its JSON text',
    holds: (snapshot) => typeof snapshot === 'string' || isRecord(snapshot),
  },
  lookups: {
    expected: 'a SharedLookups',
    holds: (lookups) => hasMethods(lookups, 'resourceProperties', 'deployedStackOutputs'),
  },
  lookupConcurrency: { expected: 'a whole number from 1', holds: (calls) => typeof calls === 'number' },
  requestTimeoutMs: {
    expected: 'a whole number from 1',
    holds: (milliseconds) => Number.isSafeInteger(milliseconds) && Number(milliseconds) >= 1,
  },
  signal: { expected: 'an AbortSignal', holds: (signal) => hasMethods(signal, 'addEventListener', 'throwIfAborted') },
  onProgress: FUNCTION,
};

/** Refuses an option that is misspelt or of the wrong type: ignoring it would give other values. */
export function checkAgainst(options: unknown, allRules: Record<string, Rule>): void {
  if (!isRecord(options)) throw new InvalidOptionsError('The options must be an object');
  const rules = new Map(Object.entries(allRules));
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    const rule = rules.get(name);
    if (!rule) throw new InvalidOptionsError(`\`${name}\` is not an option; they are ${[...rules.keys()].join(', ')}`);
    if (value === null || !rule.holds(value)) throw invalidOption(name, `must be ${rule.expected}`);
  }
}

/** Checks the options of a call that may read AWS. */
export function checkOptions(options: unknown, ownRules: Record<string, Rule>): void {
  checkAgainst(options, { ...ownRules, ...COMMON_RULES });
  const { lookups, sdk } = options as CommonOptions;
  if (lookups && !sdk && !nativeLookups(lookups)) {
    throw new InvalidOptionsError("`lookups` must be this package's SharedLookups, unless `sdk` is given");
  }
}

/** Checks an option that gives a base, if it is set. */
export function checkBase(name: string, base: unknown, rule: Rule, { snapshot, record }: CommonOptions): void {
  if (base === undefined) return;
  if (!rule.holds(base)) throw invalidOption(name, `must be ${rule.expected}`);
  if (snapshot !== undefined || record) {
    throw invalidOption(name, 'takes the place of the account, so it goes with neither `snapshot` nor `record`');
  }
}

/** Each unavailable name, with its reason or `null`. */
export function unavailableMap(names: UnavailableParameters | undefined): Record<string, string | null> {
  // An item of a `Map` is a name with its reason.
  const items: unknown[] = isIterable(names) ? Array.from(names) : Object.entries(names ?? {});
  const entries = items.map((item) => (Array.isArray(item) ? item : [item, null]));
  if (typeof names === 'string' || entries.some(([name]) => typeof name !== 'string')) {
    throw invalidOption('unavailableParameters', `must be ${COMMON_RULES.unavailableParameters.expected}`);
  }
  return Object.fromEntries(entries.map(([name, reason]) => [name, isText(reason) ? reason : null]));
}
