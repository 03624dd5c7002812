// `overrides`, against aws-cdk-lib's own `addOverride`.
const cdk = require('aws-cdk-lib/core');
const { evaluateTemplate } = require('..');
const { withScratch } = require('./support/scratch');

const TYPE = 'Acme::Test::Widget';
const outdir = withScratch().folder;

// CDK's linter would warn of every made-up name.
process.env.CDK_VALIDATION = 'false';

/** CDK writes later overrides into the objects of earlier ones, and through them into their prototypes. */
function bareCopy(value) {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(bareCopy);
  const copy = Object.create(null);
  for (const [key, member] of Object.entries(value)) copy[key] = bareCopy(member);
  return copy;
}

function synthesize(define) {
  const app = new cdk.App({ outdir, stackTraces: false, treeMetadata: false });
  const stack = new cdk.Stack(app, 'app', { synthesizer: new cdk.LegacyStackSynthesizer() });
  define(stack);
  return app.synth({ skipValidation: true }).getStackByName('app').template;
}

/** For each `[properties, overrides]`, the resource as we override it and as CDK does, both evaluated. */
async function bothWays(cases) {
  const templateWith = (change) =>
    synthesize((stack) => {
      for (const [at, [properties, paths]] of cases.entries()) {
        change(new cdk.CfnResource(stack, `R${at}`, { type: TYPE, properties }), Object.entries(paths));
      }
    });
  const plain = templateWith(() => {});
  const overridden = templateWith((resource, paths) => {
    for (const [path, value] of paths) {
      if (value === undefined) resource.addDeletionOverride(path);
      else resource.addOverride(path, bareCopy(value));
    }
  });
  const overrides = Object.fromEntries(cases.map(([, paths], at) => [`R${at}`, paths]));
  const ours = await evaluateTemplate({ template: plain, overrides });
  const theirs = await evaluateTemplate({ template: overridden });
  return cases.map((_, at) => [ours, theirs].map(({ template }) => template.Resources[`R${at}`]));
}

/** Random cases, the same for the same seed. Few keys, so that paths often meet what is there. */
function generate(seed, count) {
  let state = seed;
  const below = (limit) => {
    state = (state * 48271) % 0x7fffffff;
    return state % limit;
  };
  const pick = (items) => items[below(items.length)];
  const some = (least, most, make) => Array.from({ length: least + below(most - least + 1) }, make);
  const keys = ['A', 'A', 'A', 'B', 'B', '0', '1', '3', 'a.b'];
  const functions = [
    { Ref: 'P' },
    { 'Fn::GetAtt': ['X', 'Y'] },
    { 'Fn::Sub': '${P}' },
    { 'Fn::ToJsonString': { Ref: 'P' } },
  ];
  const value = (depth, leaves, names) => {
    const inner = () => value(depth - 1, leaves, names);
    const kind = depth === 0 ? 0 : below(3);
    if (kind === 0) return pick([...leaves, ...functions]);
    return kind === 1 ? some(0, 3, inner) : Object.fromEntries(some(0, 3, () => [pick(names), inner()]));
  };
  const leaves = ['text', '', 0, 7, false];
  const odd = ['__proto__', 'constructor', 'prototype', 'Ref', 'Fn::Sub', '01', ''];
  const step = () => (below(6) ? pick(keys).replace('.', '\\.') : pick([...odd, 'a\\\\', '\\A']));
  const change = () =>
    below(4) ? value(2, [...leaves, null, undefined], [...keys, 'constructor', '__proto__']) : undefined;
  return some(count, count, () => [
    { A: value(3, leaves, keys), B: value(2, leaves, keys) },
    Object.fromEntries(some(1, 4, () => [['Properties', ...some(0, 4, step)].join('.'), change()])),
  ]);
}

test.each([1, 2, 3, 4, 5])('generated overrides give what CDK gives, in the same order (seed %i)', async (seed) => {
  const cases = generate(seed, 400);
  const results = await bothWays(cases);
  for (const [at, [ours, theirs]] of results.entries()) {
    expect([cases[at], JSON.stringify(ours)]).toEqual([cases[at], JSON.stringify(theirs)]);
  }
});

