// From the command line to one call of the engine.
import { runTemplateDiff } from '../api/diff-template';
import { type PreparedStack, runTemplate, withStack } from '../api/evaluate-template';
import type { CommandFlags, DiffReview, EnvironmentReview, Review } from '../api/review';
import { type EnvironmentOutcome, type Outcome, runValue } from '../api/run';
import { loadAppDiff, loadAppEvaluation } from '../app/entry';
import type { PreparedApp } from '../app/evaluate-app';
import { runAppEnvironment, runTemplateEnvironment } from '../app/evaluate-environment';
import type { StackDiff } from '../types/diff';
import type { EvaluateEnvironmentResult } from '../types/environment';
import type { CommonOptions, ParameterValue } from '../types/options';
import type { Json, StackEvaluation } from '../types/results';
import { type Arguments, type Flags, failOnNames, inputFiles, STANDARD_INPUT, splitPairs } from './arguments';
import { readText } from './files';
import { withMfaPrompt } from './mfa';
import { readParametersFile } from './parameters-file';
import { checkRecordTarget } from './record';
import { withProgress } from './terminal';

export { handOver } from '../api/hand-over';

export interface Reviewed<Stack, Verdict> extends Outcome<Stack, Verdict> {
  review: Verdict;
  /** The context keys that an app was synthesized without. */
  missingContext: string[];
}

export type Evaluated = Reviewed<StackEvaluation, Review>;
export type Diffed = Reviewed<StackDiff, DiffReview>;
export type EvaluatedEnvironment = Reviewed<EvaluateEnvironmentResult, EnvironmentReview>;
export type EvaluatedValue = Reviewed<{ value?: Json }, EnvironmentReview>;

/** A later file wins over an earlier one, and `--parameter` over all files. */
async function readParameters(flags: Flags): Promise<Record<string, ParameterValue>> {
  let entries: [string, ParameterValue][] = [];
  for (const file of flags['parameters-file'] ?? []) entries = [...entries, ...(await readParametersFile(file))];
  return Object.fromEntries([...entries, ...splitPairs('--parameter', flags.parameter)]);
}

async function readOptions(flags: Flags): Promise<CommonOptions> {
  return {
    parameters: await readParameters(flags),
    attributes: Object.fromEntries(splitPairs('--attribute', flags.attribute)),
    physicalIds: Object.fromEntries(splitPairs('--physical-id', flags['physical-id'])),
    exports: Object.fromEntries(splitPairs('--export', flags.export)),
    ssmParameters: Object.fromEntries(splitPairs('--ssm', flags.ssm)),
    predict: flags.predict,
    usePreviousParameters: !flags['no-previous-parameters'],
    offline: flags.offline,
    revealSecrets: flags['reveal-secrets'],
    resolveDynamicReferences: flags['resolve-references'],
    region: flags.region,
    profile: flags.profile,
    record: flags.record !== undefined,
    snapshot: flags.snapshot === undefined ? undefined : await readText(flags.snapshot),
  };
}

/** The engine's two ways in, for an evaluation or for a diff. */
interface Runners<Stack, Verdict> {
  app(app: PreparedApp, options: CommonOptions, command: CommandFlags): Promise<Outcome<Stack, Verdict>>;
  template(stack: PreparedStack, options: CommonOptions, command: CommandFlags): Promise<Outcome<Stack, Verdict>>;
}

async function call<Stack, Verdict>(
  { values: flags, positionals }: Arguments,
  runners: Runners<Stack, Verdict>,
): Promise<Reviewed<Stack, Verdict>> {
  if (flags.record !== undefined) checkRecordTarget(flags.record, inputFiles(flags));
  const options = await readOptions(flags);
  const command: CommandFlags = {
    select: flags.select,
    resource: flags.resource,
    explain: flags.explain,
    uses: flags.uses,
    get: flags.get,
    asVariables: flags.format === 'env',
    strict: flags.strict ?? false,
    allow: flags.allow ?? [],
    failOn: failOnNames(flags),
    accept: flags.accept ?? [],
    isApp: flags.app !== undefined,
  };

  if (flags.app !== undefined) {
    const appOptions = { ...options, assembly: flags.app, stacks: positionals };
    const app = await loadAppEvaluation().prepareApp(appOptions, flags.diff && !flags.exclusively);
    if (flags.record !== undefined) checkRecordTarget(flags.record, app.files);
    const outcome = await withProgress((onProgress) =>
      runners.app(app, { ...options, ...withMfaPrompt(onProgress) }, command),
    );
    return { ...outcome, review: outcome.review as Verdict, missingContext: app.missingContext };
  }

  const template =
    flags.template === STANDARD_INPUT ? { template: await readText(flags.template) } : { templatePath: flags.template };
  // A parameter may replace a table in a nested stack, which --fail-on must not miss.
  const nested = flags.nested || flags.diff;
  const outcome = await withStack({ ...options, ...template, stackName: positionals[0], nested }, (stack) => {
    if (flags.record !== undefined) checkRecordTarget(flags.record, stack.files);
    return withProgress((onProgress) => runners.template(stack, { ...options, ...withMfaPrompt(onProgress) }, command));
  });
  return { ...outcome, review: outcome.review as Verdict, missingContext: [] };
}

export function evaluate(args: Arguments): Promise<Evaluated> {
  return call(args, { app: (...request) => loadAppEvaluation().runApp(...request), template: runTemplate });
}

export function diff(args: Arguments): Promise<Diffed> {
  return call(args, { app: (...request) => loadAppDiff().runAppDiff(...request), template: runTemplateDiff });
}

export function value(args: Arguments): Promise<EvaluatedValue> {
  return call(args, {
    app: async (app, options, flags) =>
      runValue(await loadAppEvaluation().requestsWithConstructPaths(app), options, app.start, flags),
    template: (stack, options, flags) => runValue([stack.request], options, stack.start, flags),
  });
}

/** A command gets the secrets with no flag. A snapshot does not, so it is recorded by a call of its own. */
async function revealingToCommand<Options extends CommonOptions>(
  { command }: Arguments,
  options: Options,
  run: (options: Options) => Promise<EnvironmentOutcome>,
): Promise<EnvironmentOutcome> {
  if (!command || options.revealSecrets) return run(options);
  const revealed = await run({ ...options, revealSecrets: true, record: false });
  return options.record ? { ...revealed, snapshot: (await run(options)).snapshot } : revealed;
}

export function environment(args: Arguments, resource: string): Promise<EvaluatedEnvironment> {
  const target = { target: resource, container: args.values.container };
  return call(args, {
    app: (app, options, flags) =>
      revealingToCommand(args, options, (chosen) => runAppEnvironment(app, chosen, target, flags)),
    template: (stack, options, flags) =>
      revealingToCommand(args, options, (chosen) => runTemplateEnvironment(stack, chosen, target, flags)),
  });
}
