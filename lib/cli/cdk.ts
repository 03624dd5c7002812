// `--cdk`: runs the project's own CDK CLI in this process, with this package's evaluator in place.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type * as Register from '../register/main';

export const CDK_FLAG = '--cdk';

/** The package `cdk` is an alias of `aws-cdk`, and under pnpm and Yarn a project sees only the one that it lists. */
const CLI_PACKAGES = ['aws-cdk', 'cdk'];

/** Node's resolver is asked, since Yarn's Plug'n'Play has no `node_modules`, and pnpm's `.bin` holds shell scripts. */
function findCli(): string {
  const projectRequire = createRequire(join(process.cwd(), 'package.json'));
  for (const name of CLI_PACKAGES) {
    try {
      return join(dirname(projectRequire.resolve(`${name}/package.json`)), 'bin', 'cdk');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'MODULE_NOT_FOUND') throw error;
    }
  }
  throw new Error(`No CDK CLI is installed for ${process.cwd()}; add aws-cdk to the project's devDependencies`);
}

/** The CLI takes over the process: its streams, its signals and its exit status. The app inherits no setting. */
export function runCdk(args: string[]): void {
  const script = findCli();
  process.argv.splice(1, Infinity, script, ...args);
  const { register }: typeof Register = require('../register/main');
  register();
  require(script);
}
