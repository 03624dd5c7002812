// What the cases cannot show of SAM and modules: the toolkit's class, a diff, and names that a given secret builds.
const { diffTemplate, evaluateTemplate, evaluateTemplateBestEffort } = require('../..');
const { mockAccount } = require('../toolkit/support/account');

const ALIAS = 'arn:aws:lambda:eu-west-1:111122223333:function:worker:hunter2';

const source = (AutoPublishAlias) => ({
  Transform: 'AWS::Serverless-2016-10-31',
  Parameters: { Key: { Type: 'String', NoEcho: true, Default: 'unused' } },
  Globals: { Function: { AutoPublishAlias } },
  Resources: { Worker: { Type: 'AWS::Serverless::Function' } },
  Outputs: { Alias: { Value: { Ref: 'Worker.Alias' } } },
});

function account() {
  const template = { Resources: { WorkerAliashunter2: { Type: 'AWS::Lambda::Alias' } } };
  return mockAccount({ stacks: { app: { template, ids: { WorkerAliashunter2: ALIAS } } } });
}

test("the toolkit's class and the best-effort walk have the globals and the names", async () => {
  const template = source('hunter2');
  const evaluator = account().evaluator({ stackArtifact: { stackName: 'app', template } });
  expect(await evaluator.evaluateCfnExpression({ Ref: 'Worker.Alias' })).toBe(ALIAS);

  const whole = await evaluator.evaluateCfnExpression(template);
  const walked = await evaluateTemplateBestEffort(evaluator, template);
  for (const { Resources, Outputs } of [whole, walked.template]) {
    expect(Resources.Worker.Properties).toEqual({ AutoPublishAlias: 'hunter2' });
    expect(Outputs.Alias.Value).toBe(ALIAS);
  }
});

test('the origin of a name leads to the generated resource and to its owner', async () => {
  const request = { stackName: 'app', sdk: account().sdk, template: source('hunter2'), explain: true };
  const { origins } = await evaluateTemplate(request);
  const from = [{ name: 'WorkerAliashunter2', value: ALIAS }, { name: 'Worker' }];
  expect(origins['Outputs.Alias.Value']).toMatchObject([{ name: 'Worker.Alias', source: 'deployed', from }]);
});

test('a logical id that a given secret builds is in no reason, origin or snapshot', async () => {
  const evaluate = (Key) =>
    evaluateTemplate({
      stackName: 'app',
      sdk: account().sdk,
      template: source({ Ref: 'Key' }),
      parameters: { Key },
      record: true,
      explain: true,
    });
  const found = await evaluate('hunter2');
  expect(found.template.Outputs.Alias.Value).toBe(ALIAS);
  const missing = await evaluate('hunter3');
  expect(missing.unresolved.map(({ code }) => code)).toEqual(['NOT_DEPLOYED']);
  expect(JSON.stringify([found.snapshot, found.origins, missing.snapshot, missing.unresolved])).not.toContain('hunter');
});

test('a diff of a SAM source is complete, and one of a module that comes is not', async () => {
  const diffOf = (template) => diffTemplate({ stackName: 'app', sdk: account().sdk, template });
  const sam = await diffOf(source('live'));
  expect([sam.resources.Worker.action, sam.incomplete]).toEqual(['add', []]);
  const { incomplete } = await diffOf({ Resources: { Store: { Type: 'Acme::Data::Bucket::MODULE' } } });
  expect(incomplete).toMatchObject([{ code: 'MACRO', resource: 'Store' }]);
});
