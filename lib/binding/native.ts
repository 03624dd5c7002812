// Loads the addon for this platform.
import type * as Binding from '../../native/binding';

const PLATFORMS = 'Linux (glibc 2.28 or later, or musl), macOS and Windows, each on x64 and arm64';

/** Such as `darwin-arm64` or `linux-x64 (glibc 2.26)`. */
function describePlatform(): string {
  const name = `${process.platform}-${process.arch}`;
  if (process.platform !== 'linux') return name;
  const report = process.report?.getReport() as { header?: { glibcVersionRuntime?: string } } | undefined;
  const glibc = report?.header?.glibcVersionRuntime;
  return glibc ? `${name} (glibc ${glibc})` : `${name} (musl)`;
}

/** Node gives each module its file's name. In a bundle, `module.filename` is missing, or names the bundle. */
function isBundled(): boolean {
  return !/binding[\\/]native\.js$/.test(module.filename ?? '');
}

function advice(): string {
  if (isBundled()) {
    return (
      'cfn-evaluate has been bundled, and cannot load its native addon from a bundle. Mark the package as external ' +
      '(`--external:cfn-evaluate` in esbuild, `externals` in webpack), and install it where the bundle runs.'
    );
  }
  return (
    `cfn-evaluate has no binary that loads on ${describePlatform()}. ` +
    `A release's tarball has one for ${PLATFORMS}; a tarball from \`npm pack\` has only its own machine's. ` +
    'Install Rust to build your own, and then install the package from its git URL without --ignore-scripts, ' +
    'or run `npm run build` in a checkout.'
  );
}

function load(): typeof Binding {
  try {
    const binding: typeof Binding = require('../../native/binding');
    // A bundler may put a path, or an empty object, in place of the binary.
    if (typeof binding.evaluate !== 'function') throw new Error('What was loaded is not the addon');
    return binding;
  } catch (cause) {
    // The generated loader's own message blames npm, and advises deleting the lock file.
    throw Object.assign(new Error(advice(), { cause }), { code: 'BINARY_NOT_FOUND' });
  }
}

export const native: typeof Binding = load();
export type { Command, Connections, Evaluator, Lookups, Texts } from '../../native/binding';
