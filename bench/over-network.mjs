// Against a loopback stub with modelled latency.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CloudAssemblyBuilder } from '@aws-cdk/cloud-assembly-api';
import { CloudControl } from '@aws-sdk/client-cloudcontrol';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { evaluateApp, evaluateTemplate } from 'cfn-evaluate';
import { completeAccount } from '../__test__/support/aws-stub.js';
import { figure, race } from './lib/measure.mjs';
import { peerResources } from './lib/peer.mjs';
import { workload } from './lib/workload.mjs';

/** @param {string} action */
const latencyMs = (action) => (action === 'GetResource' ? 250 : 60);
/** @param {Record<string, number>} calls */
const total = (calls) => Object.values(calls).reduce((a, b) => a + b, 0);

/** The toolkit's `sdk`, as far as the peer uses it, on the AWS SDK for JavaScript. */
function javascriptSdk() {
  const [cloudFormation, cloudControl] = [new CloudFormation(), new CloudControl()];
  const listStackResources = async (input) => (await cloudFormation.listStackResources(input)).StackResourceSummaries;
  return { cloudFormation: () => ({ listStackResources }), cloudControl: () => cloudControl };
}

/**
 * @param {any} stub
 * @returns {Promise<import('./run.mjs').Row[]>}
 */
export async function oneStack(stub) {
  const { template, account } = workload(10);
  const [sdk, calls] = [javascriptSdk(), {}];
  /** @type {(name: string, work: () => Promise<object>) => () => Promise<object>} */
  const counted = (name, work) => async () => {
    const seen = stub.serve(completeAccount(account, template), { latencyMs });
    const result = await work();
    calls[name] = total(seen.calls);
    return result;
  };
  const ours = counted('ours', async () => (await evaluateTemplate({ stackName: 'app', template })).template.Resources);
  const times = await race(
    { ours, peer: counted('peer', () => peerResources(template, sdk)) },
    { turns: 5, untimed: 0, timed: 1 },
  );
  return [
    { work: '100 resources over the network: time', unit: 'ms', ...times, target: 4 },
    { work: '100 resources over the network: calls', unit: 'calls', ...calls, target: 5 },
  ];
}

/**
 * @param {any} stub
 * @returns {Promise<string[]>}
 */
export async function fiftyStacks(stub) {
  const { template, account } = workload(1);
  template.Outputs = { Shared: { Value: { 'Fn::ImportValue': 'shared' } } };
  const directory = mkdtempSync(join(tmpdir(), 'cfn-evaluate-bench-'));
  const [builder, stacks, tables] = [
    new CloudAssemblyBuilder(directory),
    {},
    account.cloudControl['AWS::DynamoDB::Table'],
  ];
  writeFileSync(join(directory, 'template.json'), JSON.stringify(template));
  for (let at = 0; at < 50; at++) {
    const environment = 'aws://111122223333/us-east-1';
    builder.addArtifact(`S${at}`, {
      type: 'aws:cloudformation:stack',
      environment,
      properties: { templateFile: 'template.json' },
    });
    const Table0 = { type: 'AWS::DynamoDB::Table', physicalId: `table${at}` };
    stacks[`S${at}`] = { template, resources: { ...account.stacks.app.resources, Table0 } };
    tables[Table0.physicalId] ??= tables.table0;
  }
  builder.buildAssembly();

  const lines = [];
  for (const lookupConcurrency of [8, 32]) {
    const seen = stub.serve(completeAccount({ ...account, stacks, exports: { shared: 'value' } }), { latencyMs });
    const { stats, stacks: results } = await evaluateApp({ assembly: directory, lookupConcurrency });
    if (Object.values(results).some((it) => it.unresolved.length > 0))
      throw new Error('The app is not wholly resolved');
    const bound = seen.log.reduce((sum, { action }) => sum + latencyMs(action), 0) / lookupConcurrency;
    lines.push(
      `50 stacks, ${lookupConcurrency} in flight: ${figure(stats.timeMs)} ms for ${total(seen.calls)} calls, whose latency over ` +
        `the limit is ${figure(bound)} ms; at most ${seen.peakInFlight} at once; ${seen.calls.ListExports} ListExports`,
    );
  }
  rmSync(directory, { recursive: true });
  return lines;
}
