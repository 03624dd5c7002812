// What the command adds to a call, and what it gets back. The rules are in the engine's `command` module.
import type { Json, ReportCode } from '../types/results';

export interface CommandFlags {
  select?: string;
  /** The target at which `select` starts. */
  resource?: string;
  explain?: string;
  uses?: string;
  /** `TARGET` or `TARGET.Attribute`. */
  get?: string;
  /** `--format env`. */
  asVariables: boolean;
  strict: boolean;
  /** The codes of the reports that do not fail `--strict`. */
  allow: string[];
  /** The names of `--fail-on`. */
  failOn: string[];
  accept: string[];
  isApp: boolean;
}

export interface Selection {
  /** It is absent if there is nothing to print. */
  value?: Json;
  isResolved: boolean;
}

export interface Cause {
  code: ReportCode;
  reason: string;
  path: string;
  /** Its index in the stack's `unresolved`, if it is there. */
  report: number | null;
}

export interface StackReview {
  /** The id of the top-level stack, and then the logical id of each nested stack on the way. */
  ids: [string, ...string[]];
  warnings: string[];
  causes: Cause[];
}

export interface Review {
  /** Why the selection cannot be made. */
  refusal: string | null;
  selection: Selection | null;
  /** What `--explain` or `--uses` prints, for a person and for a program. */
  listing: { lines: Line[]; data: Json } | null;
  /** Whether a report would fail `--strict`. */
  hasFailingReport: boolean;
  /** Whether a warning would fail `--strict`. */
  hasFailingWarning: boolean;
  /** Nested stacks included. */
  stacks: StackReview[];
}

/** Why a variable has no value, in the command's terms. */
export interface MissingVariable {
  name: string | null;
  path: string;
  code: ReportCode;
  reason: string;
}

export interface EnvironmentReview {
  warnings: string[];
  missing: MissingVariable[];
}

export type Style = 'plain' | 'bold' | 'dim' | 'red' | 'green' | 'yellow';
export type Line = [style: Style, text: string][];

export interface DiffReview {
  /** The whole text, warnings included. The last line sums up the others. */
  lines: Line[];
  /** For a format that is not text. */
  warnings: string[];
  /** Why `--accept` cannot be applied. */
  refusal: string | null;
  /** Why the exit status is 2, if it is. */
  failure: string | null;
}
