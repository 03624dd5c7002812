// A slip in `--parameter` leaves a value, which may be a secret, where a stack or a file belongs. No error quotes it.

interface Token {
  kind: string;
  name?: string;
  value?: string;
}

const PARAMETER_FLAGS = ['parameter', 'parameters-file'];

/** The words that may be a parameter's value, or a part of one: `Pw= hunter2`, `A=1 Pw=hunter2`, `Pw=two words`. */
export function possibleSlips(tokens: Token[]): string[] {
  const slips: string[] = [];
  let followsParameter = false;
  for (const { kind, name = '', value = '' } of tokens) {
    if (kind !== 'positional') followsParameter = name === 'parameter';
    const standsAlone = kind === 'positional' && followsParameter;
    const isPair = value.includes('=') && (kind === 'positional' || PARAMETER_FLAGS.includes(name));
    if (value !== '' && (standsAlone || isPair)) slips.push(value);
  }
  return slips;
}

export function withoutSlips(message: string, slips: string[]): string {
  let screened = message;
  for (const slip of slips) {
    const word = new RegExp(`(?<![\\w-])${slip.replace(/[^\w\s]/g, '\\$&')}(?![\\w-])`, 'g');
    screened = screened.replace(word, '…');
  }
  if (screened === message) return message;
  return `${screened} (a word is left out, since it may be a parameter's value: give each KEY=VALUE a --parameter of its own, and quote a value with a space)`;
}

/** Whether a word stands alone after `--parameter KEY=`. It would be sent to AWS, and printed, as a stack's name. */
export function hasDetachedValue(tokens: Token[]): boolean {
  const endsAtKey = (token?: Token): boolean => token?.name === 'parameter' && /^[^=]*=$/.test(token.value ?? '');
  return tokens.some(({ kind }, index) => kind === 'positional' && endsAtKey(tokens[index - 1]));
}
