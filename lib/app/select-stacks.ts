import type Picomatch from 'picomatch';
import { optionError } from '../api/invalid-option';
import type { AssemblyStack } from './manifest';

function stacksMatching(stacks: AssemblyStack[], pattern: string): AssemblyStack[] {
  // It is loaded here, so that a program that gives no pattern does not pay for it.
  const picomatch: typeof Picomatch = require('picomatch');
  const isMatch = picomatch(pattern, { dot: true });
  // `cdk list` adds ` (name)` to the id if the stack's name is not its path.
  const byId = stacks.filter(({ id, stackName }) => [id, `${id} (${stackName})`].includes(pattern) || isMatch(id));
  const byName = stacks.filter(({ stackName }) => stackName === pattern);
  const byTail = stacks.filter(({ id }) => id.endsWith(`/${pattern}`));
  const matching = [byId, byName, byTail].find((found) => found.length > 0);
  if (!matching) {
    const ids = [...new Set(stacks.map((stack) => stack.id))].join(', ');
    throw optionError(`No stack matches '${pattern}'; the app has ${ids || 'none'}`, { pattern });
  }
  return matching;
}

/** The stacks that any of the patterns matches, in the app's order. With no pattern, that is all of them. */
export function selectStacks(stacks: AssemblyStack[], patterns: readonly string[] = []): AssemblyStack[] {
  if (patterns.length === 0) return stacks;
  const selected = new Set(patterns.flatMap((pattern) => stacksMatching(stacks, pattern)));
  return stacks.filter((stack) => selected.has(stack));
}

/** The selected stacks and all that they depend on, which `cdk deploy` deploys with them, in the app's order. */
export function withDependencies(stacks: AssemblyStack[], selected: AssemblyStack[]): AssemblyStack[] {
  const stacksById = new Map(stacks.map((stack) => [stack.id, stack]));
  const ids = new Set(selected.map(({ id }) => id));
  // The loop also visits the ids that it adds.
  for (const id of ids) {
    for (const dependency of stacksById.get(id)?.dependencies ?? []) ids.add(dependency);
  }
  return stacks.filter(({ id }) => ids.has(id));
}
