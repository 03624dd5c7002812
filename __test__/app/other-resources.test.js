// The warning that an app's template and its deployed stack have different resources.
const { evaluateApp } = require('../..');
const { withStub } = require('../support/with-stub');
const { ACCOUNT, cdk, HOME, output, outputsOf, resource, synthesize } = require('./synthesize');

const aws = withStub();
const TOPIC = 'AWS::SNS::Topic';
const topics = (...ids) => Object.fromEntries(ids.map((id) => [id, { type: TOPIC, physicalId: id }]));

/** A stack with the topics `Kept` and `New`, and an output that `valueFrom` makes of the first. */
function appWith(valueFrom) {
  return synthesize((app) => {
    const stack = new cdk.Stack(app, 'app', { env: HOME });
    const kept = resource(stack, 'Kept', TOPIC);
    resource(stack, 'New', TOPIC);
    output(stack, 'Value', valueFrom(kept));
  });
}

const needsNoListing = appWith(() => cdk.Aws.REGION);
const denyListings = () =>
  aws.serve({}, undefined, { fault: (api) => (api === 'ListStackResources' ? 'AccessDenied' : undefined) });

test('it names the resources that only one side has', async () => {
  aws.serve({ stacks: { app: { resources: topics('Kept', 'Old') } } });
  const { stacks } = await evaluateApp({ assembly: needsNoListing });
  expect(stacks.app.warnings).toEqual([expect.stringContaining('(not deployed: New; not in the template: Old)')]);
});

test('there is none if both have the same', async () => {
  aws.serve({ stacks: { app: { resources: topics('Kept', 'New') } } });
  const { stacks } = await evaluateApp({ assembly: needsNoListing });
  expect(stacks.app.warnings).toEqual([]);
});

describe('a denied listing', () => {
  test('costs only the warning if no value needs it, in a replay too', async () => {
    denyListings();
    const recorded = await evaluateApp({ assembly: needsNoListing, record: true });
    const replayed = await evaluateApp({ assembly: needsNoListing, snapshot: recorded.snapshot });
    for (const { stacks } of [recorded, replayed]) {
      expect([outputsOf(stacks.app), stacks.app.warnings]).toEqual([{ Value: 'us-east-1' }, []]);
    }
  });

  test('fails the call if a value needs it', async () => {
    denyListings();
    await expect(evaluateApp({ assembly: appWith((topic) => topic.ref) })).rejects.toMatchObject({ code: 'AWS_ERROR' });
  });

  test('does not leave out a nested stack whose values do not need it', async () => {
    const assembly = synthesize((app) => {
      const child = new cdk.NestedStack(new cdk.Stack(app, 'app', { env: HOME }), 'Child');
      child.nestedStackResource.overrideLogicalId('Child');
      output(child, 'Value', cdk.Aws.REGION);
    });
    const physicalId = `arn:aws:cloudformation:us-east-1:${ACCOUNT}:stack/child/0`;
    const parent = { resources: { Child: { type: 'AWS::CloudFormation::Stack', physicalId } } };
    const fault = (api, { StackName }) =>
      api === 'ListStackResources' && StackName === physicalId ? 'AccessDenied' : undefined;
    const { calls } = aws.serve({ stacks: { app: parent, child: {} } }, undefined, { fault });
    const { stacks } = await evaluateApp({ assembly });
    expect(outputsOf(stacks.app.nestedStacks.Child)).toEqual({ Value: 'us-east-1' });
    // The parent is listed once. The nested stack is denied to both roles, and to the caller.
    expect(calls.ListStackResources).toBe(4);
  });
});
