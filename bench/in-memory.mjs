// With an `sdk` in memory, so that only the evaluators' own work counts.
import { EvaluateCloudFormationTemplate, evaluateTemplate, evaluateTemplateBestEffort } from 'cfn-evaluate';
import { figure, race } from './lib/measure.mjs';
import { memorySdk } from './lib/memory-sdk.mjs';
import { newPeer, peerResources, propsFor } from './lib/peer.mjs';
import { workload } from './lib/workload.mjs';

/** @typedef {import('./run.mjs').Row} Row */

/**
 * Object in and object out, with a new evaluator each time. The peer gets the quicker of its two ways.
 * @param {string} name
 * @param {import('./lib/workload.mjs').Workload} stack
 * @returns {Promise<{ rows: Row[], note: string }>}
 */
export async function wholeTemplate(name, stack) {
  const [{ template }, sdk] = [stack, memorySdk(stack)];
  const evaluator = () => new EvaluateCloudFormationTemplate(propsFor(template, sdk));
  const { atOnce, inTurn, ...ways } = await race(
    {
      atOnce: () => peerResources(template, sdk),
      evaluateTemplate: async () => (await evaluateTemplate({ stackName: 'app', template, sdk })).template.Resources,
      evaluateTemplateBestEffort: async () =>
        (await evaluateTemplateBestEffort(evaluator(), template)).template.Resources,
      inTurn: () => newPeer(template, sdk).evaluateCfnExpression(template.Resources),
      evaluateCfnExpression: () => evaluator().evaluateCfnExpression(template.Resources),
    },
    { turns: 9 },
  );
  const { floor } = await race({ floor: () => JSON.parse(JSON.stringify(template)) }, { turns: 9 });
  const [count, peer] = [Object.keys(template.Resources).length, Math.min(atOnce, inTurn)];
  return {
    rows: Object.entries(ways).map(([way, ours]) => ({
      work: `${name}, ${count} resources: ${way}`,
      unit: 'ms',
      ours,
      peer,
      target: 4,
    })),
    note: `${name}: JSON.stringify and JSON.parse alone take ${figure(floor)} ms`,
  };
}

const EXPRESSIONS = {
  'a literal': 'index.handler',
  'a Ref': { Ref: 'Table3' },
  'an Fn::GetAtt': { 'Fn::GetAtt': ['Role3', 'Arn'] },
  'an Fn::Sub': { 'Fn::Sub': 'cdk-hnb659fds-assets-${AWS::AccountId}-${AWS::Region}' },
  'an Fn::Join of an attribute': { 'Fn::Join': ['', [{ 'Fn::GetAtt': ['Bucket3', 'Arn'] }, '/*']] },
  "a function's environment": workload(10).template.Resources.Fn3.Properties.Environment,
};

/** @returns {Promise<Row[]>} */
export async function smallExpressions() {
  const BATCH = 1000;
  const stack = workload(10);
  const ours = new EvaluateCloudFormationTemplate(propsFor(stack.template, memorySdk(stack)));
  const peer = newPeer(stack.template, memorySdk(stack));
  const rows = [];
  for (const [name, expression] of Object.entries(EXPRESSIONS)) {
    /** @param {any} evaluator */
    const batch = (evaluator) => async () => {
      for (let call = 1; call < BATCH; call++) await evaluator.evaluateCfnExpression(expression);
      return evaluator.evaluateCfnExpression(expression);
    };
    // Milliseconds for a thousand are microseconds for one.
    const times = await race({ ours: batch(ours), peer: batch(peer) }, { turns: 7, untimed: 2, timed: 5 });
    rows.push({ work: `Warm evaluator: ${name}`, unit: 'µs', ...times, target: 1 });
  }
  return rows;
}
