// The published TypeScript evaluator, at its best: one Cloud Control read per resource, eight in flight.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);
const IN_FLIGHT = 8;

export const PEER_MODULE = join(
  dirname(require.resolve('@aws-cdk/toolkit-lib/package.json')),
  'lib/api/cloudformation/evaluate-cloudformation-template.js',
);

/**
 * @param {object} template
 * @param {object} sdk
 * @returns {object} The props of either class.
 */
export function propsFor(template, sdk) {
  const stackArtifact = { stackName: 'app', template };
  return { stackArtifact, parameters: {}, account: '111122223333', region: 'us-east-1', partition: 'aws', sdk };
}

/**
 * @param {any} sdk
 * @returns {object}
 */
function withSharedReads(sdk) {
  const [reads, waiting] = [new Map(), []];
  let free = IN_FLIGHT;
  /** @param {object} input */
  const read = async (input) => {
    if (free > 0) free -= 1;
    else await new Promise((resolve) => waiting.push(resolve));
    const reply = await sdk.cloudControl().getResource(input);
    if (waiting.length > 0) waiting.shift()();
    else free += 1;
    return reply;
  };
  /** @param {{ TypeName: string, Identifier: string }} input */
  const getResource = (input) => {
    const key = `${input.TypeName} ${input.Identifier}`;
    if (!reads.has(key)) reads.set(key, read(input));
    return reads.get(key);
  };
  return { ...sdk, cloudControl: () => ({ getResource }) };
}

/**
 * @param {object} template
 * @param {object} sdk
 * @returns {any}
 */
export function newPeer(template, sdk) {
  return new (require(PEER_MODULE).EvaluateCloudFormationTemplate)(propsFor(template, withSharedReads(sdk)));
}

/**
 * All the resources at once: the peer goes through an object's keys one after another.
 * @param {any} template
 * @param {object} sdk
 * @returns {Promise<object>}
 */
export async function peerResources(template, sdk) {
  const peer = newPeer(template, sdk);
  const entries = Object.entries(template.Resources).map(async ([id, it]) => [
    id,
    await peer.evaluateCfnExpression(it),
  ]);
  return Object.fromEntries(await Promise.all(entries));
}
