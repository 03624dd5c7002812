// Deploys with the working folder's toolkit-lib, in a process of its own. `Emulator` starts it, with the request
// as JSON.
const toolkitLib = require.resolve('@aws-cdk/toolkit-lib', { paths: [process.cwd()] });
const { BootstrapEnvironments, StackParameters, Toolkit } = require(toolkitLib);

/**
 * @typedef {object} Request
 * @property {string} [assembly] The directory of a cloud assembly.
 * @property {import('@aws-cdk/toolkit-lib').DeploymentMethod} [deploymentMethod]
 * @property {Record<string, string>} [parameters] Left out, each keeps its deployed value.
 * @property {string} [bootstrap] An environment to bootstrap, in place of a deployment.
 */

/** @param {Request} request */
async function deploy({ assembly, deploymentMethod, parameters, bootstrap }) {
  const toolkit = new Toolkit({ color: false });
  if (bootstrap) {
    await toolkit.bootstrap(BootstrapEnvironments.fromList([bootstrap]));
    return;
  }
  await toolkit.deploy(await toolkit.fromAssemblyDirectory(assembly), {
    deploymentMethod,
    parameters: parameters ? StackParameters.exactly(parameters) : StackParameters.onlyExisting(),
  });
}

deploy(JSON.parse(process.argv[2]));
