// `--parameters-file`. No error quotes a value, which may be a secret.
import type * as Yaml from 'yaml';
import { isRecord } from '../objects';
import { MIB } from '../read-bytes';
import type { ParameterValue } from '../types/options';
import { nameOf, readText } from './files';

/** CloudFormation takes 200 parameters of 4 KiB each. */
const MOST_BYTES = 4 * MIB;

/** An error quotes only a key of this shape. Any other key may hold a value, as `Pw:hunter2` does. */
const PARAMETER_NAME = /^(AWS::)?[A-Za-z0-9]+$/;
const STARTS_AS_JSON = /^\s*([{[]|\/[/*])/;
const HOLDS_JSON_COMMENT = /(^|\s)\/[/*]/;

const PROBLEMS: Partial<Record<Yaml.ErrorCode, string>> = {
  MULTIPLE_DOCS: 'a second YAML document starts',
  TAB_AS_INDENT: 'YAML is indented with a tab, not spaces,',
  TAG_RESOLVE_FAILED: 'a tag such as !Ref stands for a value',
};

/** Reads JSON or YAML. Every scalar stays the text that was written: `1.10` and `007` are not numbers here. */
function parse(fileName: string, text: string): unknown {
  const yaml: typeof Yaml = require('yaml');
  const lineCounter = new yaml.LineCounter();
  const refusal = (problem: string, offset = 0): Error =>
    new Error(`Cannot read ${fileName}: ${problem} at line ${lineCounter.linePos(offset).line}`);

  const document = yaml.parseDocument(text.replace(/\r\n?/g, '\n'), {
    schema: 'failsafe',
    customTags: ['null'],
    merge: true,
    lineCounter,
    // The library's own check compares each key with every other.
    uniqueKeys: false,
  });
  const isJson = STARTS_AS_JSON.test(text);
  // YAML would take a comment in JSON for a part of the key or value beside it.
  const isJsonComment = (scalar: Yaml.Scalar): boolean =>
    isJson && scalar.type === 'PLAIN' && HOLDS_JSON_COMMENT.test(scalar.source ?? '');
  const anchors = new Set<string | undefined>();
  yaml.visit(document, {
    Map(_, map) {
      anchors.add(map.anchor);
      const keys = new Set<unknown>();
      for (const { key, value } of map.items) {
        if (!yaml.isScalar(key)) continue;
        // In braces, `Pw:hunter2` is a key with no value, and so is the `b` of `Pw: a,b`.
        if (value === null && !isJsonComment(key)) {
          throw refusal('a colon needs a space after it, or a value with a comma needs quotes,', key.range?.[0]);
        }
        if (keys.has(key.value)) throw refusal('a key appears twice', key.range?.[0]);
        keys.add(key.value);
      }
    },
    Seq(_, list) {
      anchors.add(list.anchor);
    },
    Scalar(_, scalar) {
      anchors.add(scalar.anchor);
      if (isJsonComment(scalar)) throw refusal('a comment needs #, not a slash,', scalar.range?.[0]);
    },
    Alias(_, alias) {
      if (!anchors.has(alias.source)) throw refusal('a value that starts with * needs quotes', alias.range?.[0]);
    },
  });

  const error = document.errors[0] ?? document.warnings.find((warning) => warning.code in PROBLEMS);
  if (error) throw refusal(PROBLEMS[error.code] ?? 'it is not valid JSON or YAML', error.pos[0]);
  return document.toJS();
}

function entriesOf(fileName: string, content: unknown): [name: unknown, value: unknown][] {
  if (isRecord(content)) {
    if (isRecord(content.Resources)) throw new Error(`${fileName} is a template; give it with --template`);
    // In a plain map, a parameter called Parameters has text for its value.
    const isWrapped = isRecord(content.Parameters) || Array.isArray(content.Parameters);
    return isWrapped ? entriesOf(fileName, content.Parameters) : Object.entries(content);
  }
  if (!Array.isArray(content)) throw new Error(`${fileName} must hold a list or a map of parameters`);
  if (isListOfText(content)) return content.map((pair) => splitPair(fileName, pair));
  const changed = content.filter((item) => String(item?.UsePreviousValue).toLowerCase() !== 'true');
  return changed.map((item) => [item?.ParameterKey, item?.ParameterValue]);
}

function splitPair(fileName: string, pair: string): [key: string, value: string] {
  const keyLength = pair.indexOf('=');
  // Base64 may end in `==`, so a bare secret would pass for a key whose value is `=`.
  if (keyLength < 1 || pair.slice(keyLength) === '==')
    throw new Error(`A list of strings in ${fileName} takes KEY=VALUE`);
  return [pair.slice(0, keyLength), pair.slice(keyLength + 1)];
}

function isListOfText(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string');
}

/** Reads the AWS CLI's list of objects or of `KEY=VALUE`, CodePipeline's `{"Parameters": ...}`, or a plain map. */
export async function readParametersFile(path: string): Promise<Map<string, ParameterValue>> {
  const fileName = nameOf(path);
  const content = parse(fileName, await readText(path, MOST_BYTES));
  const parameters = new Map<string, ParameterValue>();
  for (const [name, value] of entriesOf(fileName, content)) {
    if (typeof name !== 'string') {
      throw new Error(`Each item in ${fileName} needs a ParameterKey and a ParameterValue`);
    }
    const parameter = PARAMETER_NAME.test(name) ? `the parameter '${name}'` : 'a parameter with an invalid name';
    if (parameters.has(name)) throw new Error(`${fileName} gives ${parameter} twice`);
    if (typeof value !== 'string' && !isListOfText(value)) {
      throw new Error(`${fileName} gives ${parameter} no text, number or list as its value`);
    }
    parameters.set(name, value);
  }
  return parameters;
}
