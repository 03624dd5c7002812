import type { UnavailableParameters } from '../types/options';
import type { SharedLookupsLike, ToolkitSdk } from '../types/sdk';

/** Where the toolkit's own typings have `any`, so that code written for them compiles unchanged. */
// biome-ignore lint/suspicious/noExplicitAny: see above
export type ToolkitValue = any;

/** A template, as the toolkit holds it. */
export interface ToolkitTemplate {
  [section: string]: ToolkitValue;
}

/** A resource of the template, with its logical id. */
export interface ResourceDefinition {
  readonly LogicalId: string;
  readonly Type: string;
  readonly Properties: { [name: string]: ToolkitValue };
}

/** What the cloud assembly says of a resource. */
export interface ResourceMetadata {
  readonly entry: { readonly type: string; readonly data?: ToolkitValue; readonly trace?: string[] };
  readonly constructPath: string;
}

/** The toolkit's record of a nested stack. */
export interface NestedStackTemplates {
  readonly physicalName: string | undefined;
  readonly generatedTemplate: ToolkitTemplate;
  readonly nestedStackTemplates: { [logicalId: string]: NestedStackTemplates };
  readonly deployedTemplate?: ToolkitTemplate;
}

/** The toolkit's cached listing of one stack's resources. */
export interface StackListing {
  /** Gives every `StackResourceSummary`, in one flat array. */
  listStackResources(): Promise<ToolkitValue>;
}

/** The props of `EvaluateCloudFormationTemplate`. */
export interface EvaluateCloudFormationTemplateProps {
  /** A `CloudFormationStackArtifact`, of any version of `@aws-cdk/cloud-assembly-api`. */
  readonly stackArtifact: ToolkitValue;
  /** Default: the artifact's. */
  readonly stackName?: string | undefined;
  /** Default: the artifact's. */
  readonly template?: ToolkitTemplate | undefined;
  /** They may be lists, numbers or undeclared. The mask `****` is no value. */
  readonly parameters: { [name: string]: unknown };
  readonly account: string;
  readonly region: string;
  readonly partition: string;
  readonly sdk: ToolkitSdk;
  /** Without `lookups`, nested stacks' outputs are evaluated from these templates. */
  readonly nestedStacks?: { [logicalId: string]: NestedStackTemplates } | undefined;
  /** Parameters whose value must not be used. */
  readonly unavailableParameters?: UnavailableParameters | undefined;
  /** The `parameters` that a user gave. Any other may be a `Default` or a deployed value that the toolkit filled in. */
  readonly chosenParameters?: readonly string[] | undefined;
  /** Give each `{{resolve:...}}` its present value, secrets included. Default: refuse it. */
  readonly resolveDynamicReferences?: boolean | undefined;
  /** Shares reads with other evaluators. With it, nested stacks' outputs are read from the deployed stacks. */
  readonly lookups?: SharedLookupsLike | undefined;
  /** Evaluators that share this map list each stack's resources once. A stack that is not in it is added. */
  readonly stackResourcesByStackName?: Map<string, StackListing> | undefined;
}
