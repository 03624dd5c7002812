// The CLI's bundle is copied outside the project, as a global install is. Its `bin/cdk` is a probe: no command runs.
const { readFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { runNode } = require('./support/child');
const { evaluatorModule, folder, project } = require('./support/project');

/** Runs in the CLI's process, and prints what its evaluator does. */
async function probe(cli) {
  const throttled = Object.assign(new Error('slow down'), { name: 'ThrottlingException' });
  const expired = new Error('expired');
  const client = {
    listStackResources: async () => [{ LogicalResourceId: 'It', ResourceType: 'A::B::C', PhysicalResourceId: 'it' }],
    getResource: () => Promise.reject(throttled),
    listExports: () => Promise.reject(expired),
  };
  const template = { Mappings: { M: { K: { V: 'mapped' } } }, Resources: { It: { Properties: { Size: 1 } } } };
  const evaluator = new cli.EvaluateCloudFormationTemplate({
    stackArtifact: { stackName: 'app', template },
    parameters: { Given: 'given', Masked: '****', Withheld: 'x' },
    unavailableParameters: ['Withheld'],
    account: '1',
    region: 'r',
    partition: 'p',
    sdk: { cloudFormation: () => client, cloudControl: () => client },
    lookups: new cli.SharedLookups(),
  });
  const failure = (expression) => evaluator.evaluateCfnExpression(expression).catch((error) => error);
  const nested = await evaluator.createNestedEvaluateCloudFormationTemplate('child', template, { P: { Ref: 'Given' } });
  const unsupported = await failure({ 'Fn::Transform': {} });
  const read = await failure({ 'Fn::GetAtt': ['It', 'Name'] });
  const fallsBack = (error) => error instanceof cli.CfnEvaluationException;
  return {
    value: await evaluator.evaluateCfnExpression([{ 'Fn::FindInMap': ['M', 'K', 'V'] }, { Ref: 'Given' }]),
    synchronous: evaluator.getResourceProperty('It', 'Size'),
    nested: [
      nested instanceof cli.EvaluateCloudFormationTemplate,
      await nested.evaluateCfnExpression({ 'Fn::Base64': { Ref: 'P' } }),
    ],
    refused: [await failure({ Ref: 'Masked' }), await failure({ Ref: 'Withheld' })].map(fallsBack),
    unsupported: [unsupported instanceof cli.CfnUnsupportedFunctionException, unsupported.functionName],
    read: [fallsBack(read), read.cause === throttled],
    rethrown: (await failure({ 'Fn::ImportValue': 'x' })) === expired,
  };
}
const PATCHED = {
  value: ['mapped', 'given'],
  synchronous: 1,
  nested: [true, 'Z2l2ZW4='],
  refused: [true, true],
  unsupported: [true, 'Fn::Transform'],
  read: [true, true],
  rethrown: true,
};

const CLI = 'node_modules/aws-cdk';
const run = (script, options = '') =>
  runNode([script], { cwd: project({}), env: { NODE_OPTIONS: `-r cfn-evaluate/register ${options}` } });

describe('the published CLI, installed elsewhere', () => {
  let prefix;
  beforeAll(() => {
    const source = dirname(require.resolve('aws-cdk/package.json'));
    const copies = ['package.json', 'build-info.json', 'lib/index.js', 'lib/index_bg.wasm'].map((it) => [
      `${CLI}/${it}`,
      readFileSync(join(source, it)),
    ]);
    prefix = folder({
      ...Object.fromEntries(copies),
      [`${CLI}/bin/cdk`]: `(${probe})(require('../lib')).then((it) => console.log(JSON.stringify(it)));`,
      'node_modules/cdk/package.json': '{"name":"cdk"}',
      'node_modules/cdk/bin/cdk': "require('../../aws-cdk/bin/cdk');",
      'again.js':
        "require(require.resolve('cfn-evaluate/package.json', { paths: ['.'] }) + '/../dist/register/main.js').register();",
    });
  });

  test.each([
    ['as aws-cdk', `${CLI}/bin/cdk`, false],
    ['through the alias package cdk', 'node_modules/cdk/bin/cdk', false],
    ['with the patch loaded twice', `${CLI}/bin/cdk`, true],
  ])("run %s, it has this evaluator and throws the bundle's own exceptions", async (_, script, twice) => {
    const { stdout, stderr } = await run(
      join(prefix, script),
      twice ? `-r ${JSON.stringify(join(prefix, 'again.js'))}` : '',
    );
    expect([JSON.parse(stdout), stderr]).toEqual([PATCHED, '']);
  });
});

describe('another CLI', () => {
  const install = (name, module) => {
    const prefix = folder({
      [`${CLI}/package.json`]: JSON.stringify({ name, version: '9.9.9' }),
      [`${CLI}/lib/index.js`]: module,
      [`${CLI}/bin/cdk`]:
        "console.log(new (require('../lib').EvaluateCloudFormationTemplate)().evaluateCfnExpression());",
    });
    return join(prefix, CLI, 'bin', 'cdk');
  };

  test.each([
    ['has another method', evaluatorModule({ plus: ['novel'] }), 'its evaluator also has novel'],
    ['keeps its props elsewhere', evaluatorModule(), 'its evaluator does not keep stackArtifact as expected'],
  ])('a version that %s is named and left as it is', async (_, module, problem) => {
    expect(await run(install('aws-cdk', module))).toEqual({
      stdout: 'own\n',
      stderr: expect.stringContaining(`aws-cdk 9.9.9 is not recognised: ${problem}. Nothing was changed`),
    });
  });

  test('the CLI is found through a link, as one on the PATH is, and by node -r', async () => {
    const cwd = project({}, { bin: dirname(install('aws-cdk', evaluatorModule())) });
    const { stderr } = await runNode(['-r', 'cfn-evaluate/register', join('bin', 'cdk')], { cwd });
    expect(stderr).toContain('aws-cdk 9.9.9');
  });

  test('a command of that name from another package is left alone', async () => {
    expect(await run(install('other', evaluatorModule()))).toEqual({ stdout: 'own\n', stderr: '' });
  });
});
