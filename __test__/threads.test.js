// Threads follow the cores, and not the calls. Each scenario runs in a process of its own.
const { existsSync } = require('node:fs');
const { availableParallelism } = require('node:os');
const { ROOT, runNode } = require('./toolkit/support/child');

function templateOf(count) {
  const topic = (index) => ({ Type: 'AWS::SNS::Topic', Properties: { DisplayName: { 'Fn::Sub': `\${P}-${index}` } } });
  const resources = Array.from({ length: count }, (_, index) => [`R${index}`, topic(index)]);
  return { Parameters: { P: { Type: 'String', Default: 'p' } }, Resources: Object.fromEntries(resources) };
}

async function run(scenario) {
  const call = `(${scenario})(require(${JSON.stringify(ROOT)}), ${templateOf})`;
  const { stdout } = await runNode(['-e', `${call}.then((outcome) => console.log(JSON.stringify(outcome)))`]);
  return JSON.parse(stdout);
}

/** Each call waits for several replies, one of them a large template. An idle thread outlives the calls by seconds. */
async function threadsAfterManyCalls({ evaluateTemplate }, templateOf) {
  const TemplateBody = JSON.stringify(templateOf(500));
  const StackId = 'arn:aws:cloudformation:eu-west-1:111122223333:stack/app/1';
  const client = {
    describeStacks: async () => ({ Stacks: [{ StackId, StackStatus: 'CREATE_COMPLETE' }] }),
    getTemplate: async () => ({ TemplateBody }),
    listStackResources: async () => [],
  };
  const options = { stackName: 'app', sdk: { cloudFormation: () => client } };
  const results = await Promise.all(Array.from({ length: 300 }, () => evaluateTemplate(options)));
  const names = new Set(results.map(({ template }) => template.Resources.R7.Properties.DisplayName));
  return { names: [...names], threads: require('node:fs').readdirSync('/proc/self/task').length };
}

/** The heavy calls outnumber the threads, so a light call that waited in their queue would end after most of them. */
async function heavyCallsEndedBeforeLightOne({ evaluateTemplate }, templateOf) {
  // A call must take far longer to compute than its result takes Node to decode. So the text is YAML, which is slow to
  // parse, and a condition drops every resource.
  const { Parameters, Resources } = templateOf(10_000);
  for (const resource of Object.values(Resources)) resource.Condition = 'Never';
  const template = `# YAML\n${JSON.stringify({ Parameters, Conditions: { Never: { 'Fn::Equals': [1, 2] } }, Resources })}`;
  const started = 3 * require('node:os').availableParallelism() + 16;
  await evaluateTemplate({ template: templateOf(1) });
  let ended = 0;
  const heavyCalls = Array.from({ length: started }, () => evaluateTemplate({ template }).then(() => ended++));
  // By the end of one, the others are all in the queue.
  await Promise.race(heavyCalls);
  await evaluateTemplate({ template: templateOf(1) });
  const waiting = started - ended;
  await Promise.all(heavyCalls);
  return { waiting };
}

const testOnLinux = existsSync('/proc/self/task') ? test : test.skip;

testOnLinux('300 calls at once do not take a thread each', async () => {
  const { names, threads } = await run(threadsAfterManyCalls);
  expect(names).toEqual(['p-7']);
  expect(threads).toBeLessThanOrEqual(24 + 4 * availableParallelism());
});

test('a light call overtakes the heavy calls that wait for a turn', async () => {
  const { waiting } = await run(heavyCallsEndedBeforeLightOne);
  // In one queue, it would start only when no more than one call for each thread was left.
  expect(waiting).toBeGreaterThan(availableParallelism() + 4);
});
