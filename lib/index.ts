export { diffTemplate, evaluateTemplate, formatDiff } from './api/entry';
export { SharedLookups } from './api/shared-lookups';
export type { CloudAssemblyLike } from './app/assembly';
export type { DiffAppOptions } from './app/diff-app';
export { diffApp, evaluateApp, evaluateEnvironment } from './app/entry';
export type { EvaluateAppOptions, EvaluateAppResult } from './app/evaluate-app';
export type { EvaluateEnvironmentOptions } from './app/evaluate-environment';
export {
  AwsError,
  CfnEvaluateError,
  CfnEvaluationException,
  CfnUnsupportedFunctionException,
  type ErrorCode,
  InvalidOptionsError,
  InvalidTemplateError,
  LimitExceededError,
  StackNotFoundError,
} from './errors';
export { type BestEffortOptions, evaluateTemplateBestEffort } from './toolkit/best-effort';
export { EvaluateCloudFormationTemplate } from './toolkit/evaluator';
export { type Intrinsic, parseIntrinsic } from './toolkit/intrinsic';
export type * from './toolkit/types';
export type * from './types/diff';
export type * from './types/environment';
export type * from './types/options';
export type * from './types/results';
export type * from './types/sdk';
