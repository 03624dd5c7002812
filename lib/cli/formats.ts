// JSON and YAML. They are written from JavaScript's values, so that they match what a program gets from the library.
import type * as Yaml from 'yaml';
import { mapValues } from '../objects';
import type { Data } from '../types/wire';
import { escapeControls, unicodeEscape } from './terminal';

/** The result for an app, which has `stacks`, or for a stack. */
interface Result {
  stacks?: Record<string, Result>;
  nestedStacks?: Record<string, Result>;
  stats?: unknown;
}

/** Text that no version of YAML takes for anything else, once the keywords are ruled out. */
const PLAIN = /^(?!(y|n|yes|no|on|off|true|false|null|e\d*)$)[a-z]([\w.:/-]*[\w/])?$/i;
/** YAML 1.1 takes these for line ends, or forbids them, even between quotes. */
const UNPRINTABLE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** YAML 1.1 takes `1e-7` for text: a number with an exponent needs a point. */
const BARE_EXPONENT: Yaml.ScalarTag = {
  tag: 'tag:yaml.org,2002:float',
  default: true,
  test: /^-?\d\.0e[-+]\d+$/,
  identify: (value) => typeof value === 'number' && /^-?\de/.test(String(value)),
  resolve: Number,
  stringify: ({ value }) => String(value).replace('e', '.0e'),
};

export function asJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** The text reads back as the same data in YAML 1.1, which CloudFormation uses, and in 1.2. */
function asYaml(value: unknown): string {
  const yaml: typeof Yaml = require('yaml');
  const document = new yaml.Document(value, {
    aliasDuplicateObjects: false,
    customTags: (tags) => [BARE_EXPONENT, ...tags],
  });
  yaml.visit(document, {
    Scalar(_, scalar) {
      if (typeof scalar.value === 'string' && !PLAIN.test(scalar.value)) scalar.type = 'QUOTE_DOUBLE';
    },
  });
  const text = document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
  return text.replace(UNPRINTABLE, unicodeEscape);
}

/** Without `stats`, the same deployment always prints the same text. */
function withoutStats({ stats: _, ...result }: Result): Result {
  const key = result.stacks ? 'stacks' : 'nestedStacks';
  return { ...result, [key]: mapValues(result[key] ?? {}, withoutStats) };
}

export function encodeData(data: Data, result: Result, isForTerminal = false): string {
  const shown = data.kind === 'part' ? data.value : data.hasStats ? result : withoutStats(result);
  const text = data.isYaml ? asYaml(shown) : asJson(shown);
  return isForTerminal ? escapeControls(text) : text;
}
