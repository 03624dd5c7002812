// The folder of a cloud assembly, and its files.
import { invalidOption } from '../api/invalid-option';
import { CfnEvaluateError, InvalidOptionsError } from '../errors';
import { isRecord } from '../objects';
import { MOST_FILE_BYTES, readBytes } from '../read-bytes';

/** A directory, a `CloudAssembly`, or what `Toolkit.synth()` gives. */
export type CloudAssemblyLike =
  string | { readonly directory: string } | { readonly cloudAssembly: { readonly directory: string } };

export function directoryOf(assembly: unknown): string | undefined {
  let directory = assembly;
  if (isRecord(assembly)) {
    directory = isRecord(assembly.cloudAssembly) ? assembly.cloudAssembly.directory : assembly.directory;
  }
  return typeof directory === 'string' && directory !== '' ? directory : undefined;
}

/** Objects that are passed by mistake in place of an assembly, each recognised by a method. */
const UNFINISHED_ASSEMBLIES = [
  { method: 'produce', problem: 'is a cloud assembly source', remedy: 'pass what `await toolkit.synth(source)` gives' },
  { method: 'synth', problem: 'is an app or a stage', remedy: 'pass what its `synth()` gives' },
  { method: 'then', problem: 'is a promise', remedy: 'await it first' },
];

export function checkIsSynthesized(assembly: unknown): void {
  if (!isRecord(assembly) || directoryOf(assembly) !== undefined) return;
  const unfinished = UNFINISHED_ASSEMBLIES.find(({ method }) => typeof assembly[method] === 'function');
  if (unfinished) throw invalidOption('assembly', `${unfinished.problem}; ${unfinished.remedy}`);
}

export function parseJson(file: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    // The parser's own message quotes the text, which may hold a secret.
    throw new Error(`${file} is not valid JSON`, { cause });
  }
}

/** Callers read one file at a time, so the event loop turns between two files. */
export class AssemblyReader {
  /** Every file that has been asked for. */
  readonly paths = new Set<string>();

  constructor(
    readonly directory: string,
    private readonly signal?: AbortSignal,
  ) {}

  async text(path: string): Promise<string> {
    this.signal?.throwIfAborted();
    this.paths.add(path);
    const bytes = await readBytes(path, MOST_FILE_BYTES);
    return bytes.toString('utf8');
  }

  async json(path: string): Promise<unknown> {
    return parseJson(path, await this.text(path));
  }

  /** Runs `read`, and reports any failure as an unreadable cloud assembly. */
  async blamingAssembly<T>(read: () => Promise<T>): Promise<T> {
    try {
      return await read();
    } catch (cause) {
      this.signal?.throwIfAborted();
      if (cause instanceof CfnEvaluateError) throw cause;
      const { code, message } = cause as NodeJS.ErrnoException;
      const remedy = code === 'ENOTDIR' ? 'name the folder, such as cdk.out' : 'run `cdk synth` to write it';
      const problem = `Cannot read the cloud assembly in ${this.directory} (${message})`;
      throw new InvalidOptionsError(`${problem}; ${remedy}`, { cause });
    }
  }
}
