// What a diff must follow from one stack of an app into another: values, and the secrets among them.
const { diffApp, evaluateApp, evaluateTemplate } = require('../..');
const { withStub } = require('../support/with-stub');
const { ACCOUNT, assemblyOf } = require('./synthesize');

const aws = withStub();
const STACK = 'AWS::CloudFormation::Stack';
const SECRET = { $unknown: 'SECRET' };
const TEXT = { Type: 'String' };
const NO_ECHO = { Type: 'String', NoEcho: true };

const fn = (Variables) => ({ Type: 'AWS::Lambda::Function', Properties: { Environment: { Variables } } });
const stored = (Value, Name) => ({ Type: 'AWS::SSM::Parameter', Properties: { Type: 'String', Value, Name } });
const imported = (name) => ({ 'Fn::ImportValue': name });
const exported = (Value, Name) => ({ Value, Export: { Name } });
const nested = (Parameters) => ({
  Type: STACK,
  Metadata: { 'aws:asset:path': 'child.json' },
  Properties: { TemplateURL: 'https://assets/child.json', Parameters },
});

/** A stack with all the resources of `template`, of which a nested stack has the name `childName`. */
function deployed(template, { childName = 'A-Child-1', ...more } = {}) {
  const childArn = `arn:aws:cloudformation:us-east-1:${ACCOUNT}:stack/${childName}/0`;
  const listed = Object.entries(template.Resources ?? {}).map(([id, { Type }]) => [
    id,
    { type: Type, physicalId: Type === STACK ? childArn : id.toLowerCase() },
  ]);
  return { template, resources: Object.fromEntries(listed), ...more };
}

const valuesIn = ({ changes }) => changes.map(({ before, after }) => [before, after]);

describe('a nested stack whose name has only a part of that of its parent', () => {
  const TOP = 'amplify-a1b2c3d4e5f6g-main-branch-0123456789';
  const childName = `${TOP.slice(0, -1)}-amplifyDataTodoNestedStackTodoNestedStackR-1ABCDEFGHIJKL`;
  const child = (value) => ({
    Resources: { Client: { Type: 'AWS::Cognito::UserPoolClient' } },
    Outputs: { Open: exported(value, 'open'), Key: exported({ 'Fn::GetAtt': ['Client', 'ClientSecret'] }, 'key') },
  });
  const top = { Resources: { Child: nested(), Fn: fn({ KEY: imported('key') }) } };
  const reader = { Resources: { Fn: fn({ OPEN: imported('open') }) } };
  beforeEach(() => {
    const outputs = { Open: { value: 'old', export: 'open' }, Key: { value: 'hunter2', export: 'key' } };
    const stacks = { [TOP]: deployed(top, { childName }), [childName]: deployed(child('old'), { outputs }) };
    aws.serve({ stacks: { ...stacks, Reader: deployed(reader) } });
  });

  test('has its secret export withheld', async () => {
    const { unresolved } = await evaluateTemplate({ stackName: TOP });
    expect(unresolved).toMatchObject([{ code: 'SECRET' }]);
  });

  test('has a change followed into the stack that imports it', async () => {
    const assembly = assemblyOf({ [TOP]: top, Reader: reader }, { 'child.json': child('new') });
    const { stacks } = await diffApp({ assembly });
    expect(valuesIn(stacks.Reader.resources.Fn)).toEqual([['old', 'new']]);
  });
});

