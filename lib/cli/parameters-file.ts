import type * as Yaml from 'yaml';
import { isRecord } from '../objects';
import type { ParameterValue } from '../types/options';
import { pairs } from './arguments';
import { readText } from './files';
import { UsageError } from './usage-error';

type Entry = [name: string, value: ParameterValue];

/** JSON or YAML. Every scalar stays the text that was written: `1.10` and `007` are not numbers here. */
function parse(path: string, text: string): unknown {
  const yaml: typeof Yaml = require('yaml');
  const lineCounter = new yaml.LineCounter();
  const document = yaml.parseDocument(text, { schema: 'failsafe', customTags: ['null'], merge: true, lineCounter });
  const [error] = document.errors;
  if (error) {
    // The library's message quotes the line, which may hold a secret.
    const problem = error.code === 'DUPLICATE_KEY' ? 'a key appears twice' : 'it is not valid JSON or YAML';
    throw new UsageError(`Cannot read ${path}: ${problem} at line ${lineCounter.linePos(error.pos[0]).line}`);
  }
  yaml.visit(document, {
    Scalar(_, { type, source = '', range }) {
      // YAML would take a `//` comment in JSON for a part of the next key.
      if (type !== 'PLAIN' || !/^\/[/*]/.test(source) || !/^\s*[{[]/.test(text)) return;
      throw new UsageError(
        `Cannot read ${path}: line ${lineCounter.linePos(range?.[0] ?? 0).line} has a comment; use #`,
      );
    },
  });
  return document.toJS();
}

function entriesOf(path: string, content: unknown): [unknown, unknown][] {
  if (isRecord(content)) {
    // In a plain map, a parameter called Parameters has text for its value.
    const { Parameters } = content;
    return typeof Parameters === 'object' && Parameters ? entriesOf(path, Parameters) : Object.entries(content);
  }
  if (!Array.isArray(content)) throw new UsageError(`${path} must hold a list or a map of parameters`);
  if (content.every((item) => typeof item === 'string')) return pairs(`A list of strings in ${path}`, content);
  const changed = content.filter((item) => item?.UsePreviousValue !== 'true');
  return changed.map((item) => [item?.ParameterKey, item?.ParameterValue]);
}

/** The AWS CLI's list of objects or of `KEY=VALUE`, CodePipeline's `{"Parameters": ...}`, or a plain map. */
export async function readParametersFile(path: string): Promise<Entry[]> {
  const seen = new Set<string>();
  return entriesOf(path, parse(path, await readText(path))).map(([name, value]): Entry => {
    if (typeof name !== 'string')
      throw new UsageError(`Each item in ${path} needs a ParameterKey and a ParameterValue`);
    if (seen.has(name)) throw new UsageError(`${path} gives the parameter '${name}' twice`);
    seen.add(name);
    if (typeof value === 'string' || (Array.isArray(value) && value.every((it) => typeof it === 'string')))
      return [name, value];
    throw new UsageError(`${path} gives the parameter '${name}' no text, number or list as its value`);
  });
}
