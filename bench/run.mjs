// This package beside the published toolkit-lib evaluator. Arguments choose parts: network, whole, small, process.
import { cpus } from 'node:os';
import { startStub } from '../__test__/support/aws-stub.js';
import { useLoopback } from '../scripts/lib/loopback.cjs';
import { smallExpressions, wholeTemplate } from './in-memory.mjs';
import { loading, scaling } from './in-process.mjs';
import { figure } from './lib/measure.mjs';
import { synthesized } from './lib/synthesized.mjs';
import { workload } from './lib/workload.mjs';
import { fiftyStacks, oneStack } from './over-network.mjs';

/** @typedef {{ work: string, unit: string, ours: number, peer: number, target: number }} Row */

/** @param {Row} row */
function print({ work, unit, ours, peer, target }) {
  const verdict = `${target}×: ${peer / ours >= target ? 'met' : 'missed'}`;
  console.log(`| ${work} | ${figure(ours)} ${unit} | ${figure(peer)} ${unit} | ${figure(peer / ours)}× | ${verdict} |`);
}

const stub = await startStub();
useLoopback(stub.url);
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

/** @type {string[]} */
const notes = [];
const PARTS = {
  async network() {
    (await oneStack(stub)).forEach(print);
    notes.push(...(await fiftyStacks(stub)));
  },
  async whole() {
    const stacks = {
      'Generated stack': workload(50),
      'serverless.js': await synthesized('serverless', 20),
      'web.js': await synthesized('web', 10),
    };
    for (const [name, stack] of Object.entries(stacks)) {
      const { rows, note } = await wholeTemplate(name, stack);
      rows.forEach(print);
      notes.push(note);
    }
  },
  async small() {
    (await smallExpressions()).forEach(print);
  },
  async process() {
    print(loading());
    notes.push(scaling());
  },
};

console.log(`Node ${process.version}, ${process.platform}-${process.arch}, ${cpus().length} × ${cpus()[0].model}\n`);
console.log('| Work | cfn-evaluate | toolkit-lib | Ratio | Target |\n|---|---|---|---|---|');
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) await PARTS[name]();
console.log(`\n${notes.map((note) => `- ${note}`).join('\n')}`);
stub.stop();
