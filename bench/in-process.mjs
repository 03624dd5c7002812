// What needs a fresh process: the time to load, and the growth of time and memory with size.
import { fileURLToPath } from 'node:url';
import { root, run } from '../scripts/lib/run.mjs';
import { figure, median } from './lib/measure.mjs';
import { PEER_MODULE } from './lib/peer.mjs';

/** @param {string[]} args */
const probe = (args) => JSON.parse(run(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] }));

/** @returns {import('./run.mjs').Row} */
export function loading() {
  const script = 'const start = performance.now(); require(process.argv[1]); console.log(performance.now() - start)';
  const samples = Array.from({ length: 15 }, () => [root, PEER_MODULE].map((path) => probe(['-e', script, path])));
  const [ours, peer] = [0, 1].map((at) => median(samples.map((sample) => sample[at])));
  return { work: 'require()', unit: 'ms', ours, peer, target: 1 };
}

/** @returns {string} */
export function scaling() {
  const script = fileURLToPath(new URL('lib/scale-probe.mjs', import.meta.url));
  const [small, large] = [50, 500].map((units) => probe(['--expose-gc', script, String(units)]));
  /** @type {(key: string, unit: string) => string} */
  const growth = (key, unit) =>
    `${figure(small[key])} to ${figure(large[key])} ${unit} (${figure(large[key] / small[key])}×)`;
  return `500 to 5,000 resources: ${growth('ms', 'ms')}; peak memory ${growth('megabytes', 'MB')}; the target is at most 13×`;
}
