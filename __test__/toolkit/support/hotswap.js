// Runs toolkit-lib's own hotswap, with this package's class in place, against an account in memory.
const { mkdtempSync } = require('node:fs');
const { join } = require('node:path');
const { patchToolkitLib } = require('../../../dist/register/toolkit-lib');
const { PLACE, mockAccount } = require('./account');
const { folder } = require('./project');
const { toolkitRoot } = require('./published');

patchToolkitLib(toolkitRoot);
const toolkit = (path) => require(join(toolkitRoot, 'lib', 'api', path));
const { tryHotswapDeployment } = toolkit('hotswap/hotswap-deployments');
const { TemplateParameters } = toolkit('deployments/cfn-api');
const { CloudFormationStack } = toolkit('cloudformation');
const { asIoHelper } = toolkit('io/private');

const assemblies = folder({});

/** What CloudFormation's read APIs make of a value. */
const masked = (value) => JSON.parse(JSON.stringify(value).replace(/[^\0-\x7f]/gu, '?'));

/** The clients that hotswap writes through. `writes` gets the input of each such call, by its name. */
function writingClients(api, writes) {
  const record =
    (name, reply = {}) =>
    async (input) => {
      writes[name] = input;
      return reply;
    };
  const done = async () => {};
  return {
    lambda: () => ({
      updateFunctionConfiguration: record('updateFunctionConfiguration'),
      waitUntilFunctionUpdated: done,
    }),
    ecs: () => ({
      registerTaskDefinition: record('registerTaskDefinition'),
      updateService: record('updateService'),
      waitUntilServicesStable: done,
    }),
    codeBuild: () => ({ updateProject: record('updateProject') }),
    appsync: () => ({ updateResolver: record('updateResolver'), updateApiKey: record('updateApiKey') }),
    cloudControl: () => ({ ...api, updateResource: record('updateResource') }),
  };
}

/**
 * Hotswaps the stack `app` from `templateAt(1)` to `templateAt(2)`, in hotswap-only mode.
 *
 * - `deployed` has the real values of its parameters, and `exports` those of the account. The toolkit sees them masked.
 * - With `keeps`, the toolkit keeps the deployed parameters, as `cdk deploy` does and `cdk watch` does not.
 * - `given` is what the user passes, and `prepare` may change the mocks.
 *
 * It gives the writes, all that was printed, and the error that hotswap threw, if any.
 */
async function hotswap(templateAt, { deployed = {}, keeps = true, given = {}, exports, ids, ssm, prepare } = {}) {
  const [before, after] = [1, 2].map((revision) => structuredClone(templateAt(revision)));
  const usualIds = Object.keys(before.Resources).map((logicalId) => [logicalId, logicalId.toLowerCase()]);
  const app = { template: before, parameters: deployed, ids: { ...Object.fromEntries(usualIds), ...ids } };
  const { api, sdk } = mockAccount(masked({ stacks: { app }, exports }));

  const writes = {};
  Object.assign(sdk, writingClients(api, writes), {
    currentAccount: async () => ({ accountId: PLACE.account, partition: PLACE.partition }),
    appendCustomUserAgent() {},
    removeCustomUserAgent() {},
    ssm: ssm && (() => ({ getParameter: async ({ Name }) => ({ Parameter: { Type: 'String', Value: ssm[Name] } }) })),
  });
  const provider = { resolveEnvironment: async () => PLACE, forEnvironment: async () => ({ sdk }) };
  const printed = [];
  const io = asIoHelper({ notify: async ({ message }) => printed.push(message) }, 'deploy');
  const artifact = { stackName: 'app', template: after, assembly: { directory: mkdtempSync(join(assemblies, 'a-')) } };

  const stack = await CloudFormationStack.lookup(api, 'app');
  const declared = TemplateParameters.fromTemplate(after);
  const { values } = keeps ? declared.updateExisting(given, stack.parameters) : declared.supplyAll(given);
  prepare?.(api);
  const error = await tryHotswapDeployment(provider, io, values, stack, artifact, 'hotswap-only', {}).then(
    () => undefined,
    (thrown) => thrown,
  );
  return { writes, error, output: printed.join('\n') };
}

/** A function whose variables change with the revision. */
const functionWith = (variables, revision, properties) => ({
  Type: 'AWS::Lambda::Function',
  Properties: { ...properties, Environment: { Variables: { REVISION: `r${revision}`, ...variables } } },
});

/** A task definition whose container changes with the revision, and its service. */
const taskWith = (container, revision, properties) => ({
  Task: {
    Type: 'AWS::ECS::TaskDefinition',
    Properties: { Family: 'web', ...properties, ContainerDefinitions: [{ Image: `web:${revision}`, ...container }] },
  },
  Service: { Type: 'AWS::ECS::Service', Properties: { TaskDefinition: { Ref: 'Task' } } },
});

module.exports = { functionWith, hotswap, taskWith };
