// What is passed as `assembly` before it has been synthesized.
const { Toolkit } = require('@aws-cdk/toolkit-lib');
const { diffApp, evaluateApp, evaluateEnvironment } = require('../..');
const { assemblyOf, cdk } = require('./synthesize');

const toolkit = new Toolkit({ ioHost: { notify: async () => {}, requestResponse: async () => {} } });
const directory = assemblyOf({ Shop: { Resources: {} } });

test.each([
  ['evaluateApp', evaluateApp],
  ['diffApp', diffApp],
  ['evaluateEnvironment', (options) => evaluateEnvironment({ ...options, target: 'Fn' })],
])('%s tells whoever passes a source to call synth()', async (_, call) => {
  await expect(call({ assembly: await toolkit.fromAssemblyDirectory(directory) })).rejects.toMatchObject({
    code: 'INVALID_OPTIONS',
    message: '`assembly` is a cloud assembly source; pass what `await toolkit.synth(source)` gives',
  });
});

test('what synth() gives is taken, although it is a source too', async () => {
  const assembly = await toolkit.synth(await toolkit.fromAssemblyDirectory(directory));
  const { stacks } = await evaluateApp({ assembly, offline: true }).finally(() => assembly.dispose());
  expect(Object.keys(stacks)).toEqual(['Shop']);
});

test.each([
  ['an app', new cdk.App({ outdir: directory }), 'pass what its `synth()` gives'],
  ['a promise', Promise.resolve(directory), 'await it first'],
])('%s is refused with its remedy', async (_, assembly, remedy) => {
  await expect(evaluateApp({ assembly })).rejects.toThrow(remedy);
});
