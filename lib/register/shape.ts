// The check that a foreign evaluator is the one that this package replaces.

/** What the toolkit calls. */
export const PUBLIC_METHODS = [
  'createNestedEvaluateCloudFormationTemplate',
  'establishResourcePhysicalName',
  'evaluateCfnExpression',
  'evaluateCloudControlIdentifier',
  'findLogicalIdForPhysicalName',
  'findPhysicalNameFor',
  'findReferencesTo',
  'getCreateOnlyProperties',
  'getResourceProperty',
  'metadataFor',
] as const;

/** The other members of the tested versions. Any further one may be public, and would be missing here. */
const PRIVATE_MEMBERS = [
  'cloudControl',
  'cloudFormation',
  'constructor',
  'fetchCreateOnlyProperties',
  'findGetAttTarget',
  'findNestedStack',
  'findRefTarget',
  'formatResourceAttribute',
  'getResourceTypeArnPartOfResource',
  'getServiceOfResource',
  'parseIntrinsic',
  'references',
];

/** Marks what is patched already, by this or another copy of the package. */
export const PATCHED = Symbol.for('cfn-evaluate.patched');

export class Unrecognised extends Error {}

export interface EvaluatorModule {
  EvaluateCloudFormationTemplate: (new (props: object) => object) & { prototype: Record<string | symbol, unknown> };
  CfnEvaluationException: new (message: string, options?: { cause?: unknown }) => Error;
  CfnUnsupportedFunctionException?: new (functionName: string) => Error;
}

export function checkShape(module: Partial<EvaluatorModule>): asserts module is EvaluatorModule {
  for (const name of ['EvaluateCloudFormationTemplate', 'CfnEvaluationException'] as const) {
    if (typeof module[name] !== 'function') throw new Unrecognised(`it does not export ${name}`);
  }
  const members = Object.getOwnPropertyNames(module.EvaluateCloudFormationTemplate?.prototype);
  const missing = PUBLIC_METHODS.filter((name) => !members.includes(name));
  if (missing.length > 0) throw new Unrecognised(`its evaluator lacks ${missing.join(', ')}`);
  const known: string[] = [...PUBLIC_METHODS, ...PRIVATE_MEMBERS];
  const unknown = members.filter((name) => !known.includes(name));
  if (unknown.length > 0) throw new Unrecognised(`its evaluator also has ${unknown.join(', ')}`);
}
