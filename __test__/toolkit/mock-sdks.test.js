// The toolkit's own tests give the class an sdk that knows next to nothing. It must agree with the published class there.
const { CfnEvaluationException, EvaluateCloudFormationTemplate } = require('../..');
const { failureOf, getAtt, mockAccount, summaries } = require('./support/account');
const { publishedEvaluator } = require('./support/published');

const NESTED = 'AWS::CloudFormation::Stack';

describe.each([
  ['{}', {}],
  ['undefined', undefined],
])('an sdk that answers %s to what it does not expect', (_, blank) => {
  /** `listed` is logical id to `[type, physical id]`. */
  function setUp(listed = {}, extra = {}) {
    const { api, props, calls } = mockAccount();
    for (const call of Object.values(api)) call.mockImplementation(async () => blank);
    api.listStackResources.mockImplementation(async () => summaries(listed));
    const place = { account: '42', region: 'nowhere', partition: 'odd' };
    const all = props({ ...place, stackArtifact: {}, stackName: 'app', template: {}, ...extra });
    return { api, calls, ours: new EvaluateCloudFormationTemplate(all), published: publishedEvaluator(all) };
  }
  const oneResource = (Type, physicalId, Properties) =>
    setUp({ It: [Type, physicalId] }, { template: { Resources: { It: { Type, Properties } } } });

  async function expectBoth({ ours, published }, expression, value) {
    expect(await published.evaluateCfnExpression(expression)).toEqual(value);
    expect(await ours.evaluateCfnExpression(expression)).toEqual(value);
  }

  const FORMATS = [
    ['IAM::Role', 'Arn'],
    ['IAM::User', 'Arn'],
    ['IAM::Group', 'Arn'],
    ['S3::Bucket', 'Arn'],
    ['Lambda::Function', 'Arn'],
    ['Events::EventBus', 'Arn'],
    ['Events::EventBus', 'Name'],
    ['DynamoDB::Table', 'Arn'],
    ['KMS::Key', 'Arn'],
    ['AppSync::GraphQLApi', 'ApiId'],
    ['AppSync::FunctionConfiguration', 'FunctionId'],
    ['AppSync::DataSource', 'Name'],
  ];
  test.each(FORMATS)('%s %s has the published format, whatever the physical id', async (type, attribute) => {
    for (const physicalId of ['a/b/c/d', 'arn:odd:x:y:1:apis/b/c/d', 'x|y:z/b/c/d']) {
      const { ours, published, api } = oneResource(`AWS::${type}`, physicalId);
      const expression = getAtt('It', attribute);
      expect(await ours.evaluateCfnExpression(expression)).toBe(await published.evaluateCfnExpression(expression));
      expect(api.getResource).not.toHaveBeenCalled();
    }
  });

  test('a resource that is listed but not declared has its Ref and attributes', async () => {
    const both = setUp({ Role: ['AWS::IAM::Role', 'worker'] });
    await expectBoth(both, [{ Ref: 'Role' }, getAtt('Role', 'Arn')], ['worker', 'arn:odd:iam::42:role/worker']);
  });

  test('the given template stands in for the deployed one', async () => {
    const { ours } = oneResource('AWS::IAM::Role', 'worker', { Path: '/jobs/' });
    expect(await ours.evaluateCfnExpression(getAtt('It', 'Arn'))).toBe('arn:odd:iam::42:role/jobs/worker');
  });

  test('members of Resources that are no resources do no harm', async () => {
    const Resources = { Stray: ['x'], Untyped: { Properties: {} }, Fn: { Type: 'AWS::Lambda::Function', Role: 1 } };
    const both = setUp({ Fn: ['AWS::Lambda::Function', 'fn'] }, { template: { Resources } });
    await expectBoth(both, getAtt('Fn', 'Arn'), 'arn:odd:lambda:nowhere:42:function:fn');
  });

  test.each([
    ['a type that no registry has', 'AWS::Made::Up', 'Colour'],
    ['a host name outside the aws partition', 'AWS::S3::Bucket', 'WebsiteURL'],
    ['a name that is no attribute', 'AWS::S3::Bucket', 'Colour'],
  ])('%s is read by its physical id', async (_, type, attribute) => {
    const both = oneResource(type, 'thing');
    const Properties = JSON.stringify({ [attribute]: 'read' });
    both.api.getResource.mockResolvedValue({ ResourceDescription: { Properties } });
    await expectBoth(both, getAtt('It', attribute), 'read');
    expect(both.api.getResource).toHaveBeenLastCalledWith({ TypeName: type, Identifier: 'thing' });
  });

  test.each(['AWS::Made::Up', 'AWS::S3::Bucket'])('an empty read of %s is an evaluation failure', async (type) => {
    const { ours } = oneResource(type, 'thing');
    expect(await failureOf(ours.evaluateCfnExpression(getAtt('It', 'Colour')))).toBeInstanceOf(CfnEvaluationException);
  });

  test.each([
    ['String', 'given'],
    [undefined, 'given'],
    ['AWS::SSM::Parameter::Value<String>', 'given'],
    ['AWS::SSM::Parameter::Value<List<String>>', ['a', 'b']],
  ])('a given parameter of type %s is used as it is', async (Type, value) => {
    const both = setUp({}, { template: { Parameters: { P: { Type } } }, parameters: { P: value } });
    await expectBoth(both, { Ref: 'P' }, value);
  });

  test('a parameter that is not given takes its Default', async () => {
    const both = setUp({}, { template: { Parameters: { P: { Type: 'String', Default: 'usual' } } } });
    await expectBoth(both, { Ref: 'P' }, 'usual');
  });

  test('a parameter with no value gives way to the physical id as a name', async () => {
    const { ours } = setUp({ It: ['AWS::Made::Up', 'thing'] }, { template: { Parameters: { P: { Type: 'String' } } } });
    expect(await ours.establishResourcePhysicalName('It', { Ref: 'P' })).toBe('thing');
  });

  test('exports are paged once, for a name that is there and for one that is not', async () => {
    const { ours, api } = setUp();
    api.listExports
      .mockResolvedValueOnce({ Exports: [{ Name: 'a', Value: '1' }], NextToken: 'more' })
      .mockResolvedValueOnce({ Exports: [{ Name: 'b', Value: '2' }], NextToken: undefined });
    expect(await ours.evaluateCfnExpression({ 'Fn::ImportValue': 'b' })).toBe('2');
    await expect(ours.evaluateCfnExpression({ 'Fn::ImportValue': 'c' })).rejects.toThrow(CfnEvaluationException);
    expect(api.listExports.mock.calls).toEqual([[{}], [{ NextToken: 'more' }]]);
  });

  test.each(['child', 'arn:aws:cloudformation:other:1:stack/child/x', 'unrelated'])(
    'a nested stack listed as %s gives an output that joins a list of SSM values',
    async (physicalId) => {
      const generatedTemplate = {
        Parameters: { Items: { Type: 'AWS::SSM::Parameter::Value<List<String>>' } },
        Outputs: { All: { Value: { 'Fn::Join': ['+', { Ref: 'Items' }] } } },
      };
      const template = { Resources: { Child: { Type: NESTED, Properties: { Parameters: { Items: ['x', 'y'] } } } } };
      const nestedStacks = { Child: { physicalName: 'child', generatedTemplate, nestedStackTemplates: {} } };
      await expectBoth(
        setUp({ Child: [NESTED, physicalId] }, { template, nestedStacks }),
        getAtt('Child', 'Outputs.All'),
        'x+y',
      );
    },
  );

  test("a nested stack's nested stack is passed a given parameter and its sibling's output", async () => {
    const stack = (physicalName, generatedTemplate, nestedStackTemplates = {}) => ({
      physicalName,
      generatedTemplate,
      nestedStackTemplates,
    });
    const middle = { Parameters: { A: { Type: 'String' } }, Resources: { Sibling: { Type: NESTED } } };
    const nestedStacks = {
      Middle: stack('middle', middle, { Sibling: stack('sibling', { Outputs: { B: { Value: 'b' } } }) }),
    };
    const { ours, published } = setUp({ Sibling: [NESTED, 'sibling'] }, { parameters: { A: 'a' }, nestedStacks });
    const descend = async (root) => {
      const parent = await root.createNestedEvaluateCloudFormationTemplate('middle', middle, { A: { Ref: 'A' } });
      return parent.createNestedEvaluateCloudFormationTemplate(
        'leaf',
        {},
        { A: { Ref: 'A' }, B: getAtt('Sibling', 'Outputs.B') },
      );
    };
    await expectBoth(
      { ours: await descend(ours), published: await descend(published) },
      { 'Fn::Sub': '${A}${B}' },
      'ab',
    );
  });

  test.each([
    ['ApiGateway::RestApi', {}, 'id'],
    ['ApiGateway::Method', {}, 'id'],
    ['ApiGateway::Deployment', {}, 'id|id'],
    ['ApiGateway::Deployment', { RestApiId: { Ref: 'AWS::Region' } }, 'id|nowhere'],
    ['ApiGatewayV2::Api', {}, 'id'],
    ['ApiGatewayV2::Integration', {}, 'id|id'],
    ['ApiGatewayV2::Integration', { ApiId: 'api' }, 'api|id'],
    ['ApiGatewayV2::Integration', { ApiId: 'api', IntegrationId: 'own' }, 'api|own'],
    ['Bedrock::Agent', {}, 'id'],
    ['BedrockAgentCore::Runtime', { AgentRuntimeId: 'other' }, 'id'],
    ['CloudWatch::Alarm', {}, 'id'],
    ['CloudWatch::CompositeAlarm', {}, 'id'],
    ['CloudWatch::Dashboard', {}, 'id'],
    ['DynamoDB::GlobalTable', {}, 'id'],
    ['DynamoDB::Table', {}, 'id'],
    ['Events::Rule', {}, 'id'],
    ['QuickSight::Analysis', {}, 'id'],
    ['QuickSight::Dashboard', { AwsAccountId: '42', DashboardId: 'id' }, 'id'],
    ['QuickSight::DataSet', {}, 'id'],
    ['QuickSight::DataSource', {}, 'id'],
    ['QuickSight::Template', {}, 'id'],
    ['SQS::Queue', {}, 'id'],
    ['StepFunctions::StateMachine', {}, 'id'],
  ])('the identifier of %s with %j is %s', async (name, properties, identifier) => {
    const { ours, published } = oneResource(`AWS::${name}`, 'id', properties);
    for (const evaluator of [published, ours]) {
      expect(await evaluator.evaluateCloudControlIdentifier('It', `AWS::${name}`, 'id')).toBe(identifier);
    }
  });

  test('a type has no create-only properties', async () => {
    expect(await setUp().ours.getCreateOnlyProperties('AWS::SQS::Queue')).toEqual(new Set());
  });
});

test('an sdk needs only the calls that the published class makes', async () => {
  const listStackResources = async () => summaries({ Role: ['AWS::IAM::Role', 'worker'] });
  const evaluator = mockAccount().evaluator({ sdk: { cloudFormation: () => ({ listStackResources }) } });
  expect(await evaluator.evaluateCfnExpression(getAtt('Role', 'Arn'))).toBe('arn:aws:iam::111122223333:role/worker');
});
