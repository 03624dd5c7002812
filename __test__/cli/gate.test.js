// The command as a check in a pipeline: what stops it, what `--accept` lets pass, and what the text then says.
const { mkdirSync } = require('node:fs');
const { join } = require('node:path');
const { assemblyOf } = require('../app/synthesize');
const { withScratch } = require('../support/scratch');
const { withStub } = require('../support/with-stub');
const { command, failure, success, withoutSources } = require('./command');

const aws = withStub();
const scratch = withScratch();
const GATE = ['--diff', '--fail-on', 'destructive'];
const STACK = 'AWS::CloudFormation::Stack';

const at = (path) => ({ Metadata: { 'aws:cdk:path': path } });
const table = (more) => ({ Type: 'AWS::DynamoDB::Table', ...more });
const topic = (DisplayName) => ({ Type: 'AWS::SNS::Topic', Properties: { DisplayName } });
const nested = (TemplateURL, Parameters) => ({ Type: STACK, Properties: { TemplateURL, Parameters } });

function deployed(Resources, { sections, ...more } = {}) {
  const idOf = (id, Type) => (Type === STACK ? `arn:aws:cloudformation:us-east-1:111122223333:stack/${id}/0` : id);
  const listed = Object.entries(Resources).map(([id, { Type }]) => [id, { type: Type, physicalId: idOf(id, Type) }]);
  return { template: { ...sections, Resources }, resources: Object.fromEntries(listed), ...more };
}

const denying = (api, stack) => ({
  fault: (action, input) => (action === api && input.StackName?.includes(stack) ? 'AccessDenied' : undefined),
});
const run = (Resources, ...args) => command(['app', '--template', scratch.write('app.json', { Resources }), ...args]);
const statusOf = async (running) => (await running).status;

describe('a nested stack with a new template', () => {
  const stacks = { app: deployed({ Child: nested('https://a.test/1') }), Child: deployed({ Orders: table() }) };

  test('is told first if that is not at hand, and fails any gate until it is accepted', async () => {
    aws.serve({ stacks });
    const changed = { Child: nested('https://a.test/2') };
    const { status, stdout } = await run(changed, '--diff');
    expect([status, stdout]).toEqual([
      0,
      expect.stringMatching(
        /^1 to update; 1 part not compared\n\nNot compared\n {2}\? Nested stack 'Child' .*--app\.\n/,
      ),
    ]);
    expect(await run(changed, ...GATE)).toMatchObject({ status: 2, stderr: expect.stringContaining('not complete') });
    for (const accepted of ['TEMPLATE_MISSING', 'Child']) {
      expect(await run(changed, ...GATE, '--accept', accepted)).toEqual(
        success(expect.stringContaining('. (accepted)\n')),
      );
    }
    expect((await run(changed, '--diff', '--format', 'json')).stderr).toMatch(/^Warning: Nested stack 'Child'/);
  });

  test('is read from a local path, relative to the file of its parent, to any depth', async () => {
    mkdirSync(join(scratch.folder, 'parts'));
    scratch.write(
      'parts/child.yaml',
      `Resources:\n  Inner:\n    Type: ${STACK}\n    Properties: { TemplateURL: inner.json }`,
    );
    scratch.write('parts/inner.json', { Resources: { Note: topic('a') } });
    const Inner = deployed({ Orders: table(), Note: topic('a') });
    aws.serve({ stacks: { ...stacks, Child: deployed({ Inner: nested('https://a.test/3') }), Inner } });
    const local = { Child: nested('./parts/child.yaml') };
    expect(await run(local, ...GATE)).toMatchObject({
      status: 2,
      stdout:
        '1 to remove; 1 store at risk\n\nData\n  - app/Child/Inner/Orders (AWS::DynamoDB::Table) is removed, and its data is deleted\n',
    });
    expect(await statusOf(run(local, ...GATE, '--accept', 'Child/Inner/Orders'))).toBe(0);
  });

  test('is no change if its local file has the deployed template', async () => {
    aws.serve({ stacks });
    scratch.write('same.json', stacks.Child.template);
    expect(await run({ Child: nested('same.json') }, '--diff', '--fail-on', 'any')).toEqual(success('No changes\n'));
  });

  test('names a local file that is broken, and refuses one that nests itself', async () => {
    aws.serve({ stacks });
    scratch.write('broken.json', '{"Resources": [');
    expect(await run({ Child: nested('broken.json') }, ...GATE)).toEqual(failure('broken.json'));
    expect(await run({ Child: nested('app.json') }, ...GATE)).toEqual(failure('nested more than'));
  });

  test.each(['DescribeStacks', 'GetTemplate', 'ListStackResources'])('fails the gate if %s is denied', async (api) => {
    aws.serve({ stacks }, undefined, denying(api, 'Child'));
    scratch.write('edited.json', { Resources: { Orders: table({ Properties: { BillingMode: 'PROVISIONED' } }) } });
    const { status, stdout } = await run({ Child: nested('edited.json') }, ...GATE);
    expect([status, stdout]).toEqual([2, expect.stringContaining(`cloudformation:${api}`)]);
    expect(stdout).not.toContain('No changes');
  });
});

