// `cdk watch` does not keep deployed parameters. With `--hotswap-fallback`, the evaluator's refusal of a `Default`
// would therefore start a full deployment that resets every parameter of the stack.

/** The options of the toolkit's `Deployments.deployStack` that matter to `register`. */
interface DeployStackOptions {
  stack?: object;
  /** Only those that the user gave. */
  parameters?: Record<string, unknown>;
  deploymentMethod?: { fallback?: unknown };
  /** `cdk deploy` always sets it, and `cdk watch` never does. */
  usePreviousParameters?: boolean;
}

export interface DeploymentsModule {
  Deployments?: { prototype: { deployStack?: (options: DeployStackOptions, ...rest: unknown[]) => unknown } };
}

/** Makes a hotswap that may fall back keep the deployed parameters, unless the user has said otherwise. */
export function keepParametersOnFallback(cli: object): void {
  const prototype = (cli as DeploymentsModule).Deployments?.prototype;
  const deployStack = prototype?.deployStack;
  if (!prototype || !deployStack) return;
  prototype.deployStack = function (options, ...rest) {
    if (options.deploymentMethod?.fallback && options.usePreviousParameters === undefined) {
      return deployStack.call(this, { ...options, usePreviousParameters: true }, ...rest);
    }
    return deployStack.call(this, options, ...rest);
  };
}
