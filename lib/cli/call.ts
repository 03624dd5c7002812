// Carries out the command's plan: reads its files, makes one call of the library, and saves the snapshot.
import type { Command, CommandCall } from '../api/command';
import { diffTemplate } from '../api/diff-template';
import { evaluateTemplate } from '../api/evaluate-template';
import { loadAppDiff, loadAppEvaluation } from '../app/entry';
import type { EvaluateAppOptions } from '../app/evaluate-app';
import { evaluateEnvironment } from '../app/evaluate-environment';
import { missingContextWarning } from '../app/missing-context';
import type { EnvironmentTarget } from '../types/environment';
import type { EvaluateTemplateOptions } from '../types/options';
import type { Snapshot, StackEvaluation, Stats } from '../types/results';
import type { Circumstances, Output, Plan } from '../types/wire';
import { readText, STANDARD_INPUT } from './files';
import { withMfaPrompt } from './mfa';
import { readParametersFile } from './parameters-file';
import { checkRecordTarget, writeSnapshot } from './record';
import { withProgress } from './terminal';

/** A plan has only the options that its own call takes, and the library checks them. */
type Options = EvaluateTemplateOptions & EvaluateAppOptions & EnvironmentTarget;

interface Result {
  stats: Stats;
  snapshot?: Snapshot;
  stacks?: object;
}

async function readOptions({ options, parametersFiles, snapshot, template }: Plan): Promise<Options> {
  // A later file wins over an earlier file, and `--parameter` over all files.
  const parameters: Iterable<[string, unknown]>[] = [];
  for (const file of parametersFiles) parameters.push(await readParametersFile(file));
  parameters.push(Object.entries(options.parameters ?? {}));
  return {
    ...options,
    parameters: Object.fromEntries(parameters.flatMap((entries) => [...entries])),
    snapshot: snapshot === null ? undefined : await readText(snapshot),
    ...(template === STANDARD_INPUT ? { template: await readText(template) } : { templatePath: template ?? undefined }),
  } as Options;
}

function callLibrary({ call }: Plan, options: Options, command: CommandCall): Promise<Result> {
  if (call === 'target') return evaluateEnvironment(options, command);
  if (options.assembly === undefined) return (call === 'diff' ? diffTemplate : evaluateTemplate)(options, command);
  return (call === 'diff' ? loadAppDiff().diffApp : loadAppEvaluation().evaluateApp)(options, command);
}

function constructsOf(stacks: Record<string, StackEvaluation>, parentIds: string[] = []): Circumstances['constructs'] {
  return Object.entries(stacks).flatMap(([id, { unresolved, nestedStacks }]): Circumstances['constructs'] => [
    [[...parentIds, id], unresolved.map((report) => report.constructPath ?? null)],
    ...constructsOf(nestedStacks, [...parentIds, id]),
  ]);
}

/** Gives the command's output, and the library's result for the output to refer to. */
export async function carryOut(command: Command, plan: Plan): Promise<[Output, object]> {
  const checkRecord = (files: string[]): void => {
    if (plan.record !== null) checkRecordTarget(plan.record, files);
  };
  checkRecord([plan.template ?? [], plan.snapshot ?? [], plan.parametersFiles].flat());
  const options = await readOptions(plan);

  let contextWarning: string | null = null;
  const onPrepared: CommandCall['onPrepared'] = ({ files, missingContext }) => {
    checkRecord(files);
    if (missingContext.length > 0) contextWarning = missingContextWarning(missingContext);
  };
  const hooks = { handle: command.handle, hasTarget: plan.hasTarget, onPrepared };
  const { snapshot, ...result } = await withProgress(async (onProgress) => {
    const call = (changes?: Partial<Options>): Promise<Result> =>
      callLibrary(plan, { ...options, ...withMfaPrompt(onProgress), ...changes }, hooks);
    if (!plan.revealsToChild) return call();
    // The snapshot must not hold the child's secrets, so it comes from a call of its own.
    const recorded = options.record ? await call() : undefined;
    return { ...(await call({ revealSecrets: true, record: false })), snapshot: recorded?.snapshot };
  });
  if (plan.record !== null && snapshot) await writeSnapshot(plan.record, snapshot);

  const evaluations = (plan.call === 'evaluate' && result.stacks) || {};
  const output = command.finish({
    calls: Object.values(result.stats.calls).reduce((sum, count) => sum + count, 0),
    timeMs: result.stats.timeMs,
    contextWarning,
    constructs: constructsOf(evaluations as Record<string, StackEvaluation>),
    ownVariables: Object.keys(process.env),
  });
  return [output, result];
}
