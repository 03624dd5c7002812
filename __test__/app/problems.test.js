// The problems that only several stacks show, and the remedies that depend on the order of their deployments.
const { diffApp } = require('../..');
const { withStub } = require('../support/with-stub');
const { ACCOUNT, assemblyOf, cdk, HOME, resource, synthesize } = require('./synthesize');

const aws = withStub();
const STACK = 'AWS::CloudFormation::Stack';
const TABLE = 'AWS::DynamoDB::Table';

const table = (TableName, more) => ({ Type: TABLE, Properties: { TableName }, ...more });
const topic = (DisplayName) => ({ Type: 'AWS::SNS::Topic', Properties: { DisplayName } });
const nested = (TemplateURL, Parameters) => ({
  Type: STACK,
  Metadata: { 'aws:asset:path': 'child.json' },
  Properties: { TemplateURL, Parameters },
});
const of = (Resources, more) => ({ Resources: { Note: topic('note'), ...Resources }, ...more });
const exporting = (Name) => ({ Outputs: { Out: { Value: 'v', Export: { Name } } } });
const HAS_EXPORT = { outputs: { Out: { value: 'v', export: 'e' } } };
const ORDERS = of({ Orders: table('orders') });
const ORDERS_EXISTS = { cloudControl: { [TABLE]: { orders: { TableName: 'orders' } } } };

function deployed(template, more) {
  const childArn = `arn:aws:cloudformation:us-east-1:${ACCOUNT}:stack/A-Child-1/0`;
  const listed = Object.entries(template.Resources).map(([id, { Type }]) => [
    id,
    { type: Type, physicalId: Type === STACK ? childArn : id.toLowerCase() },
  ]);
  return { template, resources: Object.fromEntries(listed), ...more };
}

const withNested = (stack) => [stack, ...Object.values(stack.nestedStacks).flatMap(withNested)];

/** The problems and the warnings of a whole app, which its snapshot must give too. */
async function findings(assembly) {
  const { stacks, snapshot } = await diffApp({ assembly, record: true });
  const [live, replayed] = [stacks, (await diffApp({ assembly, snapshot })).stacks].map((diffs) => {
    const all = Object.values(diffs).flatMap(withNested);
    return { problems: all.flatMap((it) => it.problems), warnings: all.flatMap((it) => it.warnings) };
  });
  expect(replayed).toEqual(live);
  return { ...live, codes: live.problems.map(({ code }) => code) };
}

const NOTHING = { problems: [], warnings: [], codes: [] };
const after = (first) => ({ dependencies: [first] });

describe('a name', () => {
  beforeEach(() => aws.serve({ stacks: { A: deployed(ORDERS), B: deployed(of({})) }, ...ORDERS_EXISTS }));

  test('that another stack keeps is taken', async () => {
    const { problems } = await findings(assemblyOf({ A: ORDERS, B: ORDERS }));
    expect(problems).toEqual([
      {
        code: 'NAME_TAKEN',
        message: "Resource 'Orders' takes the TableName 'orders', which 'Orders' of A has and keeps.",
        resource: 'Orders',
        remedy: "Give 'Orders' another TableName.",
      },
    ]);
  });

  test('is free if the stack that drops it is deployed first', async () => {
    expect(await findings(assemblyOf({ A: of({}), B: ORDERS }, {}, { B: after('A') }))).toEqual(NOTHING);
  });

  test('is taken if that stack is deployed later', async () => {
    const { problems } = await findings(assemblyOf({ A: of({}), B: ORDERS }, {}, { A: after('B') }));
    expect(problems).toMatchObject([{ code: 'NAME_TAKEN', remedy: expect.stringContaining('--exclusively A') }]);
  });

  test('may be taken if the order is open', async () => {
    expect(await findings(assemblyOf({ A: of({}), B: ORDERS }))).toMatchObject({
      problems: [],
      warnings: [expect.stringContaining('make B depend on it')],
    });
  });

  test('stays taken if its resource is retained', async () => {
    const retained = of({ Orders: table('orders', { DeletionPolicy: 'Retain' }) });
    aws.serve({ stacks: { A: deployed(retained), B: deployed(of({})) } });
    const { problems } = await findings(assemblyOf({ A: of({}), B: ORDERS }, {}, { B: after('A') }));
    expect(problems).toMatchObject([{ code: 'NAME_TAKEN', remedy: expect.stringContaining('--import-existing') }]);
  });

  test('that was generated for a resource which goes first is only a warning', async () => {
    aws.serve({ stacks: { A: deployed(of({ Orders: table() })), B: deployed(of({})) }, ...ORDERS_EXISTS });
    const found = await findings(assemblyOf({ A: of({}), B: ORDERS }, {}, { B: after('A') }));
    expect(found).toMatchObject({ problems: [], warnings: [expect.stringContaining('exists in the account')] });
  });

  test.each([
    [TABLE, 'TableName', []],
    ['AWS::IAM::Role', 'RoleName', ['NAME_TAKEN']],
  ])('of an %s in two regions', async (Type, property, codes) => {
    aws.serve({ stacks: {} });
    const template = of({ Named: { Type, Properties: { [property]: 'same' } } });
    const elsewhere = { B: { environment: `aws://${ACCOUNT}/eu-west-1` } };
    expect((await findings(assemblyOf({ A: template, B: template }, {}, elsewhere))).codes).toEqual(codes);
  });
});

