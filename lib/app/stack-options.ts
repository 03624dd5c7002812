// Shares out an app's options among its stacks. `Stack:Key` is for one stack; a bare key is for all that have it.
import { unavailableMap } from '../api/check-options';
import { invalidOption } from '../api/invalid-option';
import type { StackOptions } from '../api/request';
import type { AssemblyStack } from './manifest';
import type { SynthesizedTemplate } from './templates';

export interface SelectedStack extends AssemblyStack {
  template: SynthesizedTemplate;
}

/** Whether a bare key is meant for a stack. */
type Takes = (stack: SelectedStack, name: string) => boolean;

/** The colons of `AWS::Region` do not end a stack's name. */
const QUALIFIED_KEY = /^(?<stackId>[^:]+):(?!:)(?<name>.+)$/;

const declaresParameter: Takes = (stack, name) => stack.template.parameterNames.has(name);
const declaresResource: Takes = (stack, name) => stack.template.logicalIds.has(name);
/** A key such as `Queue.Arn`, or `Child/Queue` for a resource of a nested stack, starts with a logical id. */
const declaresFirstResource: Takes = (stack, key) => declaresResource(stack, key.split(/[./]/)[0] ?? key);
const takesAny: Takes = () => true;

/** The part of one option's `values` that is for `stack`. */
function shareOf<T>(
  stack: SelectedStack,
  selected: SelectedStack[],
  option: string,
  values: Readonly<Record<string, T>> | undefined,
  takes: Takes,
): Record<string, T> {
  const bare: [string, T][] = [];
  const qualified: [string, T][] = [];
  for (const [key, value] of Object.entries(values ?? {})) {
    const { stackId, name = key } = QUALIFIED_KEY.exec(key)?.groups ?? {};
    if (stackId === undefined) {
      // A name that no stack declares goes to every stack, so that the engine warns of the name.
      if (takes(stack, name) || !selected.some((other) => takes(other, name))) bare.push([name, value]);
      continue;
    }
    const isNamed = (candidate: SelectedStack): boolean => candidate.id === stackId || candidate.stackName === stackId;
    if (!selected.some(isNamed)) {
      throw invalidOption(option, `names '${stackId}', which is no selected stack`);
    }
    if (isNamed(stack)) qualified.push([name, value]);
  }
  return Object.fromEntries([...bare, ...qualified]);
}

/** `options`, without the keys that are for a stack other than `stacks`. A base need not have each stack of the app. */
export function onlyFor(stacks: AssemblyStack[], options: StackOptions): StackOptions {
  const names = new Set(stacks.flatMap(({ id, stackName }) => [id, stackName]));
  const isKept = (key: string): boolean => {
    const stackId = QUALIFIED_KEY.exec(key)?.groups?.stackId;
    return stackId === undefined || names.has(stackId);
  };
  const kept = <T>(values: Readonly<Record<string, T>> = {}): Record<string, T> =>
    Object.fromEntries(Object.entries(values).filter(([key]) => isKept(key)));
  const { parameters, attributes, physicalIds } = options;
  return { parameters: kept(parameters), attributes: kept(attributes), physicalIds: kept(physicalIds) };
}

/** Gives a function from each selected stack to its own options. */
export function optionsByStack(
  options: StackOptions,
  selected: SelectedStack[],
): (stack: SelectedStack) => StackOptions {
  // The names may come from an iterator, which can be read only once.
  const unavailable = unavailableMap(options.unavailableParameters) as Record<string, string>;
  return (stack) => ({
    parameters: {
      ...stack.parameters,
      ...shareOf(stack, selected, 'parameters', options.parameters, declaresParameter),
    },
    unavailableParameters: shareOf(stack, selected, 'unavailableParameters', unavailable, takesAny),
    attributes: shareOf(stack, selected, 'attributes', options.attributes, declaresFirstResource),
    physicalIds: shareOf(stack, selected, 'physicalIds', options.physicalIds, declaresFirstResource),
    overrides: shareOf(stack, selected, 'overrides', options.overrides, declaresResource),
  });
}
