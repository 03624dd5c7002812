// One account, and the expressions for which the published class gives a wrong value in it.
const { getAtt, mockAccount, stackArn } = require('./account');

const PREFIX = 'arn:aws:appsync:eu-west-1:111122223333:apis/api1';
const QUEUE_URL = 'https://sqs.eu-west-1.amazonaws.com/111122223333/jobs';
const TOPIC_ARN = 'arn:aws:sns:eu-west-1:111122223333:news';

/** Logical id to type, physical id, and the attributes that both classes know. */
const RESOURCES = {
  Bucket: ['S3::Bucket', 'files', 'Arn', 'DomainName'],
  Role: ['IAM::Role', 'worker', 'Arn', 'RoleId'],
  User: ['IAM::User', 'ann', 'Arn'],
  Group: ['IAM::Group', 'staff', 'Arn'],
  Fn: ['Lambda::Function', 'handler', 'Arn'],
  Bus: ['Events::EventBus', 'events', 'Arn', 'Name'],
  Table: ['DynamoDB::Table', 'orders', 'Arn', 'StreamArn'],
  Key: ['KMS::Key', '1234-abcd', 'Arn'],
  Api: ['AppSync::GraphQLApi', PREFIX, 'ApiId'],
  Resolver: ['AppSync::FunctionConfiguration', `${PREFIX}/functions/f1`, 'FunctionId'],
  Source: ['AppSync::DataSource', `${PREFIX}/datasources/d1`, 'Name'],
  Queue: ['SQS::Queue', QUEUE_URL, 'Arn', 'QueueName'],
  Topic: ['SNS::Topic', TOPIC_ARN, 'TopicName'],
  Vpc: ['EC2::VPC', 'vpc-1', 'DefaultSecurityGroup'],
  Child: ['CloudFormation::Stack', stackArn('child'), 'Outputs.Label'],
};
const eachResource = (pick) =>
  Object.fromEntries(Object.entries(RESOURCES).map(([id, resource]) => [id, pick(resource)]));

const CHILD = { Parameters: { Name: { Type: 'String' } }, Outputs: { Label: { Value: { 'Fn::Sub': 'of-${Name}' } } } };
const TEMPLATE = {
  Parameters: {
    Given: { Type: 'String' },
    Usual: { Type: 'String', Default: 'usual' },
    Changed: { Type: 'String', Default: 'usual' },
    Empty: { Type: 'String', Default: 'usual' },
    Count: { Type: 'Number', Default: 3 },
    Items: { Type: 'CommaDelimitedList' },
    Image: { Type: 'AWS::SSM::Parameter::Value<String>', Default: '/images/latest' },
    Drink: { Type: 'String', Default: 'café' },
    Masked: { Type: 'String', NoEcho: true },
    Hidden: { Type: 'String', NoEcho: true, Default: 'placeholder' },
  },
  Conditions: { Never: { 'Fn::Equals': ['a', 'b'] } },
  Resources: {
    ...eachResource(([type]) => ({ Type: `AWS::${type}` })),
    Child: { Type: 'AWS::CloudFormation::Stack', Properties: { Parameters: { Name: { Ref: 'Bucket' } } } },
    Filed: { Type: 'AWS::IAM::Role', Properties: { Path: '/jobs/' } },
    Dropped: { Type: 'AWS::S3::Bucket', Condition: 'Never' },
  },
};

