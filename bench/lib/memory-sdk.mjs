/**
 * The toolkit's `sdk` over an account, with no network.
 * @param {import('./workload.mjs').Workload} workload
 * @returns {object}
 */
export function memorySdk({ template, account }) {
  const { resources, parameters = {} } = account.stacks.app;
  const summaries = Object.entries(resources).map(([id, { physicalId, type }]) => ({
    LogicalResourceId: id,
    PhysicalResourceId: physicalId,
    ResourceType: type,
    ResourceStatus: 'CREATE_COMPLETE',
  }));
  const stack = {
    StackId: 'arn:aws:cloudformation:us-east-1:111122223333:stack/app/0',
    StackStatus: 'CREATE_COMPLETE',
    Parameters: Object.entries(parameters).map(([ParameterKey, ParameterValue]) => ({ ParameterKey, ParameterValue })),
  };
  const TemplateBody = JSON.stringify(template);
  return {
    getUrlSuffix: async () => 'amazonaws.com',
    cloudFormation: () => ({
      listStackResources: async () => summaries,
      describeStacks: async () => ({ Stacks: [stack] }),
      getTemplate: async () => ({ TemplateBody }),
    }),
    cloudControl: () => ({
      getResource: async ({ TypeName, Identifier }) => ({
        ResourceDescription: { Properties: JSON.stringify(account.cloudControl[TypeName][Identifier]) },
      }),
    }),
  };
}
