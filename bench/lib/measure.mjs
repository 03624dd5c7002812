import { deepStrictEqual } from 'node:assert';

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/**
 * The median milliseconds of each contender, whose results must be equal before any time counts. They take
 * turns, so that noise falls on all alike. A turn is several runs, and its first are not timed, so that each
 * pays for collecting its own garbage and not for another's.
 * @template {string} Name
 * @param {Record<Name, () => unknown>} contenders
 * @param {{ turns: number, untimed?: number, timed?: number }} options
 * @returns {Promise<Record<Name, number>>}
 */
export async function race(contenders, { turns, untimed = 5, timed = 15 }) {
  const entries = Object.entries(contenders);
  const results = [];
  for (const [, run] of entries) results.push(await run());
  for (const result of results) deepStrictEqual(result, results[0]);

  const times = entries.map(() => []);
  for (let turn = 0; turn < turns; turn++) {
    for (const [at, [, run]] of entries.entries()) {
      for (let count = -untimed; count < timed; count++) {
        const start = performance.now();
        await run();
        if (count >= 0) times[at].push(performance.now() - start);
      }
    }
  }
  return Object.fromEntries(entries.map(([name], at) => [name, median(times[at])]));
}

/** @param {number} value */
export const figure = (value) => String(Number(value.toPrecision(3)));
