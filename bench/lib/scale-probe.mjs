// Prints the time of one evaluation of a given size, and how far it raises the peak of resident memory.
import { evaluateTemplate } from 'cfn-evaluate';
import { race } from './measure.mjs';
import { memorySdk } from './memory-sdk.mjs';
import { workload } from './workload.mjs';

/** @param {number} units */
function evaluationOf(units) {
  const stack = workload(units);
  const options = { stackName: 'app', template: stack.template, sdk: memorySdk(stack) };
  return () => evaluateTemplate(options);
}

const evaluate = evaluationOf(Number(process.argv[2]));
await evaluationOf(1)();
globalThis.gc();
const before = process.memoryUsage.rss();
await evaluate();
const megabytes = (process.resourceUsage().maxRSS * 1024 - before) / 1e6;
console.log(JSON.stringify({ megabytes, ...(await race({ ms: evaluate }, { turns: 3 })) }));
