// The diff that `cdk diff` and hotswap use. It resolves nothing, and is handed both templates as objects.
import { fullDiff } from '@aws-cdk/cloudformation-diff';
import { withChanges } from '../workloads/changes.mjs';

/** Its words for this package's actions. */
const ACTIONS = { WILL_CREATE: 'add', WILL_DESTROY: 'remove', WILL_UPDATE: 'update', WILL_REPLACE: 'replace' };

/** @type {import('../lib/contender.mjs').Contender} */
export function diff({ template }) {
  const changed = withChanges(template);
  return () => {
    const changes = Object.entries(fullDiff(template, changed).resources.changes);
    return Object.fromEntries(changes.map(([logicalId, { changeImpact }]) => [logicalId, ACTIONS[changeImpact]]));
  };
}

/** @type {import('../lib/contender.mjs').Contender} */
export function access({ template, edited }) {
  return () => fullDiff(template, edited).iamChanges.statements.additions.length;
}