describe('an SSM parameter that one stack writes and another reads', () => {
  const writer = (value) => ({ Resources: { Host: stored(value, '/host') } });
  const reader = {
    Parameters: { Host: { Type: 'AWS::SSM::Parameter::Value<String>', Default: '/host' } },
    Resources: { Fn: fn({ HOST: { Ref: 'Host' } }) },
  };
  const diffWith = async (value) => (await diffApp({ assembly: assemblyOf({ A: writer(value), B: reader }) })).stacks.B;
  const serveBoth = () => {
    const parameters = { Host: { value: '/host', resolvedValue: 'old' } };
    aws.serve({ ssm: { '/host': 'old' }, stacks: { A: deployed(writer('old')), B: deployed(reader, { parameters }) } });
  };

  test('changes nothing while it stays', async () => {
    serveBoth();
    expect((await diffWith('old')).resources).toEqual({});
  });

  test('may change the reader if it changes', async () => {
    serveBoth();
    const { Fn } = (await diffWith('new')).resources;
    const unknown = { $unknown: 'KNOWN_AFTER_DEPLOYMENT', text: '${Host}' };
    expect([Fn.action, valuesIn(Fn)]).toEqual(['may-update', [['old', unknown]]]);
  });

  test("has the writer's new value if the writer is deployed first", async () => {
    serveBoth();
    const assembly = assemblyOf({ A: writer('new'), B: reader }, {}, { B: { dependencies: ['A'] } });
    const { Fn } = (await diffApp({ assembly })).stacks.B.resources;
    expect([Fn.action, valuesIn(Fn)]).toEqual(['update', [['old', 'new']]]);
  });

  test('is not missed before the first deployment', async () => {
    aws.serve({});
    expect((await diffWith('new')).problems).toEqual([]);
  });

  test("is as SSM has it if the writer is the reader's own nested stack", async () => {
    const parent = { ...reader, Resources: { ...reader.Resources, Child: nested() } };
    aws.serve({ ssm: { '/host': 'old' } });
    const assembly = assemblyOf({ B: parent }, { 'child.json': writer('new') });
    const { stacks } = await evaluateApp({ assembly, predict: true });
    expect(stacks.B.template.Resources.Fn).toEqual(fn({ HOST: 'old' }));
  });

  test('is as SSM has it if the writer is not selected', async () => {
    serveBoth();
    const assembly = assemblyOf({ A: writer('new'), B: reader });
    const { stacks } = await evaluateApp({ assembly, stacks: ['B'], predict: true });
    expect(stacks.B.template.Resources.Fn).toEqual(fn({ HOST: 'old' }));
  });
});

describe('two stacks that each read what the other writes to SSM', () => {
  const stack = (reads, writes, TableName) => ({
    Parameters: { Other: { Type: 'AWS::SSM::Parameter::Value<String>', Default: reads } },
    Resources: {
      Table: { Type: 'AWS::DynamoDB::Table', Properties: { TableName, Tags: [{ Key: 'k', Value: { Ref: 'Other' } }] } },
      Name: stored({ Ref: 'Table' }, writes),
    },
  });
  const live = (reads, writes) =>
    deployed(stack(reads, writes, 'table'), { parameters: { Other: { value: reads, resolvedValue: 'table' } } });
  async function diffWith(tableName) {
    aws.serve({ ssm: { '/a': 'table', '/b': 'table' }, stacks: { A: live('/b', '/a'), B: live('/a', '/b') } });
    const assembly = assemblyOf({ A: stack('/b', '/a', tableName), B: stack('/a', '/b', 'table') });
    return (await diffApp({ assembly })).stacks;
  }

  test('have no change while they stay', async () => {
    const { A, B } = await diffWith('table');
    expect([A.resources, A.warnings, B.resources, B.warnings]).toEqual([{}, [], {}, []]);
  });

  test('may change where a value changes through what it is built from', async () => {
    const { A, B } = await diffWith('other');
    expect([A.resources.Table.action, B.resources.Table.action]).toEqual(['replace', 'may-update']);
    expect([A.warnings, B.warnings]).toEqual([[], []]);
  });
});

test("an open export is not withheld for another stack's secret of the same name", async () => {
  const open = { Outputs: { Value: exported('open', 'name') } };
  const namesake = { Parameters: { Key: NO_ECHO }, Outputs: { Value: exported({ Ref: 'Key' }, 'name') } };
  aws.serve({ stacks: { A: deployed(open, { outputs: { Value: { value: 'open', export: 'name' } } }) } });
  const assembly = assemblyOf({ A: open, Elsewhere: namesake, B: { Resources: { Fn: fn({ V: imported('name') }) } } });
  const { stacks } = await evaluateApp({ assembly, stacks: ['B'], predict: true });
  expect(stacks.B.template.Resources.Fn).toEqual(fn({ V: 'open' }));
});

