// The CLI bundles its own evaluator, whose export cannot be replaced. So each method of its prototype is
// handed to a twin of this package's class.
import { readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { EvaluateCloudFormationTemplate, EvaluateCloudFormationTemplateProps } from '../index';
import { checkShape, type EvaluatorModule, PATCHED, PUBLIC_METHODS, Unrecognised } from './shape';

/** The fields of the CLI's evaluator. */
interface CliEvaluator extends Omit<EvaluateCloudFormationTemplateProps, 'parameters' | 'unavailableParameters'> {
  refValues: Map<string, { type: 'resolved'; value: unknown } | { type: 'unavailable' }>;
}

export function mainScript(): string | undefined {
  try {
    return process.argv[1] && realpathSync(process.argv[1]);
  } catch {
    return undefined;
  }
}

/** The folder of the `aws-cdk` package whose command this process runs, wherever it is installed. */
export function runningCli(): string | undefined {
  const script = mainScript();
  if (!script || basename(script) !== 'cdk') return undefined;
  try {
    const root = dirname(dirname(script));
    const { name } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
    // The package `cdk` is an alias that requires it.
    if (name === 'cdk') return dirname(require.resolve('aws-cdk/package.json', { paths: [root] }));
    return name === 'aws-cdk' ? root : undefined;
  } catch {
    return undefined;
  }
}

/** Builds one evaluator, to see that each prop is kept where a twin will look for it. */
function checkFields({ EvaluateCloudFormationTemplate: Class }: EvaluatorModule): void {
  const props = {
    stackArtifact: {},
    stackName: 's',
    template: {},
    account: 'a',
    region: 'r',
    partition: 'p',
    sdk: {},
    nestedStacks: {},
    lookups: {},
  };
  const sample = new Class({ ...props, parameters: { Given: 'v' }, unavailableParameters: ['Hidden'] }) as CliEvaluator;
  const moved = Object.entries(props).find(([name, value]) => sample[name as keyof CliEvaluator] !== value);
  if (moved) throw new Unrecognised(`its evaluator does not keep ${moved[0]} as expected`);
  const kept = JSON.stringify(['Given', 'Hidden'].map((name) => sample.refValues?.get?.(name)));
  if (kept !== '[{"type":"resolved","value":"v"},{"type":"unavailable"}]') {
    throw new Unrecognised('its evaluator does not keep parameters as expected');
  }
}

function propsOf(evaluator: CliEvaluator): EvaluateCloudFormationTemplateProps {
  const values = [...evaluator.refValues];
  return {
    ...evaluator,
    parameters: Object.fromEntries(values.flatMap(([name, it]) => (it.type === 'resolved' ? [[name, it.value]] : []))),
    unavailableParameters: values.filter(([, it]) => it.type !== 'resolved').map(([name]) => name),
  };
}

export function patchCli(root: string): void {
  const cli = require(join(root, 'lib', 'index.js'));
  checkShape(cli);
  const { prototype } = cli.EvaluateCloudFormationTemplate;
  if (prototype[PATCHED]) return;
  checkFields(cli);
  const ours: typeof import('../index') = require('../index');
  const twins = new WeakMap<object, EvaluateCloudFormationTemplate>();

  // Hotswap falls back only on the bundle's own exception.
  const translate = (error: unknown): never => {
    if (error instanceof ours.CfnUnsupportedFunctionException && cli.CfnUnsupportedFunctionException) {
      throw Object.assign(new cli.CfnUnsupportedFunctionException(error.functionName), { message: error.message });
    }
    if (!(error instanceof ours.CfnEvaluationException)) throw error;
    throw new cli.CfnEvaluationException(error.message, 'cause' in error ? { cause: error.cause } : undefined);
  };
  const wrapNested = (result: unknown): unknown => {
    if (!(result instanceof ours.EvaluateCloudFormationTemplate)) return result;
    const standIn = Object.assign(Object.create(prototype), { stackArtifact: result.stackArtifact });
    twins.set(standIn, result);
    return standIn;
  };

  for (const name of PUBLIC_METHODS) {
    prototype[name] = function (this: CliEvaluator, ...args: unknown[]): unknown {
      const twin = twins.get(this) ?? new ours.EvaluateCloudFormationTemplate(propsOf(this));
      twins.set(this, twin);
      const result: unknown = Reflect.apply(twin[name], twin, args);
      return result instanceof Promise ? result.then(wrapNested, translate) : result;
    };
  }
  prototype[PATCHED] = true;
}
