// The library's messages, in the command's terms.
import { CfnEvaluateError } from '../errors';
import { nameOf } from './files';

const FLAGS: [option: string, flag: string][] = [
  ['in `parameters`', 'with --parameter'],
  ['in `attributes`', 'with --attribute'],
  ['set `revealSecrets`', 'pass --reveal-secrets'],
  ["; pass a file's contents, not its path", ''],
  ['its `stackName`', 'its name'],
  ['`stackName`', "a stack's name"],
  ['`template`', '--template'],
  ['`region`', '--region'],
  ['`record`', '--record'],
  ['`parameters`', '--parameter'],
  ['`attributes`', '--attribute'],
];

const LOG_IN = 'log in again (for example with `aws sso login`), or pass --profile';

const REMEDIES: [cause: RegExp, remedy: string][] = [
  [/no credentials were found/, 'set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, log in, or pass --profile'],
  [/is not in the AWS configuration/, 'check --profile'],
  [/^(CredentialsProviderError|ExpiredToken|RequestExpired)/, LOG_IN],
  [/^(InvalidClientTokenId|UnrecognizedClient|InvalidCredentials|SignatureDoesNotMatch)/, `check the keys, ${LOG_IN}`],
  [/^AccessDenied/, 'allow that call in IAM, or pass --profile'],
  [/^WrongAccount/, 'pass --profile for that account, or select other stacks'],
  [/^(NetworkError|TimeoutError)/, 'check the network, the region and any proxy'],
  [/^(Throttling|RequestLimitExceeded)/, 'try again in a moment'],
];

export function inFlags(message: string): string {
  return FLAGS.reduce((text, [option, flag]) => text.replaceAll(option, flag), message);
}

/** What went wrong and what to do. */
export function explain(error: unknown, templateFile?: string): string {
  if (!(error instanceof CfnEvaluateError)) return error instanceof Error ? error.message : String(error);
  if (error.code === 'INVALID_TEMPLATE' && templateFile) {
    return `${nameOf(templateFile)}: ${inFlags(error.message)}`;
  }
  const remedy = error.code === 'AWS_ERROR' && REMEDIES.find(([cause]) => cause.test(String(error.cause)))?.[1];
  return remedy ? `${error.message.replace(/\.$/, '')}; ${remedy}` : inFlags(error.message);
}
