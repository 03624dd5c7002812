import type * as Binding from '../native/binding';

const PLATFORMS = 'Linux (glibc or musl), macOS and Windows, each on x64 and arm64';

function describePlatform(): string {
  const name = `${process.platform}-${process.arch}`;
  if (process.platform !== 'linux') return name;
  const report = process.report?.getReport() as { header?: { glibcVersionRuntime?: string } } | undefined;
  return `${name} (${report?.header?.glibcVersionRuntime ? 'glibc' : 'musl'})`;
}

function load(): typeof Binding {
  try {
    return require('../native/binding');
  } catch (cause) {
    // The generated loader blames npm, and advises deleting the lock file.
    const message =
      `cfn-evaluate has no binary that loads on ${describePlatform()}. It builds for ${PLATFORMS}. ` +
      'Install Rust, then install the package from its git URL without --ignore-scripts, ' +
      'or run `npm run build` in a checkout.';
    throw Object.assign(new Error(message, { cause }), { code: 'BINARY_NOT_FOUND' });
  }
}

export const native: typeof Binding = load();
export type { Connections, Evaluator, Lookups } from '../native/binding';
