// After a hotswap the live resource is not what the deployed template says, and undoing the edit looks like no change.
const { mkdirSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { diffApp } = require('../..');
const { withStub } = require('../support/with-stub');
const { ACCOUNT, assemblyOf } = require('./synthesize');

const aws = withStub();
const STACK = 'AWS::CloudFormation::Stack';
const FUNCTION = 'AWS::Lambda::Function';
const HERE = `Api.${ACCOUNT}_us-east-1.json`;

const fn = (ZipFile) => ({ Type: FUNCTION, Properties: { Code: { ZipFile } } });
const child = (code) => ({ Resources: { Inner: fn(code) } });
const parent = (code, TemplateURL = 'https://assets/1') => ({
  Resources: {
    Worker: { ...fn(code), Metadata: { 'aws:cdk:path': 'Api/Worker/Resource' } },
    Child: { Type: STACK, Metadata: { 'aws:asset:path': 'child.json' }, Properties: { TemplateURL } },
  },
});
const cacheOf = (code, childCode) => ({
  deployedRootTemplate: parent(code, 'https://assets/2'),
  nestedStacks: { Child: { deployedTemplate: child(childCode), nestedStacks: {} } },
});

async function warningsWith(file, cache, options) {
  const physicalId = `arn:aws:cloudformation:us-east-1:${ACCOUNT}:stack/Api-Child/0`;
  const Api = {
    template: parent('old'),
    resources: { Worker: { type: FUNCTION, physicalId: 'w' }, Child: { type: STACK, physicalId } },
  };
  const inner = { template: child('old'), resources: { Inner: { type: FUNCTION, physicalId: 'i' } } };
  aws.serve({ stacks: { Api, 'Api-Child': inner } });
  const assembly = assemblyOf({ Api: parent('old') }, { 'child.json': child('old') });
  mkdirSync(join(assembly, '.hotswap-cache'));
  writeFileSync(join(assembly, '.hotswap-cache', file), typeof cache === 'string' ? cache : JSON.stringify(cache));
  const { stacks, snapshot } = await diffApp({ assembly, ...options });
  expect(stacks.Api.resources).toEqual({});
  return { own: stacks.Api.warnings, nested: stacks.Api.nestedStacks.Child.warnings, snapshot };
}

const naming = (name) => [expect.stringMatching(new RegExp(`left ${name} unlike .*cdk deploy --revert-drift`))];

test.each([HERE, 'Api.json'])('%s names the resources that differ from the deployed template', async (file) => {
  expect(await warningsWith(file, cacheOf('new', 'old'))).toMatchObject({ own: naming('Api/Worker'), nested: [] });
  expect(await warningsWith(file, cacheOf('old', 'new'))).toMatchObject({ own: [], nested: naming('Inner') });
});

test('a snapshot gives the warning again, and holds none of the text', async () => {
  const { own, snapshot } = await warningsWith(HERE, cacheOf('hunter2', 'old'), { record: true });
  expect(JSON.stringify(snapshot)).not.toContain('hunter2');
  expect((await warningsWith(HERE, cacheOf('hunter2', 'old'), { snapshot })).own).toEqual(own);
  expect(own).toEqual(naming('Api/Worker'));
});

test.each([
  ['is of another region', `Api.${ACCOUNT}_eu-west-1.json`, cacheOf('new', 'new')],
  ['is of another stack', `Web.${ACCOUNT}_us-east-1.json`, cacheOf('new', 'new')],
  ['is no JSON', HERE, '{"deployedRootTemplate": '],
  ['has another shape', HERE, { deployedRootTemplate: { Resources: [7] }, nestedStacks: 'none' }],
])('a cache that %s is passed over', async (_, file, cache) => {
  expect(await warningsWith(file, cache)).toMatchObject({ own: [], nested: [] });
});
