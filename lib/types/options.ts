import type { Json, Snapshot } from './results';
import type { SharedLookupsLike, ToolkitSdk } from './sdk';

/** AWS credentials, as the AWS SDK for JavaScript has them. */
export interface AwsCredentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string | undefined;
  /** A provider is called again shortly before this. */
  expiration?: Date | undefined;
}

/** A call to AWS has started or finished. */
export interface Progress {
  /** Such as `GetResource`. */
  api: string;
  /** The name of the top-level stack that the call is made for. */
  stackName: string;
  /** Calls started so far. */
  started: number;
  /** Calls finished so far. */
  finished: number;
}

/** A parameter's value. A list is for a list type, which also takes text with commas. */
export type ParameterValue = string | number | boolean | readonly (string | number | boolean)[];

/** Names, or a map of each name to the reason that reports then give. */
export type UnavailableParameters = Iterable<string> | Readonly<Record<string, string>>;

/** The options that evaluations and diffs share, of a stack or of an app. */
export interface CommonOptions {
  /** These win over deployed values. A key such as `AWS::AccountId` sets that pseudo parameter. */
  parameters?: Readonly<Record<string, ParameterValue | null | undefined>> | undefined;
  /** Parameters whose value must not be used, wherever it comes from. */
  unavailableParameters?: UnavailableParameters | undefined;
  /** Attributes that you know, such as `{ 'Seeder.Endpoint': 'db.example.com' }`. They win over look-ups. */
  attributes?: Readonly<Record<string, Json | undefined>> | undefined;
  /** Logical id to the physical id that is deployed. These win over look-ups, and attributes are derived from them. */
  physicalIds?: Readonly<Record<string, string | undefined>> | undefined;
  /** Export name to value. These win over look-ups. */
  exports?: Readonly<Record<string, string | undefined>> | undefined;
  /** SSM name to value, for SSM-typed parameters and dynamic references. These win over look-ups. */
  ssmParameters?: Readonly<Record<string, string | undefined>> | undefined;
  /** Give each value as it would be after the template is deployed. A diff always does. Default: as it is deployed. */
  predict?: boolean | undefined;
  /** In a prediction or a diff, whether a parameter that is not given keeps its deployed value. Default: true. */
  usePreviousParameters?: boolean | undefined;
  /**
   * Add `origins` to each evaluated stack: for every expression, or for those under these paths. A diff, whose changes
   * always have their `causes`, and an environment ignore it.
   */
  explain?: boolean | readonly string[] | undefined;
  /** Make no call to AWS, and need no credentials. Each stack then counts as not deployed. */
  offline?: boolean | undefined;
  /** Logical id to `{ path: value }`, applied first, as CDK's `addOverride` does. `undefined` deletes. */
  overrides?: Readonly<Record<string, Readonly<Record<string, unknown>>>> | undefined;
  /** Give the attributes that are credentials, such as a client secret. Default: report them. */
  revealSecrets?: boolean | undefined;
  /** Give each `{{resolve:...}}` in a resource its present value; a secret only with `revealSecrets`. A diff ignores it. */
  resolveDynamicReferences?: boolean | undefined;
  /** Default: the standard chain. With no stack, only this option gives `AWS::Region`. */
  region?: string | undefined;
  /** A profile in the AWS configuration files. It wins over keys in the environment. */
  profile?: string | undefined;
  /** Default: the profile, or the standard chain. */
  credentials?: AwsCredentials | (() => AwsCredentials | Promise<AwsCredentials>) | undefined;
  /** Gives the current code of an MFA device, for a profile with `mfa_serial`. Default: try the role with no code. */
  mfaCode?: ((device: string) => string | Promise<string>) | undefined;
  /** Read AWS through this toolkit-lib SDK object, with its credentials, region and retries. */
  sdk?: ToolkitSdk | undefined;
  /** Add `snapshot` to the result. */
  record?: boolean | undefined;
  /** Answer from this snapshot, or its JSON text, and not from AWS. */
  snapshot?: Snapshot | string | undefined;
  /** A cache and a limit to share with other calls. */
  lookups?: SharedLookupsLike | undefined;
  /** Calls in flight, if `lookups` is not given. Default: 8. */
  lookupConcurrency?: number | undefined;
  /** How long one attempt at a call may take, in milliseconds. Default: 20,000. Not used with `sdk`. */
  requestTimeoutMs?: number | undefined;
  /** Aborting rejects the promise with the signal's reason, and stops further calls. */
  signal?: AbortSignal | undefined;
  /** Called as each call to AWS starts and finishes. What it throws is ignored. */
  onProgress?: ((progress: Progress) => void) | undefined;
}

/** The options of `evaluateTemplate`. It needs `stackName`, `template`, `templatePath` or `snapshot`. */
export interface EvaluateTemplateOptions extends CommonOptions {
  /** The name or ARN of the deployed stack. Left out, nothing is read from AWS. */
  stackName?: string | undefined;
  /** An object, or JSON or YAML text. It is never modified. Left out: the deployed template, as processed. */
  template?: string | object | undefined;
  /** A file, in place of `template`. The templates that its nested stacks name by a local path are read too. */
  templatePath?: string | undefined;
  /** Evaluate each nested stack too, into `nestedStacks`. */
  nested?: boolean | undefined;
}

/** The options of `diffTemplate`. */
export interface DiffTemplateOptions extends EvaluateTemplateOptions {
  /** An earlier template to compare with, in place of the account. It counts as deployed with the same `parameters`. */
  base?: string | object | undefined;
  /** A file, in place of `base`. The templates that its nested stacks name by a local path are read too. */
  basePath?: string | undefined;
}