describe('data', () => {
  const lineFor = async (before, after) => {
    aws.serve({ stacks: { app: deployed(before) } });
    const { status, stdout } = await run({ ...after }, ...GATE);
    return [
      status,
      withoutSources(stdout)
        .split('\n')[3]
        .replace(/.*?\) ?/, ''),
    ];
  };
  const replicated = (...regions) => ({
    Type: 'AWS::DynamoDB::GlobalTable',
    Properties: { Replicas: regions.map((Region) => ({ Region })) },
  });

  test.each([
    [{ Type: 'AWS::ECR::Repository' }, undefined, 2, 'is removed, and its data is deleted'],
    [{ Type: 'AWS::RDS::DBCluster' }, undefined, 2, 'is removed, and only a snapshot of its data is kept'],
    [table({ DeletionPolicy: 'Retain' }), undefined, 2, 'is removed from the stack, but is retained'],
    [table({ DeletionPolicy: 'Retain' }), table(), 2, 'loses the policy that keeps its data'],
    [table(), table({ DeletionPolicy: 'Retain' }), 0, ''],
    [replicated('us-east-1', 'eu-west-1'), replicated('us-east-1'), 2, 'loses a replica, with the data in it'],
    [replicated('us-east-1'), replicated('eu-west-1', 'us-east-1'), 0, ''],
    [topic('a'), undefined, 0, 'is removed'],
  ])('%j that becomes %j exits with %i: %s', async (before, after, status, words) => {
    expect(await lineFor({ R: before }, after && { R: after })).toEqual([status, words]);
  });

  test('is not at risk where a nested stack with none goes', async () => {
    aws.serve({
      stacks: { app: deployed({ Child: nested('https://a.test') }), Child: deployed({ Note: topic('a') }) },
    });
    expect(await statusOf(run({}, ...GATE))).toBe(0);
    expect(await statusOf(run({}, '--diff', '--fail-on', 'destructive,any'))).toBe(2);
  });

  test('cannot be guarded with nothing to compare with', async () => {
    expect(await run({}, ...GATE, '--offline')).toEqual(failure('leave out --offline'));
    expect(await command(['--template', scratch.write('t.json', {}), ...GATE])).toEqual(failure("the stack's name"));
  });
});

describe('--accept', () => {
  const stores = {
    Orders1: table(at('app/Data/Orders/Resource')),
    Audit1: table(at('app/Data/Audit/Resource')),
    Orders2: table(at('app/Old/Orders/Resource')),
  };
  const accepting = (...targets) => {
    aws.serve({ stacks: { app: deployed(stores) } });
    return run({}, ...GATE, ...targets.flatMap((target) => ['--accept', target]));
  };

  test.each([
    [['Orders1', 'Audit1', 'Orders2'], 0],
    [['Data', '/app/Old/Orders/Resource'], 0],
    [['app'], 0],
    [['Data/Orders', 'Old'], 2],
    [['Dat', 'Old'], 2],
  ])('of %j exits with %i', async (targets, status) => {
    expect(await statusOf(accepting(...targets))).toBe(status);
  });

  test('shows what is accepted, and warns of what fits nothing', async () => {
    const { stdout } = await accepting('Audit', 'Gone', 'MACRO');
    expect(stdout.match(/.*(accept).*/g)).toEqual([
      '  - Data/Audit (AWS::DynamoDB::Table) is removed, and its data is deleted (accepted)',
      'Warning: --accept Gone fits no finding.',
      'Warning: --accept MACRO fits no finding.',
    ]);
  });

  test('refuses a name that fits two constructs', async () => {
    expect(await accepting('Orders')).toEqual(failure('name one of app/Data/Orders, app/Old/Orders'));
  });

  test("lets a resource's problem pass, by the resource or by the code", async () => {
    aws.serve({ stacks: { app: deployed({ R: topic('a') }) } });
    const retyped = (...args) => statusOf(run({ R: { Type: 'AWS::SNS::Subscription' } }, '--diff', ...args));
    expect([await retyped(), await retyped('--accept', 'R'), await retyped('--accept', 'TYPE_CHANGED')]).toEqual([
      2, 0, 0,
    ]);
  });
});