test('the old value of a parameter that becomes NoEcho is withheld wherever it has gone', async () => {
  const child = { Parameters: { Passed: TEXT }, Resources: { Fn: fn({ KEY: { Ref: 'Passed' } }) } };
  const owner = (Key) => ({
    Parameters: { Key },
    Resources: {
      Copy: stored({ Ref: 'Key' }),
      Child: nested({ Passed: { Ref: 'Key' } }),
      Fn: fn({ KEY: { 'Fn::GetAtt': ['Copy', 'Value'] } }),
    },
    Outputs: { Key: exported({ Ref: 'Key' }, 'key') },
  });
  const reader = { Resources: { Fn: fn({ KEY: imported('key') }) } };
  const outputs = { Key: { value: 'old-hunter2', export: 'key' } };
  aws.serve({
    cloudControl: { 'AWS::SSM::Parameter': { copy: { Value: 'old-hunter2' } } },
    stacks: {
      A: deployed(owner(TEXT), { parameters: { Key: 'old-hunter2' }, outputs }),
      'A-Child-1': deployed(child, { parameters: { Passed: 'old-hunter2' } }),
      B: deployed(reader),
    },
  });
  const assembly = assemblyOf({ A: owner(NO_ECHO), B: reader }, { 'child.json': child });
  const result = await diffApp({ assembly, parameters: { Key: 'new-hunter2' }, record: true });
  for (const stack of [result.stacks.A, result.stacks.A.nestedStacks.Child, result.stacks.B]) {
    expect(valuesIn(stack.resources.Fn)).toEqual([[SECRET, SECRET]]);
  }
  expect(JSON.stringify(result)).not.toContain('hunter2');
});

describe("text that a function passes to a nested stack's NoEcho parameter", () => {
  const child = { Parameters: { Url: NO_ECHO } };
  const parent = (password) => ({
    Parameters: { Host: TEXT },
    Resources: { Child: nested({ Url: { 'Fn::Sub': `postgres://app:${password}@\${Host}` } }) },
  });

  test.each([
    ['is edited', 'new-hunter2', {}],
    ['stays, beside a value that changes', 'old-hunter2', { Host: 'b' }],
  ])('is withheld if it %s', async (_, password, parameters) => {
    const stacks = {
      A: deployed(parent('old-hunter2'), { parameters: { Host: 'a' } }),
      'A-Child-1': deployed(child, { parameters: { Url: 'masked' } }),
    };
    aws.serve({ stacks });
    const assembly = assemblyOf({ A: parent(password) }, { 'child.json': child });
    const result = await diffApp({ assembly, parameters, record: true });
    expect(valuesIn(result.stacks.A.resources.Child)).toEqual([[SECRET, SECRET]]);
    expect(JSON.stringify(result)).not.toContain('hunter2');
  });
});

test('a secret among parameters that a condition passes all at once is withheld', async () => {
  const child = { Parameters: { Key: { ...NO_ECHO, Default: '' }, Size: { ...TEXT, Default: '' } } };
  const parent = {
    Parameters: { On: TEXT },
    Conditions: { IsOn: { 'Fn::Equals': [{ Ref: 'On' }, 'yes'] } },
    Resources: { Child: nested({ 'Fn::If': ['IsOn', { Key: 'hunter2', Size: 'big' }, { Ref: 'AWS::NoValue' }] }) },
  };
  aws.serve({ stacks: { A: deployed(parent, { parameters: { On: 'no' } }), 'A-Child-1': deployed(child) } });
  const assembly = assemblyOf({ A: parent }, { 'child.json': child });
  const { stacks } = await diffApp({ assembly, parameters: { On: 'yes' } });
  expect(valuesIn(stacks.A.resources.Child)).toEqual([[undefined, { Key: SECRET, Size: 'big' }]]);
});

test('a missing export whose name is a secret is not in the snapshot', async () => {
  const template = { Parameters: { Name: NO_ECHO }, Resources: { Fn: fn({ VALUE: imported({ Ref: 'Name' }) }) } };
  aws.serve({ stacks: { A: deployed(template, { parameters: { Name: 'masked' } }) } });
  const result = await diffApp({
    assembly: assemblyOf({ A: template }),
    parameters: { Name: 'hunter2' },
    record: true,
  });
  expect(result.stacks.A.problems).toMatchObject([{ code: 'EXPORT_NOT_FOUND' }]);
  expect(JSON.stringify(result)).not.toContain('hunter2');
});

test('a new stack cannot import its own export', async () => {
  aws.serve({});
  const template = { Resources: { Fn: fn({ VALUE: imported('own') }) }, Outputs: { Own: exported('v', 'own') } };
  const { stacks } = await diffApp({ assembly: assemblyOf({ A: template }) });
  expect(stacks.A.problems).toMatchObject([{ code: 'EXPORT_NOT_FOUND' }]);
});
