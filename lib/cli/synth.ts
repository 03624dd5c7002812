// A folder with a `cdk.json` stands for the assembly that its own `cdk synth` writes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { parseJson } from '../app/assembly';
import { isRecord, isText } from '../objects';
import { readTextFile } from '../text-file';
import type { CommonOptions } from '../types/options';
import { findCli, isProject } from './cdk';

async function outputOf(project: string): Promise<string> {
  const file = join(project, 'cdk.json');
  const settings = parseJson(file, await readTextFile(file));
  return resolve(project, isRecord(settings) && isText(settings.output) ? settings.output : 'cdk.out');
}

/** Gives `folder` itself, unless it is a project. The CDK's output goes to standard error, so that a report stays clean. */
export async function assemblyIn(folder: string, { profile, offline }: CommonOptions): Promise<string> {
  if (!isProject(folder)) return folder;
  const output = await outputOf(folder);
  const words = ['synth', '--quiet', `--output=${output}`];
  if (profile !== undefined) words.push(`--profile=${profile}`);
  if (offline) words.push('--no-lookups');
  const cdk = spawn(process.execPath, [findCli(folder), ...words], { cwd: folder, stdio: ['ignore', 2, 2] });
  const [status, signal] = await once(cdk, 'close');
  if (status !== 0)
    throw new Error(
      `\`cdk synth\` failed in ${resolve(folder)} (${signal ?? `status ${status}`}); its output is above`,
    );
  return output;
}
