// Accounts for the stub, each with the deployed template of its stack `app`.
const { completeAccount } = require('../support/aws-stub');

const WIDGET = 'Acme::Store::Widget';
const SCHEMAS = {
  [WIDGET]: { primaryIdentifier: ['/properties/Id'], readOnlyProperties: ['/properties/Id', '/properties/Url'] },
};

const range = (count) => Array.from({ length: count }, (_, i) => i);
const table = (count, entry) => Object.fromEntries(range(count).map(entry));
const outputs = (values) => Object.fromEntries(Object.entries(values).map(([name, Value]) => [name, { Value }]));

/** `count` resources, each with an output `UrlN` that takes one Cloud Control read and is `LABEL-N`. */
function widgets(count, { label = 'url', ...place } = {}) {
  const template = {
    Resources: table(count, (i) => [`W${i}`, { Type: WIDGET }]),
    Outputs: outputs(table(count, (i) => [`Url${i}`, { 'Fn::GetAtt': [`W${i}`, 'Url'] }])),
  };
  const resources = table(count, (i) => [`W${i}`, { type: WIDGET, physicalId: `w-${i}` }]);
  const cloudControl = { [WIDGET]: table(count, (i) => [`w-${i}`, { Url: `${label}-${i}` }]) };
  return completeAccount({ ...place, schemas: SCHEMAS, cloudControl, stacks: { app: { resources } } }, template);
}

/** A stack that takes every API in `APIS`, and has nothing to report. */
function everything(count = 1) {
  const account = widgets(count);
  const { app } = account.stacks;
  app.template.Parameters = { Size: { Type: 'String', Default: 'not-the-deployed-one' } };
  app.parameters = { Size: 'large' };
  app.template.Resources.Ip = { Type: 'AWS::EC2::EIP' };
  app.resources.Ip = { type: 'AWS::EC2::EIP', physicalId: '192.0.2.1' };
  account.cloudControl['AWS::EC2::EIP'] = { '192.0.2.1|eipalloc-1': {} };
  account.exports = { shared: 'exported' };
  account.defaultSubnetZones = ['us-east-1a', 'us-east-1c'];
  const values = {
    Size: { Ref: 'Size' },
    Allocation: { 'Fn::GetAtt': ['Ip', 'AllocationId'] },
    Import: { 'Fn::ImportValue': 'shared' },
    Zones: { 'Fn::Join': [',', { 'Fn::GetAZs': '' }] },
  };
  Object.assign(app.template.Outputs, outputs(values));
  return account;
}

/** The outputs of `everything()`. */
const EVERYTHING = {
  Url0: 'url-0',
  Size: 'large',
  Allocation: 'eipalloc-1',
  Import: 'exported',
  Zones: 'us-east-1a,us-east-1c',
};

const APIS = [
  'DescribeStacks',
  'ListStackResources',
  'GetTemplate',
  'ListExports',
  'DescribeType',
  'GetResource',
  'ListResources',
  'DescribeAvailabilityZones',
  'DescribeSubnets',
];

module.exports = { APIS, EVERYTHING, everything, outputs, range, table, widgets };
