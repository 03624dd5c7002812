// An app that is synthesized without the CDK's command gets dummy values for the context that it looks up.
const { diffApp, evaluateApp } = require('../..');
const { command } = require('../cli/command');
const { withStub } = require('../support/with-stub');
const { ACCOUNT, cdk, HOME, output, outputsOf, synthesize } = require('./synthesize');

const aws = withStub();
const KEY = `ssm:account=${ACCOUNT}:parameterName=/shop/host:region=us-east-1`;

function appWith(context) {
  return synthesize((app) => {
    const stack = new cdk.Stack(new cdk.Stage(app, 'Prod', { env: HOME }), 'Shop');
    const lookup = {
      provider: 'ssm',
      props: { parameterName: '/shop/host' },
      dummyValue: 'dummy-value-for-/shop/host',
    };
    output(stack, 'Host', cdk.ContextProvider.getValue(stack, lookup).value);
  }, context);
}
const lacking = appWith({});
const complete = appWith({ [KEY]: 'shop.example.com' });

beforeEach(() => {
  const parameters = { BootstrapVersion: { value: '/cdk-bootstrap/hnb659fds/version', resolvedValue: '30' } };
  aws.serve({ stacks: { 'Prod-Shop': { parameters } } });
});

test('the missing keys are listed, and warned of', async () => {
  const { stacks, missingContext } = await evaluateApp({ assembly: lacking });
  expect(missingContext).toEqual([KEY]);
  expect(stacks['Prod/Shop'].warnings).toEqual([expect.stringContaining(KEY)]);
});

test('with the context, there is nothing to tell', async () => {
  const { stacks, missingContext } = await evaluateApp({ assembly: complete });
  const shop = stacks['Prod/Shop'];
  expect([missingContext, shop.warnings, outputsOf(shop)]).toEqual([[], [], { Host: 'shop.example.com' }]);
});

test('the command warns, and fails only with --strict', async () => {
  const warned = { stderr: expect.stringContaining(KEY) };
  expect(await command(['--app', lacking.directory])).toMatchObject({ status: 0, ...warned });
  expect(await command(['--app', lacking.directory, '--strict'])).toMatchObject({ status: 2, ...warned });
  expect(await command(['--app', complete.directory, '--strict'])).toMatchObject({ status: 0 });
});

test('a diff is incomplete, which fails a gate and is told once', async () => {
  const { stacks } = await diffApp({ assembly: lacking });
  expect(stacks['Prod/Shop'].incomplete).toEqual([{ code: 'MISSING_CONTEXT', message: expect.stringContaining(KEY) }]);
  const { status, stdout } = await command(['--app', lacking.directory, 'Shop', '--diff', '--fail-on', 'destructive']);
  expect([status, stdout.split(KEY).length]).toEqual([2, 2]);
  expect((await diffApp({ assembly: complete, stacks: ['Prod-Shop'] })).stacks['Prod/Shop'].incomplete).toEqual([]);
});
