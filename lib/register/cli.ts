// The CLI bundles its own evaluator, whose export cannot be replaced. So each method of its prototype is
// handed to a twin: an instance of this package's class, with the same props.
import { join } from 'node:path';
import type { EvaluateCloudFormationTemplate } from '../index';
import { noteChoicesOfDeployments } from './choices';
import { type CliEvaluator, checkProps, propsOf } from './cli-props';
import { keepParametersOnFallback } from './fallback';
import { checkShape, type EvaluatorModule, PATCHED, PUBLIC_METHODS } from './shape';

type ThisPackage = typeof import('../index');

/** An evaluation failure as the bundle's own exception, the only one that hotswap falls back on. */
function asCliError(error: unknown, cli: EvaluatorModule, ours: ThisPackage): unknown {
  if (error instanceof ours.CfnUnsupportedFunctionException && cli.CfnUnsupportedFunctionException) {
    return Object.assign(new cli.CfnUnsupportedFunctionException(error.functionName), { message: error.message });
  }
  if (error instanceof ours.CfnEvaluationException) {
    return new cli.CfnEvaluationException(error.message, 'cause' in error ? { cause: error.cause } : undefined);
  }
  return error;
}

/** Hands the evaluations of the CLI in a folder to this package. If it throws, nothing was changed. */
export function patchCli(root: string): void {
  const cli = require(join(root, 'lib', 'index.js'));
  checkShape(cli);
  const { prototype } = cli.EvaluateCloudFormationTemplate;
  if (prototype[PATCHED]) return;
  checkProps(cli);

  // The addon is loaded only in a process that has something to patch.
  const ours: ThisPackage = require('../index');
  const twins = new WeakMap<object, EvaluateCloudFormationTemplate>();

  function twinOf(evaluator: CliEvaluator): EvaluateCloudFormationTemplate {
    let twin = twins.get(evaluator);
    if (!twin) {
      twin = new ours.EvaluateCloudFormationTemplate(propsOf(evaluator));
      twins.set(evaluator, twin);
    }
    return twin;
  }

  /** A nested evaluator becomes an instance of the bundle's class. Any other result stays as it is. */
  function asCliResult(result: unknown): unknown {
    if (!(result instanceof ours.EvaluateCloudFormationTemplate)) return result;
    const standIn = Object.assign(Object.create(prototype), { stackArtifact: result.stackArtifact });
    twins.set(standIn, result);
    return standIn;
  }

  for (const name of PUBLIC_METHODS) {
    // An older CLI has fewer methods.
    if (!(name in prototype)) continue;
    prototype[name] = function (this: CliEvaluator, ...args: unknown[]): unknown {
      const twin = twinOf(this);
      const result: unknown = Reflect.apply(twin[name], twin, args);
      if (!(result instanceof Promise)) return result;
      return result.then(asCliResult, (error) => Promise.reject(asCliError(error, cli, ours)));
    };
  }
  keepParametersOnFallback(cli);
  noteChoicesOfDeployments(cli);
  prototype[PATCHED] = true;
}
