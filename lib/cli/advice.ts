// The one line that tells of an error. The engine words its own errors for the command.
import { faultOf } from '../api/invalid-option';
import { InvalidTemplateError } from '../errors';
import { MFA_ADVICE } from '../mfa-advice';
import type { Arguments } from './arguments';
import { nameOf } from './files';
import { withoutSlips } from './slips';

/** The options that a user of the command can get wrong. */
const FLAG_OF_OPTION: Record<string, string> = {
  attributes: '--attribute',
  parameters: '--parameter',
  physicalIds: '--physical-id',
  region: '--region',
  stacks: 'What follows --app',
};

function messageOf(error: unknown, templateFile?: string): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof InvalidTemplateError && templateFile) return `${nameOf(templateFile)}: ${error.message}`;
  const fault = faultOf(error);
  if (fault && fault.option in FLAG_OF_OPTION) return `${FLAG_OF_OPTION[fault.option]} ${fault.problem}`;
  return error.message.replace(MFA_ADVICE.library, MFA_ADVICE.command);
}

export function explain(error: unknown, args?: Arguments): string {
  const message = messageOf(error, args?.values.template);
  return args ? withoutSlips(message, args.slips) : message;
}
