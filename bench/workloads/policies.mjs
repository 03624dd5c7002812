// Stacks of one role, each with an edit to its policy.

/** @typedef {import('./index.mjs').Workload & { edited: any }} EditedWorkload */

/**
 * @param {object[]} before
 * @param {object[]} after
 * @returns {EditedWorkload}
 */
function roleWith(before, after) {
  const [template, edited] = [before, after].map((Statement) => {
    const trust = { Effect: 'Allow', Action: 'sts:AssumeRole', Principal: { Service: 'lambda.amazonaws.com' } };
    const Policies = [{ PolicyName: 'own', PolicyDocument: { Version: '2012-10-17', Statement } }];
    const Properties = { AssumeRolePolicyDocument: { Statement: [trust] }, Policies };
    return { Resources: { Role: { Type: 'AWS::IAM::Role', Properties } } };
  });
  return { template, edited, resources: { Role: { type: 'AWS::IAM::Role', physicalId: 'role' } }, cloudControl: {} };
}

/**
 * One of the statements gets one more action.
 * @param {number} count
 * @returns {EditedWorkload}
 */
export function oneEditedStatement(count) {
  const before = Array.from({ length: count }, (_, index) => ({
    Effect: 'Allow',
    Action: ['s3:GetObject*', 's3:GetBucket*', 's3:List*'],
    Resource: [`arn:aws:s3:::files-${index}`, `arn:aws:s3:::files-${index}/*`],
  }));
  const middle = before[count >> 1];
  return roleWith(before, before.with(count >> 1, { ...middle, Action: [...middle.Action, 's3:PutObject'] }));
}

/**
 * One more resource like `*word*` joins these, each of which can double the work.
 * @param {number} count
 * @returns {EditedWorkload}
 */
export function openEndedPatterns(count) {
  const allowing = (length) => {
    const Resource = Array.from({ length }, (_, index) => `arn:aws:s3:::*word${index}x*`);
    return [{ Effect: 'Allow', Action: 's3:GetObject', Resource }];
  };
  return roleWith(allowing(count), allowing(count + 1));
}
