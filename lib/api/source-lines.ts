// Where a resource is declared.
import { relative, sep } from 'node:path';
import { decode } from '../binding/decode';
import { native } from '../binding/native';
import type { SourceLine } from '../types/diff';

export function sourceAt(path: string, line: number): SourceLine {
  return { file: relative('.', path).replaceAll(sep, '/'), line };
}

/** By logical id, the line of a template's text that declares each resource. */
export async function resourceLines(text: string): Promise<Map<string, number>> {
  return new Map(Object.entries(decode<Record<string, number>>(await native.resourceLines(text))));
}