test.each([
  ['a path makes the objects on its way', { A: 1 }, { 'Properties.B.C': 2 }, { A: 1, B: { C: 2 } }],
  ['an object is merged', { A: { B: 1 } }, { 'Properties.A': { C: 2 } }, { A: { B: 1, C: 2 } }],
  ['a list is replaced', { A: [1, 2] }, { 'Properties.A': [3] }, { A: [3] }],
  ['a number picks an item of a list', { A: [1, { B: 2 }] }, { 'Properties.A.1.B': 3 }, { A: [1, { B: 3 }] }],
  ['a deleted item leaves no gap', { A: [1, 2, 3] }, { 'Properties.A.1': undefined }, { A: [1, 3] }],
  ['a backslash escapes a dot', { A: 1 }, { 'Properties.a\\.b': 2 }, { A: 1, 'a.b': 2 }],
  ['a backslash at the end is kept', { A: 1 }, { 'Properties.a\\': 2 }, { A: 1, 'a\\': 2 }],
  ['a function is not merged into', { A: { Ref: 'P' } }, { 'Properties.A.B': 1 }, { A: { B: 1 } }],
  ['a function replaces an object', { A: { B: 1 } }, { 'Properties.A': { Ref: 'P' } }, { A: { Ref: 'P' } }],
  ['an emptied object is removed', { A: { B: { C: 1 } }, D: 1 }, { 'Properties.A.B.C': undefined }, { D: 1 }],
  ['null is a value', { A: 1 }, { 'Properties.A': null }, { A: null }],
  ['__proto__ is ignored', { A: 1 }, { 'Properties.__proto__.B': 1 }, { A: 1 }],
  [
    '__proto__ beside a function is ignored',
    { A: { B: 1 } },
    { 'Properties.A.Ref': 'P', 'Properties.A.__proto__': 1 },
    { A: { Ref: 'P' } },
  ],
  ['constructor is ignored', { A: 1 }, { 'Properties.constructor.prototype.B': 1 }, { A: 1 }],
])('%s', async (_, properties, paths, Properties) => {
  const resource = { Type: TYPE, Properties };
  expect(await bothWays([[properties, paths]])).toEqual([[resource, resource]]);
});

test('an override of a resource that the template lacks is refused', async () => {
  const evaluation = evaluateTemplate({ template: { Resources: {} }, overrides: { Gone: { Type: TYPE } } });
  await expect(evaluation).rejects.toMatchObject({
    code: 'INVALID_OPTIONS',
    message: expect.stringContaining("'Gone'"),
  });
});

describe('the attributes that CfnResource emits', () => {
  let template;
  beforeAll(() => {
    template = synthesize((stack) => {
      const stage = new cdk.CfnParameter(stack, 'Stage').valueAsString;
      const size = new cdk.CfnParameter(stack, 'Size', { type: 'Number', default: 2 }).valueAsNumber;
      const named = (id, name) => new cdk.CfnCondition(stack, id, { expression: cdk.Fn.conditionEquals(stage, name) });
      named('IsProd', 'prod');
      const widget = new cdk.CfnResource(stack, 'Widget', { type: TYPE });
      widget.addResourceDependency(new cdk.CfnResource(stack, 'First', { type: TYPE }));
      Object.assign(widget.cfnOptions, {
        condition: new cdk.CfnCondition(stack, 'IsOn', { expression: cdk.Fn.conditionNot(named('IsOff', 'off')) }),
        creationPolicy: { resourceSignal: { count: size, timeout: 'PT5M' } },
        updatePolicy: { autoScalingRollingUpdate: { maxBatchSize: size } },
        deletionPolicy: cdk.Fn.conditionIf('IsProd', 'Retain', 'Delete').toString(),
        updateReplacePolicy: cdk.Fn.conditionIf('IsProd', 'Snapshot', cdk.Aws.NO_VALUE).toString(),
        version: '1.0',
        description: 'A widget',
        metadata: { Owner: `team-${stage}` },
      });
    });
  });
  const widgetIn = async (Stage, overrides) =>
    (await evaluateTemplate({ template, parameters: { Stage }, overrides })).template.Resources.Widget;

  test('each is evaluated, or comes back as it is', async () => {
    expect(await widgetIn('prod')).toEqual({
      Type: TYPE,
      Condition: 'IsOn',
      DependsOn: ['First'],
      CreationPolicy: { ResourceSignal: { Count: '2', Timeout: 'PT5M' } },
      UpdatePolicy: { AutoScalingRollingUpdate: { MaxBatchSize: '2' } },
      DeletionPolicy: 'Retain',
      UpdateReplacePolicy: 'Snapshot',
      Version: '1.0',
      Description: 'A widget',
      Metadata: { Owner: 'team-prod' },
    });
  });

  test('AWS::NoValue removes a policy', async () => {
    expect(await widgetIn('dev')).not.toHaveProperty('UpdateReplacePolicy');
  });

  test('a false condition drops the resource', async () => {
    expect(await widgetIn('off')).toBeUndefined();
  });

  test('overrides come before the condition, and their values are evaluated', async () => {
    const overrides = { Widget: { Condition: undefined, 'Metadata.Owner': { Ref: 'Stage' } } };
    expect((await widgetIn('off', overrides)).Metadata).toEqual({ Owner: 'off' });
  });
});