test('a priority is taken on a listener that two stacks import, and an unchanged app does not ask which', async () => {
  const rule = (Priority) => ({
    Type: 'AWS::ElasticLoadBalancingV2::ListenerRule',
    Properties: { ListenerArn: { 'Fn::ImportValue': 'listener' }, Priority },
  });
  const app = { A: of({ Rule: rule(1) }), B: of({ Rule: rule(2) }) };
  aws.serve({ exports: { listener: 'arn' }, stacks: { A: deployed(app.A), B: deployed(app.B) } });
  expect((await findings(assemblyOf({ ...app, B: of({ Rule: rule(1) }) }))).codes).toEqual(['NAME_TAKEN']);
  expect(await findings(assemblyOf({ ...app, B: of({ Rule: rule(3) }) }))).toEqual(NOTHING);
  expect((await diffApp({ assembly: assemblyOf(app) })).stats.calls).not.toHaveProperty('GetResource');
});

describe("an export's name", () => {
  test('is taken by one of two stacks that both get it', async () => {
    aws.serve({ stacks: {} });
    const template = of({}, exporting('e'));
    expect((await findings(assemblyOf({ A: template, B: template }))).codes).toEqual(['EXPORT_TAKEN']);
  });

  test('passes to a stack that is deployed after its holder', async () => {
    aws.serve({ stacks: { A: deployed(of({}, exporting('e')), HAS_EXPORT) } });
    expect(await findings(assemblyOf({ A: of({}), B: of({}, exporting('e')) }, {}, { B: after('A') }))).toEqual(
      NOTHING,
    );
  });
});

describe('a nested stack', () => {
  const child = of({}, exporting('e'));
  const reader = topic({ 'Fn::GetAtt': ['Child', 'Outputs.Out'] });
  const codesOf = async (resources, template) =>
    (await findings(assemblyOf({ A: of(resources) }, { 'child.json': template }))).codes;
  beforeEach(() =>
    aws.serve({
      stacks: { A: deployed(of({ Child: nested('1'), reader })), 'A-Child-1': deployed(child, HAS_EXPORT) },
    }),
  );

  test('must keep the output that its parent reads', async () => {
    expect(await codesOf({ Child: nested('2'), reader }, of({}))).toEqual(['TEMPLATE_INVALID']);
    expect(await codesOf({ Child: nested('2') }, of({}))).toEqual([]);
  });

  test('must declare what its parent passes', async () => {
    expect(await codesOf({ Child: nested('1', { Zed: 'z' }), reader }, child)).toEqual(['TEMPLATE_INVALID']);
  });

  test('with an export cannot get another logical id', async () => {
    expect(await codesOf({ Renamed: nested('1') }, child)).toEqual(['EXPORT_TAKEN']);
  });
});

describe('the remedy of a CDK app', () => {
  /** `Api` may read the table of `Data`, and `line` is pasted into `Data`. */
  function build({ id = 'Orders', isRead = true, line = '' }) {
    return synthesize((app) => {
      const data = new cdk.Stack(app, 'Data', { env: HOME });
      const orders = resource(data, id, TABLE, { TableName: 'orders' });
      const api = new cdk.Stack(app, 'Api', { env: HOME });
      resource(api, 'Note', 'AWS::SNS::Topic', { DisplayName: isRead ? orders.ref : 'none' });
      new Function(line).call(data);
    });
  }

  function deploy(assembly) {
    const [data, api] = ['Data', 'Api'].map((name) => assembly.getStackByName(name).template);
    const outputs = Object.entries(data.Outputs ?? {}).map(([name, { Export }]) => [
      name,
      { value: 'orders', export: Export.Name, importedBy: ['Api'] },
    ]);
    const stacks = { Data: deployed(data, { outputs: Object.fromEntries(outputs) }), Api: deployed(api) };
    aws.serve({ stacks, ssm: { '/cdk-bootstrap/hnb659fds/version': '30' } });
  }

  const codeIn = ({ remedy }) => remedy.match(/`(.*?)`/)[1];

  test('for an account that is not bootstrapped is the command that does that', async () => {
    aws.serve({ stacks: {} });
    expect((await findings(build({}).directory)).problems.map(codeIn)).toEqual(['cdk bootstrap', 'cdk bootstrap']);
  });

  test('for a renamed construct is a line that mends it', async () => {
    deploy(build({ isRead: false }));
    const renamed = { id: 'Sales', isRead: false };
    const { problems } = await findings(build(renamed).directory);
    expect(problems).toMatchObject([{ code: 'CUSTOM_NAME_REPLACED' }]);
    expect(await findings(build({ ...renamed, line: codeIn(problems[0]) }).directory)).toEqual(NOTHING);
  });

  test('for an export whose importer drops it is the order of the deployments', async () => {
    deploy(build({}));
    const { problems } = await findings(build({ isRead: false }).directory);
    expect(problems.map(codeIn)).toEqual(['cdk deploy --exclusively Api']);
  });

  test('for an export whose importer is not selected is a line that mends it', async () => {
    deploy(build({}));
    const problemsOf = async (line) => {
      const { stacks } = await diffApp({ assembly: build({ isRead: false, line }).directory, stacks: ['Data'] });
      return stacks.Data.problems;
    };
    const [problem] = await problemsOf();
    expect(codeIn(problem)).toMatch(/^this\.exportValue\("orders", \{ name: "Data:/);
    expect(await problemsOf(codeIn(problem))).toEqual([]);
  });
});
