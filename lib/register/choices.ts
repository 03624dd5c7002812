// Learns which parameters the user gave, which the toolkit does not tell its evaluator.
import { noteChosenParameters } from '../chosen-parameters';
import type { DeploymentsModule } from './fallback';

/** Makes each deployment note the user's parameters. If this cannot be patched, the evaluator just trusts fewer values. */
export function noteChoicesOfDeployments(module: object): void {
  const prototype = (module as DeploymentsModule).Deployments?.prototype;
  const deployStack = prototype?.deployStack;
  if (!prototype || !deployStack) return;
  prototype.deployStack = function (options, ...rest) {
    if (options.stack) noteChosenParameters(options.stack, options.parameters);
    return deployStack.call(this, options, ...rest);
  };
}
