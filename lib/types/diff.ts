import type { Json, Origin, ReportCode, Snapshot, Stats } from './results';

/** What a deployment would do to a resource or an output. One that starts with `may-` is not certain. */
export type DiffAction =
  'add' | 'remove' | 'update' | 'replace' | 'may-add' | 'may-remove' | 'may-update' | 'may-replace';

/** Stands for a value, or a part of one, that is not known or is a secret. */
export interface UnknownValue {
  $unknown: ReportCode;
  /** The text, with a name for each part that is not known, such as `${Orders.Arn}/index/*`. A secret is `${secret}`. */
  text?: string;
}

/** A value in a diff. Any part of it may be an {@link UnknownValue}. */
export type DiffValue = Json | UnknownValue;

/** One innermost value that differs, or may. */
export interface ResourceChange {
  /** From the resource, such as `Properties.Environment.Variables.BATCH`. A dot in a key is `\.`. */
  path: string;
  /** The path for a person, such as `Properties.Tags.team`, if an item of a list on the way has a name. */
  label?: string;
  /** The deployed value, if there is one. */
  before?: DiffValue;
  /** The predicted value, if there is one. */
  after?: DiffValue;
  /** Whether this change forces a replacement. */
  replaces: 'yes' | 'maybe' | 'no';
  /** The origins of the value that differ themselves. There are none for a plain edit. */
  causes: Origin[];
}

/** One resource that would be touched, or may be. */
export interface ResourceDiff {
  action: DiffAction;
  type: string;
  /** The CDK construct that it belongs to, if its metadata or the assembly tells. */
  constructPath?: string;
  /** It is empty for a resource that is added or removed. */
  changes: ResourceChange[];
  /** The resolved properties of a resource that is added or removed, with secrets withheld. */
  properties?: DiffValue;
  /** Whether its type holds data. A nested stack does if a resource in it does. */
  stateful: boolean;
  /** What becomes of the data, if a `stateful` resource goes or is replaced. */
  data?: 'deleted' | 'snapshot' | 'retained';
  /** What a `stateful` resource loses, or may, although it stays: the `policy` that kept its data, or a `replica`. */
  loses?: ('policy' | 'replica')[];
  /** Whether a policy keeps the old resource when it is removed or replaced. */
  retained: boolean;
  /** For a resource that goes, the resource that comes and is plainly the same thing. */
  movedTo?: Whereabouts;
  /** For a resource that comes, the resource that goes and is plainly the same thing. */
  movedFrom?: Whereabouts;
  /** Where it is declared, if the assembly or the template's file tells. */
  source?: SourceLine;
}

/** The other end of a move. */
export interface Whereabouts {
  logicalId: string;
  constructPath?: string;
  /** The hierarchical id of its stack, if that is another stack. */
  stack?: string;
}

/** A line of an app's code, or of a template. */
export interface SourceLine {
  /** Relative to the working folder, with forward slashes. */
  file: string;
  line: number;
}

/** One output that would change, or may. */
export interface OutputDiff {
  action: DiffAction;
  before?: DiffValue;
  after?: DiffValue;
  /** The stacks that import it now. */
  importedBy: string[];
}

/** Why a deployment would fail. A later release may add codes. */
export type ProblemCode =
  | 'CIRCULAR_DEPENDENCY'
  | 'CUSTOM_NAME_REPLACED'
  | 'EXPORT_IN_USE'
  | 'EXPORT_NOT_FOUND'
  | 'EXPORT_TAKEN'
  | 'NAME_TAKEN'
  | 'PARAMETER_INVALID'
  | 'STACK_NOT_UPDATABLE'
  | 'TEMPLATE_INVALID'
  | 'TYPE_CHANGED'
  | 'UPDATE_NOT_ALLOWED';

/** One reason why a deployment would fail. */
export interface Problem {
  code: ProblemCode;
  /** One sentence. It holds no secret. */
  message: string;
  /** The logical id of the resource that it is about, if there is one. In a nested stack, it reads `Child/Orders`. */
  resource?: string;
  /** What to do, as one sentence in the terms of the CDK or of a template. It holds no secret. */
  remedy: string;
}

