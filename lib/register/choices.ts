// Learns which parameters the user gave, which the toolkit does not tell its evaluator.
import { noteChosenParameters } from '../chosen-parameters';
import type { DeploymentsModule } from './fallback';

/** Has each deployment note its parameters. Without that, the evaluator only doubts more of them. */
export function noteChoicesOfDeployments(module: object): void {
  const prototype = (module as DeploymentsModule).Deployments?.prototype;
  const deployStack = prototype?.deployStack;
  if (!prototype || !deployStack) return;
  prototype.deployStack = function (options, ...rest) {
    if (options.stack) noteChosenParameters(options.stack, options.parameters);
    return deployStack.call(this, options, ...rest);
  };
}
