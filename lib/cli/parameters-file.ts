import type * as Yaml from 'yaml';
import { isRecord } from '../objects';
import type { ParameterValue } from '../types/options';
import { pairs } from './arguments';
import { nameOf, readText } from './files';
import { UsageError } from './usage-error';

type Entry = [name: string, value: ParameterValue];

const PROBLEMS: Partial<Record<Yaml.ErrorCode, string>> = {
  DUPLICATE_KEY: 'a key appears twice',
  MULTIPLE_DOCS: 'a second YAML document starts',
  TAB_AS_INDENT: 'YAML is indented with a tab, not spaces,',
  TAG_RESOLVE_FAILED: 'a tag such as !Ref stands for a value',
};

/** JSON or YAML. Every scalar stays the text that was written: `1.10` and `007` are not numbers here. */
function parse(path: string, text: string): unknown {
  const yaml: typeof Yaml = require('yaml');
  const lineCounter = new yaml.LineCounter();
  const refusal = (problem: string, offset = 0): UsageError =>
    new UsageError(`Cannot read ${path}: ${problem} at line ${lineCounter.linePos(offset).line}`);
  const options = { schema: 'failsafe', merge: true, lineCounter };
  const document = yaml.parseDocument(text.replace(/\r\n?/g, '\n'), { ...options, customTags: ['null'] });
  const isJson = /^\s*([{[]|\/[/*])/.test(text);
  yaml.visit(document, {
    Scalar(_, { type, source = '', range }) {
      // YAML would take a comment in JSON for a part of the key or value beside it.
      if (isJson && type === 'PLAIN' && /(^|\s)\/[/*]/.test(source))
        throw refusal('a comment needs #, not a slash,', range?.[0]);
    },
    Alias(_, alias) {
      if (!alias.resolve(document)) throw refusal('a value that starts with * needs quotes', alias.range?.[0]);
    },
  });
  const [error] = [...document.errors, ...document.warnings.filter(({ code }) => code in PROBLEMS)];
  // The library's message quotes the line, which may hold a secret.
  if (error) throw refusal(PROBLEMS[error.code] ?? 'it is not valid JSON or YAML', error.pos[0]);
  return document.toJS();
}

function entriesOf(path: string, content: unknown): [unknown, unknown][] {
  if (isRecord(content)) {
    if (isRecord(content.Resources)) throw new UsageError(`${path} is a template; give it with --template`);
    // In a plain map, a parameter called Parameters has text for its value.
    const { Parameters } = content;
    return typeof Parameters === 'object' && Parameters ? entriesOf(path, Parameters) : Object.entries(content);
  }
  if (!Array.isArray(content)) throw new UsageError(`${path} must hold a list or a map of parameters`);
  if (content.every((item) => typeof item === 'string')) return pairs(`A list of strings in ${path}`, content);
  const changed = content.filter((item) => !/^true$/i.test(item?.UsePreviousValue));
  return changed.map((item) => [item?.ParameterKey, item?.ParameterValue]);
}

/** The AWS CLI's list of objects or of `KEY=VALUE`, CodePipeline's `{"Parameters": ...}`, or a plain map. */
export async function readParametersFile(file: string): Promise<Entry[]> {
  const path = nameOf(file);
  const seen = new Set<string>();
  return entriesOf(path, parse(path, await readText(file))).map(([name, value]): Entry => {
    if (typeof name !== 'string')
      throw new UsageError(`Each item in ${path} needs a ParameterKey and a ParameterValue`);
    if (seen.has(name)) throw new UsageError(`${path} gives the parameter '${name}' twice`);
    seen.add(name);
    if (typeof value === 'string' || (Array.isArray(value) && value.every((it) => typeof it === 'string')))
      return [name, value];
    throw new UsageError(`${path} gives the parameter '${name}' no text, number or list as its value`);
  });
}
