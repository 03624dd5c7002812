/** The keys of a dotted path, in which `\.` is a dot inside a key. */
export function splitPath(path: string): string[] {
  return path.split(/(?<!\\)\./).map((key) => key.replaceAll('\\.', '.'));
}
