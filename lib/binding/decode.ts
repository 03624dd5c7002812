// Reads the addon's answers, and builds the errors that they describe.
import {
  AwsError,
  CfnEvaluateError,
  CfnEvaluationException,
  CfnUnsupportedFunctionException,
  type ErrorCode,
  InvalidOptionsError,
  InvalidTemplateError,
  LimitExceededError,
  StackNotFoundError,
} from '../errors';
import type { Cause, Thrown } from '../types/wire';
import { recall } from './thrown';

function causeOf(cause: Cause): { cause: unknown } {
  return recall(cause.thrown) ?? { cause: Object.assign(new Error(cause.message), { name: cause.name }) };
}

function buildError({ code, message, line, column, functionName, cause }: Thrown): Error {
  const options = cause ? causeOf(cause) : undefined;
  switch (code) {
    case 'UNRESOLVED':
      if (functionName) return new CfnUnsupportedFunctionException(functionName, message);
      return new CfnEvaluationException(message, options);
    case 'STACK_NOT_FOUND':
      return new StackNotFoundError(message, options);
    case 'INVALID_TEMPLATE':
      return new InvalidTemplateError(message, line ?? undefined, column ?? undefined);
    case 'INVALID_OPTIONS':
      return new InvalidOptionsError(message);
    case 'LIMIT_EXCEEDED':
      return new LimitExceededError(message);
    case 'AWS_ERROR':
      return new AwsError(message, options);
    default:
      return new CfnEvaluateError(code as ErrorCode, message);
  }
}

/** The value in the addon's answer. With `rethrows`, what an `sdk` threw is thrown as it is, not wrapped. */
export function decode<T>(text: string, rethrows = false): T {
  const { value, error } = JSON.parse(text) as { value: T; error?: Thrown };
  if (!error) return value;
  if (rethrows && error.code !== 'UNRESOLVED' && error.cause) {
    const original = recall(error.cause.thrown);
    if (original) throw original.cause;
  }
  throw buildError(error);
}