/** Why something was not compared. A later release may add codes. */
export type IncompleteCode =
  'MACRO' | 'MISSING_CONTEXT' | 'NOT_IN_SNAPSHOT' | 'NOT_READABLE' | 'NOT_SETTLED' | 'TEMPLATE_MISSING';

/** Something that a deployment could touch, and that was not compared. */
export interface Incomplete {
  code: IncompleteCode;
  /** One sentence, which names the remedy. It holds no secret. */
  message: string;
  /** The logical id of the resource or the nested stack, unless it is about the whole stack. */
  resource?: string;
}

/** A change to the stack itself. */
export interface SettingChange {
  /** `Tags.KEY`, `NotificationARNs` or `EnableTerminationProtection`. */
  path: string;
  before?: Json;
  after?: Json;
}

/** Access that someone gains or loses, or may. It has only what is new or gone, and not the whole statement. */
export interface AccessChange {
  /** A guard that goes is a gain. */
  change: 'gain' | 'may-gain' | 'loss' | 'may-lose';
  kind: 'identity' | 'resource' | 'trust' | 'network' | 'guard';
  /** Construct paths, ARNs, services, ranges of addresses, or `*`. */
  who: string[];
  /** Actions, a managed policy, ports, or the guard. */
  what: string[];
  /** Resolved, with `${Orders.Arn}` for what is not yet known. */
  on: string[];
  /** The same, with each resource of the templates under its construct path, if there is such a resource. */
  onNames?: string[];
  /** The statement's condition. */
  when?: Json;
  /** Who gains or loses, by the widest class. */
  reach: 'public' | 'other-account' | 'account' | 'app';
  /** The logical ids in this stack whose change does it. */
  resources: string[];
}

/** What a deployment would do to one stack. It is plain JSON. */
export interface StackDiff {
  /** The stack's real name, if it has one. */
  stackName?: string;
  /** If it is not deployed, all its resources are new. */
  deployed: boolean;
  /** Set on a top-level stack that was compared with a base, and not with the account. */
  againstBase?: true;
  /** Set if only the base has the stack. No deployment deletes such a stack. */
  leftApp?: true;
  /** By logical id, only those that would be touched, or may be. */
  resources: Record<string, ResourceDiff>;
  /** By name, only those that would change, or may. */
  outputs: Record<string, OutputDiff>;
  /** Only an assembly sets these. */
  settings: SettingChange[];
  /** Who gains or loses what by the changes in this very stack. Gains come first, the widest reach first. */
  access: AccessChange[];
  problems: Problem[];
  /** It is empty only if everything that the deployment could touch was compared, in the nested stacks too. */
  incomplete: Incomplete[];
  /** By logical id. Each has its own changes and problems. */
  nestedStacks: Record<string, StackDiff>;
  /** What may make the diff doubtful, one sentence each. */
  warnings: string[];
  stats: Stats;
}

/** What `diffTemplate` gives. */
export interface DiffTemplateResult extends StackDiff {
  /** Present if `record` was set. */
  snapshot?: Snapshot;
}

/** What `diffApp` gives. It is plain JSON. */
export interface DiffAppResult {
  /** By hierarchical id, such as `Prod/Service`. */
  stacks: Record<string, StackDiff>;
  /** The context keys that the app was synthesized without. If there are any, values may be the CDK's dummies. */
  missingContext: string[];
  stats: Stats;
  /** One for the whole app, if `record` was set. */
  snapshot?: Snapshot;
}

/** The options of `formatDiff`. */
export interface FormatDiffOptions {
  /** Default: `text`. */
  format?: 'text' | 'markdown' | undefined;
  /** Markdown leaves out its least important parts to fit this, from 1,000. Default: 65,000, for a comment on GitHub. */
  maxBytes?: number | undefined;
  /** In Markdown, each finding links to its line under this prefix, such as `https://HOST/TEAM/APP/blob/COMMIT`. */
  sourceUrl?: string | undefined;
  /** Fold nothing, and show the properties of what is added. */
  verbose?: boolean | undefined;
}
