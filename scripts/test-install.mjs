// Installs the package as a user would, from the tarball and from the git URL of the last commit, each into
// an empty TypeScript project. The git install builds from nothing, which takes minutes.
// Arguments choose one way: tarball, git.
import { strictEqual } from 'node:assert';
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { completeAccount, startStub } from '../__test__/support/aws-stub.js';
import { loopbackEnvironment } from './lib/loopback.cjs';
import { npm, root, run } from './lib/run.mjs';

const PROGRAM = `import { evaluateTemplate, type Json, StackNotFoundError } from 'cfn-evaluate';

async function main(): Promise<void> {
  const { template, unresolved } = await evaluateTemplate({ stackName: 'app' });
  const arn: Json | undefined = template.Outputs?.Arn.Value;
  const missing = await evaluateTemplate({ stackName: 'gone' }).catch((error: unknown) => error);
  console.log(arn, unresolved.length, missing instanceof StackNotFoundError);
}
void main();
`;

/** @type {Record<string, (directory: string) => { source: string, env: NodeJS.ProcessEnv }>} */
const WAYS = {
  tarball(directory) {
    const name = npm(['pack', '--silent', '--pack-destination', directory], { stdio: ['ignore', 'pipe', 'inherit'] });
    const PATH = process.env.PATH.split(delimiter).filter((entry) => !/cargo|rustup/.test(entry));
    return { source: join(directory, name.trim()), env: { ...process.env, PATH: PATH.join(delimiter) } };
  },
  git: () => ({ source: `git+${pathToFileURL(root)}`, env: process.env }),
};

const stub = await startStub();
const template = {
  Resources: { Files: { Type: 'AWS::S3::Bucket' } },
  Outputs: { Arn: { Value: { 'Fn::GetAtt': 'Files.Arn' } } },
};
stub.serve(
  completeAccount(
    { stacks: { app: { resources: { Files: { type: 'AWS::S3::Bucket', physicalId: 'files' } } } } },
    template,
  ),
);

for (const way of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(WAYS)) {
  const cwd = mkdtempSync(join(tmpdir(), 'cfn-evaluate-install-'));
  const { source, env } = WAYS[way](cwd);
  writeFileSync(join(cwd, 'package.json'), '{ "private": true }');
  for (const file of ['main.cts', 'main.mts']) writeFileSync(join(cwd, file), PROGRAM);
  npm(['install', '--loglevel=error', source, 'typescript@5'], { cwd, env });
  run(process.execPath, ['node_modules/typescript/bin/tsc', '--strict', '--module', 'node16', 'main.cts', 'main.mts'], {
    cwd,
  });

  /** @type {(args: string[], wanted: string) => Promise<void>} */
  const check = async (args, wanted) => {
    const { stdout } = await promisify(execFile)(process.execPath, args, {
      cwd,
      env: loopbackEnvironment(stub.url, env),
    });
    strictEqual(stdout.trim(), wanted);
  };
  for (const file of ['main.cjs', 'main.mjs']) await check([file], 'arn:aws:s3:::files 0 true');
  await check(
    ['node_modules/cfn-evaluate/bin/cfn-evaluate.js', 'app', '--select', 'Outputs.Arn.Value'],
    'arn:aws:s3:::files',
  );
  console.log(`${way}: installs, compiles under strict, and evaluates from CommonJS, ESM and the command`);
  rmSync(cwd, { recursive: true });
}
stub.stop();
