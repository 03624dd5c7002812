import type { Snapshot, Stats, UnresolvedExpression } from './results';

/** Whose environment is wanted. */
export interface EnvironmentTarget {
  /** A function, an ECS service or task definition, or a CodeBuild project: its logical id, its construct path, or a tail of that. */
  target: string;
  /** The container of a task definition. It may be left out if there is only one. */
  container?: string | undefined;
}

/** One reason why a variable has no value. */
export interface UnresolvedVariable extends Omit<UnresolvedExpression, 'constructPath'> {
  /** The variable. It is absent if the expression may give any variables, as a macro may. */
  name?: string;
}

/** What `evaluateEnvironment` gives. It is plain JSON. */
export interface EvaluateEnvironmentResult {
  /** The whole name of the resource that `target` fits, such as `Prod/Api/Handler`. */
  target: string;
  /** The real name of its stack, if that has one. */
  stackName?: string;
  /** Whether its stack is deployed. */
  deployed: boolean;
  /** Each variable that has a value. */
  variables: Record<string, string>;
  /** Why each of the others has none. */
  unresolved: UnresolvedVariable[];
  /** What may make a value doubtful or incomplete, one sentence each. */
  warnings: string[];
  stats: Stats;
  /** Present if `record` was set. */
  snapshot?: Snapshot;
}
