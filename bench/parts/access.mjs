// A diff of one large policy in memory. Each side must find the edit.
import { deepStrictEqual, ok } from 'node:assert';
import { milliseconds, ratio } from '../lib/figures.mjs';
import { raceWarm } from '../lib/race.mjs';
import { oneEditedStatement, openEndedPatterns } from '../workloads/policies.mjs';

const ROWS = [
  { label: 'One edited statement of 300', input: oneEditedStatement(300), change: 'gain', warmUps: 15, turns: 9 },
  { label: '30 patterns like *word*', input: openEndedPatterns(30), change: 'may-gain', warmUps: 1, turns: 2 },
];

/**
 * @param {import('../run.mjs').Options} options
 * @returns {Promise<import('../lib/table.mjs').Table>}
 */
export async function measure({ wants }) {
  const rows = [];
  for (const { label, input, change, warmUps, turns } of ROWS.filter(({ label }) => wants(label))) {
    const entries = [
      { contender: 'ours.access', input, check: (changes) => deepStrictEqual(changes, [change]) },
      { contender: 'cloudformation-diff.access', input, check: (additions) => ok(additions > 0) },
    ];
    const [ours, peer] = await raceWarm(entries, { warmUps, turns, runsInTurn: 5 });
    rows.push([label, change, milliseconds(ours), milliseconds(peer), ratio(peer, ours)]);
  }
  return { columns: ['A diff of one role', 'Answer', 'cfn-evaluate', 'fullDiff', 'Speed-up'], rows };
}
