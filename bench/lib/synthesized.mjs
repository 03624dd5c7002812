// Templates that aws-cdk-lib synthesizes from the example apps, each with a made-up deployment.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { evaluateTemplate } from 'cfn-evaluate';
import { synthesize } from '../../scripts/lib/emulator.cjs';
import { memorySdk } from './memory-sdk.mjs';
import { newPeer } from './peer.mjs';

/**
 * @param {string} app
 * @returns {Promise<any>}
 */
async function templateOf(app) {
  const directory = mkdtempSync(join(tmpdir(), 'cfn-evaluate-bench-'));
  try {
    await synthesize(app, directory);
    const file = readdirSync(directory).find((name) => name.endsWith('.template.json'));
    return JSON.parse(readFileSync(join(directory, file), 'utf8'));
  } finally {
    rmSync(directory, { recursive: true });
  }
}

/** @type {Record<string, (name: string) => string>} */
const PHYSICAL_IDS = {
  'AWS::SQS::Queue': (name) => `https://sqs.us-east-1.amazonaws.com/111122223333/${name}`,
  'AWS::SNS::Topic': (name) => `arn:aws:sns:us-east-1:111122223333:${name}`,
  'AWS::StepFunctions::StateMachine': (name) => `arn:aws:states:us-east-1:111122223333:stateMachine:${name}`,
  'AWS::EC2::SecurityGroup': (name) => `sg-${name}`,
};

/**
 * The app's resources `copies` times over, less those that the peer cannot evaluate.
 * @param {string} app
 * @param {number} copies
 * @returns {Promise<import('./workload.mjs').Workload>}
 */
export async function synthesized(app, copies) {
  const { Resources: original } = await templateOf(app);
  const ids = new RegExp(`"(${Object.keys(original).join('|')})"`, 'g');
  const copy = (_, at) => JSON.parse(JSON.stringify(original).replace(ids, `"$1x${at}"`));
  const template = { Resources: Object.assign({}, ...Array.from({ length: copies }, copy)) };

  const [resources, cloudControl] = [{}, {}];
  for (const [id, { Type: type }] of Object.entries(template.Resources)) {
    resources[id] = { type, physicalId: PHYSICAL_IDS[type]?.(id.toLowerCase()) ?? id.toLowerCase() };
    cloudControl[type] ??= {};
    cloudControl[type][resources[id].physicalId] = {};
  }
  const workload = { template, account: { stacks: { app: { resources } }, cloudControl } };

  // A read answers with what a rule derives, or else with a made-up text, so that both sides can agree.
  const uses = Array.from(JSON.stringify(template).matchAll(/\{"Fn::GetAtt":\["(\w+)","(\w+)"\]\}/g), (it) =>
    it.slice(1),
  );
  const Outputs = { All: { Value: uses.map((use) => ({ 'Fn::GetAtt': use })) } };
  const derived = await evaluateTemplate({
    stackName: 'app',
    sdk: memorySdk(workload),
    template: { ...template, Outputs },
  });
  for (const [at, [id, name]] of uses.entries()) {
    const value = derived.template.Outputs.All.Value[at];
    cloudControl[resources[id].type][resources[id].physicalId][name] =
      typeof value === 'string' ? value : `${id}-${name}`;
  }

  const peer = newPeer(template, memorySdk(workload));
  const ours = await evaluateTemplate({ stackName: 'app', sdk: memorySdk(workload), template });
  for (const [id, resource] of Object.entries(template.Resources)) {
    const isReported = ours.unresolved.some(({ path }) => path.startsWith(`Resources.${id}.`));
    const fails = await peer.evaluateCfnExpression(resource).then(
      () => false,
      () => true,
    );
    if (fails || isReported) template.Resources[id] = { Type: resource.Type };
  }
  return workload;
}