/** The props of an evaluator in that account. */
function accountProps() {
  const given = { Given: 'one,two', Empty: '', Items: 'a,b', Drink: 'caf?', Masked: '****' };
  const deployed = {
    Usual: 'usual',
    Changed: 'chosen',
    Count: '3',
    Image: ['/images/latest', 'ami-1'],
    Hidden: '****',
  };
  const { props, sdk } = mockAccount({
    stacks: {
      app: {
        template: TEMPLATE,
        ids: { ...eachResource(([, physicalId]) => physicalId), Filed: 'filed', Dropped: 'leftover' },
        parameters: { ...given, ...deployed },
      },
      child: { template: CHILD },
    },
    exports: { Shared: 'exported', Joined: 'x,y,z' },
    reads: {
      files: { DomainName: 'files.s3.amazonaws.com' },
      worker: { RoleId: 'AROA1' },
      orders: { StreamArn: 'stream-1' },
      'vpc-1': { DefaultSecurityGroup: 'sg-1', Ipv6CidrBlocks: ['::/56', '1::/56'] },
      [QUEUE_URL]: { Arn: 'arn:aws:sqs:eu-west-1:111122223333:jobs', QueueName: 'jobs' },
      [TOPIC_ARN]: { TopicName: 'news' },
    },
  });
  // What the toolkit's SDK gives when AWS_ENDPOINT_URL is set.
  sdk.getUrlSuffix = async () => 'localhost';
  const nestedStacks = { Child: { physicalName: 'child', generatedTemplate: CHILD, nestedStackTemplates: {} } };
  return props({ parameters: given, nestedStacks });
}

const REFUSED = Symbol('refused');
const TRANSFORMED = { 'Fn::Transform': { Name: 'AWS::Include' }, A: 1 };
const LOOPED = { 'Fn::ForEach::Keys': ['Id', ['a'], { 'K${Id}': 1 }], A: 1 };
const DYNAMIC = '{{resolve:ssm:/name}}';
const ROLES = 'arn:aws:iam::111122223333:role';

/** Its name in docs/hotswap.md, the expression, the published class's value, and the right one. */
const FAULTS = [
  ['A masked `NoEcho` parameter', { Ref: 'Masked' }, '****', REFUSED],
  ['A `NoEcho` parameter that is not given', { Ref: 'Hidden' }, 'placeholder', REFUSED],
  ['A dynamic reference', DYNAMIC, DYNAMIC, REFUSED],
  ['An empty parameter that has a `Default`', { Ref: 'Empty' }, 'usual', ''],
  ['A deployed parameter that is not given', { Ref: 'Changed' }, 'usual', 'chosen'],
  ['An SSM-typed parameter', { Ref: 'Image' }, '/images/latest', 'ami-1'],
  ['A list parameter', { Ref: 'Items' }, 'a,b', ['a', 'b']],
  ['A `Number` parameter', { Ref: 'Count' }, 3, '3'],
  ['A kept parameter with a character outside ASCII', { Ref: 'Drink' }, 'caf?', 'café'],
  ['`AWS::URLSuffix` with a custom endpoint', { Ref: 'AWS::URLSuffix' }, 'localhost', 'amazonaws.com'],
  ['The ARN of a role with a `Path`', getAtt('Filed', 'Arn'), `${ROLES}/filed`, `${ROLES}/jobs/filed`],
  ['A resource whose condition is false', { Ref: 'Dropped' }, 'leftover', REFUSED],
  ['`Fn::Select` with a computed index', { 'Fn::Select': [{ 'Fn::Sub': '1' }, ['a', 'b']] }, undefined, 'b'],
  ['`Fn::Select` past the end', { 'Fn::Select': [2, ['a', 'b']] }, undefined, REFUSED],
  ['`Fn::Join` of an object', { 'Fn::Join': ['', [{ A: 1 }]] }, '[object Object]', REFUSED],
  ['`Fn::Join` with a computed delimiter', { 'Fn::Join': [{ Ref: 'Usual' }, [1, 2]] }, '1[object Object]2', '1usual2'],
  ['A list where text is needed', { 'Fn::Sub': '${Vpc.Ipv6CidrBlocks}' }, '::/56,1::/56', REFUSED],
  ['A malformed call, such as `Fn::GetAtt` with no attribute', { 'Fn::GetAtt': ['Bucket'] }, 'files', REFUSED],
  ['`Fn::ForEach` beside other keys', LOOPED, LOOPED, { Ka: 1, A: 1 }],
  ['`Fn::Transform` beside other keys', TRANSFORMED, TRANSFORMED, REFUSED],
];

module.exports = { FAULTS, REFUSED, RESOURCES, accountProps };
