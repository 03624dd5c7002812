import { deepStrictEqual } from 'node:assert';

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/**
 * The median milliseconds of each contender. They take turns, so that noise falls on all alike, and their
 * results must be equal before any time counts.
 * @template {string} Name
 * @param {Record<Name, () => unknown>} contenders
 * @param {{ rounds: number, warmUp?: number, compare?: boolean }} options
 * @returns {Promise<Record<Name, number>>}
 */
export async function race(contenders, { rounds, warmUp = 1, compare = true }) {
  const entries = Object.entries(contenders);
  const results = [];
  for (const [, run] of entries) results.push(await run());
  if (compare) for (const result of results) deepStrictEqual(result, results[0]);

  const times = entries.map(() => []);
  for (let round = 1 - warmUp; round < rounds; round++) {
    for (const [at, [, run]] of entries.entries()) {
      const start = performance.now();
      await run();
      if (round >= 0) times[at].push(performance.now() - start);
    }
  }
  return Object.fromEntries(entries.map(([name], at) => [name, median(times[at])]));
}

/** @param {number} value */
export const figure = (value) => String(Number(value.toPrecision(3)));
