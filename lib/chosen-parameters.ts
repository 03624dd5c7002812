// The toolkit mixes a user's parameters with those that it fills in, before it builds an evaluator. So `register` notes
// the user's own as a deployment starts, under the stack artifact that the evaluator will be given.

const namesByArtifact = new WeakMap<object, string[]>();

export function noteChosenParameters(stackArtifact: object, parameters: Record<string, unknown> = {}): void {
  const names = Object.keys(parameters).filter((name) => parameters[name] !== undefined);
  namesByArtifact.set(stackArtifact, names);
}

export function chosenParameters(props: {
  stackArtifact: object;
  chosenParameters?: readonly string[];
}): readonly string[] {
  return props.chosenParameters ?? namesByArtifact.get(props.stackArtifact) ?? [];
}