describe('in an app', () => {
  const stacks = { Data: deployed({ Orders: table() }), Api: deployed({ Note: topic('a') }) };
  const templates = { Data: { Resources: {} }, Api: stacks.Api.template };

  test('the stacks that a selected one depends on are compared, unless --exclusively', async () => {
    aws.serve({ stacks });
    const args = ['--app', assemblyOf(templates, {}, { Api: { dependencies: ['Data'] } }), 'Api', ...GATE];
    expect(await statusOf(command(args))).toBe(2);
    expect(await command([...args, '--exclusively'])).toEqual(success('No changes\n'));
    expect(await statusOf(command([...args, '--accept', 'Data']))).toBe(0);
  });

  test('a stack that cannot be read does not stop the others', async () => {
    aws.serve({ stacks }, undefined, denying('GetTemplate', 'Api'));
    const { status, stdout } = await command(['--app', assemblyOf(templates), ...GATE, '--accept', 'Orders']);
    expect([status, stdout]).toEqual([
      2,
      expect.stringMatching(/\nNot compared\n {2}\? Api: The stack .*\n\nData\n {2}- Data\/Orders/),
    ]);
  });

  test('a change to the stack itself is shown, counts for any, and replays', async () => {
    aws.serve({ stacks: { Api: { ...stacks.Api, tags: { team: 'a' } } } });
    const properties = { tags: { team: 'b' }, terminationProtection: true };
    const args = [
      '--app',
      assemblyOf({ Api: templates.Api }, {}, { Api: { properties } }),
      '--diff',
      '--fail-on',
      'any',
    ];
    const snapshot = join(scratch.folder, 'settings.json');
    const recorded = await command([...args, '--record', snapshot]);
    expect(recorded).toMatchObject({
      status: 2,
      stdout: `2 settings

Api
  ~ The stack itself
      Tags.team                    a → b
      EnableTerminationProtection  false → true
`,
    });
    expect(await command([...args, '--snapshot', snapshot])).toEqual(recorded);
  });
});

describe('a snapshot', () => {
  const snapshot = join(scratch.folder, 'gate.json');
  const named = (TableName) => ({ Orders: table({ Properties: { TableName } }) });
  beforeEach(() => aws.serve({ stacks: { app: deployed(named('Orders')) } }));

  test('of another template fails the gate, and guesses nothing', async () => {
    await run(named('Orders'), '--diff', '--record', snapshot);
    const { status, stdout } = await run(named('Other'), ...GATE, '--snapshot', snapshot);
    expect([status, stdout]).toEqual([
      2,
      expect.stringMatching(/^Nothing differs in what was compared.*again with --diff\.\n$/s),
    ]);
  });

  test('of an evaluation says to record a diff', async () => {
    await run(named('Orders'), '--record', snapshot);
    expect(await run(named('Orders'), ...GATE, '--snapshot', snapshot)).toEqual(failure('again with --diff'));
  });
});

describe('a secret', () => {
  const sections = { Parameters: { Key: { Type: 'String', NoEcho: true } } };
  const locked = () => scratch.write('locked.json', { ...sections, Resources: { Note: topic({ Ref: 'Key' }) } });

  test('for a nested stack that cannot be described is neither shown nor recorded', async () => {
    const Child = deployed({ Note: topic({ Ref: 'Key' }) }, { sections, parameters: { Key: 'hunter2' } });
    const passing = (Key) => ({ Child: nested('https://a.test', { Key }) });
    aws.serve({ stacks: { app: deployed(passing('hunter2')), Child } }, undefined, denying('DescribeStacks', 'Child'));
    const snapshot = join(scratch.folder, 'secret.json');
    const result = await run(passing('hunter3'), ...GATE, '--record', snapshot);
    expect([result.status, JSON.stringify([result, require(snapshot)])]).toEqual([
      2,
      expect.not.stringContaining('hunter'),
    ]);
  });

  test.each([
    ['--parameter A=1 Key=hunter2'],
    ['--parameter Key= hunter2'],
    ['--parameter hunter2'],
    ['--parameter hunter2=='],
    ['--parameters-file Key=hunter2'],
  ])('in the slip %s is not echoed', async (args) => {
    const result = await command(['--template', locked(), ...args.split(' ')]);
    expect([result.status, JSON.stringify(result)]).toEqual([1, expect.not.stringContaining('hunter')]);
  });

  test.each(['{Key:hunter2}', 'Key:hunter2', '{Key: a,hunter2}'])('in the file %s is not echoed', async (text) => {
    const result = await command(['--template', locked(), '--parameters-file', scratch.write('slip.yaml', text)]);
    expect([result.status, JSON.stringify(result)]).toEqual([1, expect.not.stringContaining('hunter')]);
  });

  test('in a script is named, so the edit beside it is shown, and is certain', async () => {
    const script = (step) => ({ Note: topic({ 'Fn::Sub': `login \${Key}\n${step}` }) });
    aws.serve({ stacks: { app: deployed(script('start'), { sections, parameters: { Key: 'hunter2' } }) } });
    const template = scratch.write('script.json', { ...sections, Resources: script('stop') });
    expect(withoutSources((await command(['app', '--template', template, '--diff'])).stdout)).toBe(`1 to update

app
  ~ Note (AWS::SNS::Topic)
      DisplayName
          login \${secret}
        - start
        + stop
`);
  });
});
