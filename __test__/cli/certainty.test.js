// The command raises no alarm for an edit that the two templates show to be routine.
const { withScratch } = require('../support/scratch');
const { withStub } = require('../support/with-stub');
const { command } = require('./command');

const aws = withStub();
const { folder, write } = withScratch();

/** Deploys an instance with the properties `before`, and gates the edit to `after`. */
function gateOfInstance(before, after) {
  const template = (Properties) => ({ Resources: { Host: { Type: 'AWS::EC2::Instance', Properties } } });
  const resources = { Host: { type: 'AWS::EC2::Instance', physicalId: 'i-1' } };
  aws.serve({ stacks: { app: { template: template(before), resources } } });
  write('app.json', template(after));
  return command(['app', '--template', 'app.json', '--diff', '--fail-on', 'destructive'], { cwd: folder });
}

test.each([
  ['t3.large', 0],
  ['m7g.large', 2],
])('resizing a t3.small to %s exits with %i', async (InstanceType, status) => {
  expect(await gateOfInstance({ InstanceType: 't3.small' }, { InstanceType })).toMatchObject({ status });
});

test('a character outside ASCII in unchanged text is a note, and no warning', async () => {
  const properties = { Tags: [{ Key: 'Name', Value: 'café' }] };
  const { status, stdout } = await gateOfInstance(properties, properties);
  expect(stdout).toMatch(/^No changes\n\nNote: Each '\?' in unchanged text .*\n$/);
  expect(status).toBe(0);
});
