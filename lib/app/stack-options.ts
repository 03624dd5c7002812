// Shares out an app's options among its stacks. `Stack:Key` is for one stack; a bare key is for all that have it.
import type { CloudFormationStackArtifact as Stack } from '@aws-cdk/cloud-assembly-api';
import { unavailableMap } from '../check-options';
import { InvalidOptionsError } from '../errors';
import type { StackOptions } from '../run';

/** The stack that a key names, if any, and the rest of it. The colons of `AWS::Region` are not that. */
function qualifier(key: string): [stack: string | undefined, name: string] {
  const [, stack, name] = /^([^:]+):(?!:)(.+)$/.exec(key) ?? [];
  return [stack, name ?? key];
}

function shareOut<T>(
  option: string,
  values: Readonly<Record<string, T>> | undefined,
  stacks: Stack[],
  declares: (stack: Stack, name: string) => boolean,
): Map<Stack, Record<string, T>> {
  const shares = new Map(stacks.map((stack) => [stack, Object.create(null) as Record<string, T>]));
  for (const [key, value] of Object.entries(values ?? {})) {
    const [id, name] = qualifier(key);
    let takers = stacks.filter((it) => (id ? [it.hierarchicalId, it.stackName].includes(id) : declares(it, name)));
    if (id && takers.length === 0)
      throw new InvalidOptionsError(`\`${option}\` names '${id}', which is no selected stack`);
    // The engine says what is wrong with a name that no stack has.
    if (takers.length === 0) takers = stacks;
    for (const share of takers.map((stack) => shares.get(stack))) {
      if (share && (id || !(name in share))) share[name] = value;
    }
  }
  return shares;
}

export function optionsByStack(options: StackOptions, stacks: Stack[]): (stack: Stack) => StackOptions {
  const has = (section: string) => (stack: Stack, name: string) => Object.hasOwn(stack.template[section] ?? {}, name);
  const toAll = (): boolean => true;
  const parameters = shareOut('parameters', options.parameters, stacks, has('Parameters'));
  const unavailable = shareOut('unavailableParameters', unavailableMap(options.unavailableParameters), stacks, toAll);
  const attributes = shareOut('attributes', options.attributes, stacks, toAll);
  const overrides = shareOut('overrides', options.overrides, stacks, has('Resources'));
  return (stack) => ({
    parameters: { ...stack.parameters, ...parameters.get(stack) },
    unavailableParameters: unavailable.get(stack) as Record<string, string> | undefined,
    attributes: attributes.get(stack),
    overrides: overrides.get(stack),
  });
}
