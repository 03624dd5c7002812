// diffApp() and `--app --diff`, on an app of two stacks of which one has a nested stack.
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { diffApp } = require('../..');
const { command, withoutSources } = require('../cli/command');
const { withStub } = require('../support/with-stub');
const { cdk, HOME, output, resource, synthesize } = require('./synthesize');

const aws = withStub();
const CHILD = 'JobsNestedStackJobsNestedStackResourceAE2D5F8B';

function build({ tableName, batch, hasOld, delay }, hasPathMetadata) {
  const context = { 'aws:cdk:enable-path-metadata': hasPathMetadata, 'aws:cdk:enable-asset-metadata': true };
  return synthesize((app) => {
    const stage = new cdk.Stage(app, 'Prod', { env: HOME });
    const options = { synthesizer: new cdk.DefaultStackSynthesizer({ generateBootstrapVersionRule: false }) };
    const api = new cdk.Stack(stage, 'Api', options);
    const sizes = new cdk.CfnMapping(api, 'Sizes', { mapping: { small: { batch } }, lazy: false });
    const Variables = { BATCH: sizes.findInMap('small', 'batch'), TABLE: cdk.Fn.importValue('orders-table') };
    resource(api, 'Worker', 'AWS::Lambda::Function', { Environment: { Variables } });
    const jobs = new cdk.NestedStack(api, 'Jobs');
    jobs.nestedStackResource.overrideLogicalId(CHILD);
    resource(jobs, 'Queue', 'AWS::SQS::Queue', { DelaySeconds: delay });
    if (hasOld) resource(jobs, 'Old', 'AWS::SNS::Topic');

    const data = new cdk.Stack(stage, 'Data', options);
    output(
      data,
      'Table',
      resource(data, 'Orders', 'AWS::DynamoDB::Table', { TableName: tableName }).ref,
      'orders-table',
    );
  }, context);
}

const OLD = { tableName: 'orders', batch: '10', hasOld: true, delay: 1 };
const NEW = { tableName: 'orders-v2', batch: '25', hasOld: false, delay: 2 };

function deploy(assembly) {
  const [api, data] = ['Prod/Api', 'Prod/Data'].map((id) =>
    assembly.stacksRecursively.find((stack) => stack.hierarchicalId === id),
  );
  const childFile = join(api.assembly.directory, api.template.Resources[CHILD].Metadata['aws:asset:path']);
  const stackOf = (template, physicalIds) => {
    const listed = Object.entries(template.Resources).map(([id, { Type }]) => [
      id,
      { type: Type, physicalId: physicalIds[id] ?? id },
    ]);
    return { template, resources: Object.fromEntries(listed) };
  };
  const childId = 'arn:aws:cloudformation:us-east-1:111122223333:stack/jobs/0';
  const outputs = { Table: { value: 'orders', export: 'orders-table', importedBy: ['Prod-Api'] } };
  return aws.serve({
    stacks: {
      'Prod-Api': stackOf(api.template, { [CHILD]: childId }),
      jobs: stackOf(JSON.parse(readFileSync(childFile, 'utf8')), {}),
      'Prod-Data': { ...stackOf(data.template, { Orders: 'orders' }), outputs },
    },
  });
}

test('the text has the problem first, and follows a value from stack to stack', async () => {
  deploy(build(OLD, true));
  const result = await command(['--app', build(NEW, true).directory, '--diff']);
  expect({ ...result, stdout: withoutSources(result.stdout) }).toEqual({
    status: 2,
    stdout: `The deployment would fail. 1 to remove, 1 to replace, 2 to update, 1 output; 1 problem; 1 store at risk

Problems
  ! Prod/Data: Prod-Api imports 'orders-table', whose value would change.
    First put the value "orders" in place of the reference in Prod-Api, and deploy that with \`cdk deploy --exclusively\`; then deploy this stack, and restore the reference.

Data
  ± Prod/Data/Orders (AWS::DynamoDB::Table) is replaced, and its data is deleted
      TableName  orders → orders-v2  (forces the replacement)

Prod/Api
  ~ Worker (AWS::Lambda::Function)
      Environment.Variables.BATCH  10 → 25             (mapping Sizes.small.batch)
      Environment.Variables.TABLE  orders → orders-v2  (Prod/Data/Orders)

Prod/Api/Jobs
  - Old (AWS::SNS::Topic) is removed
  ~ Queue (AWS::SQS::Queue)
      DelaySeconds  1 → 2

Prod/Data
  ~ Output Table (imported by Prod/Api)
      Value  orders → orders-v2
`,
    stderr: 'The deployment would fail.\n',
  });
});

test('a resource that goes is named by its deployed metadata, and the others by the assembly', async () => {
  deploy(build(OLD, true));
  const { stacks } = await diffApp({ assembly: build(NEW, false) });
  expect(stacks['Prod/Api'].nestedStacks[CHILD].resources.Old.constructPath).toBe('Prod/Api/Jobs/Old');

  deploy(build(OLD, false));
  const api = (await diffApp({ assembly: build(NEW, false) })).stacks['Prod/Api'];
  expect(api.resources.Worker.constructPath).toBe('Prod/Api/Worker');
  expect(api.nestedStacks[CHILD].resources.Queue.constructPath).toBe('Prod/Api/Jobs/Queue');
});

test("a change of the CDK's own metadata is counted, and fails nothing", async () => {
  deploy(build(OLD, false));
  const { status, stdout } = await command(['--app', build(OLD, true).directory, '--diff', '--fail-on', 'any']);
  expect([status, stdout]).toEqual([0, 'No changes; only CDK metadata differs in 4 resources\n']);
});

test('a stack that is not selected keeps its exports as they are', async () => {
  deploy(build(OLD, true));
  const { stacks } = await diffApp({ assembly: build(NEW, true), stacks: ['Prod/Api'] });
  expect(Object.keys(stacks)).toEqual(['Prod/Api']);
  expect(stacks['Prod/Api'].resources.Worker.changes.map(({ after }) => after)).toEqual(['25']);
});

test('a snapshot gives the same diff, with its importers, and no call', async () => {
  deploy(build(OLD, true));
  const assembly = build(NEW, true);
  const { stacks, snapshot } = await diffApp({ assembly, record: true });
  const seen = aws.serve({});
  const replayed = await diffApp({ assembly, snapshot: JSON.stringify(snapshot) });
  expect({ ...replayed.stacks['Prod/Data'], stats: null }).toEqual({ ...stacks['Prod/Data'], stats: null });
  expect(stacks['Prod/Data'].problems).toHaveLength(1);
  expect(seen.log).toEqual([]);
});
