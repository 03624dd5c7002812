// The language and the attributes as data: each case in cases/ goes through the addon and the AWS SDK to a
// stub. The cases are model-written; each note gives its basis, and none has run against AWS.
const { readdirSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { evaluateTemplate } = require('..');
const { withStub } = require('./support/with-stub');

const aws = withStub();
const directory = join(__dirname, 'cases');

const at = (root, path) => path.split(/(?<!\\)\./).reduce((node, key) => node?.[key.replaceAll('\\.', '.')], root);
const namesOf = (error) => (error ? [error.name, error.code, ...namesOf(error.cause)] : []);
const outcomeOf = ({ stats: _, snapshot: __, ...outcome }) => JSON.stringify(outcome);

function check(result, wanted) {
  for (const [path, value] of Object.entries(wanted.values ?? {})) {
    expect(`${path}: ${JSON.stringify(at(result.template, path))}`).toBe(`${path}: ${JSON.stringify(value)}`);
  }
  for (const path of wanted.absent ?? []) expect(at(result.template, path)).toBeUndefined();
  const required = wanted.unresolved ?? {};
  const isOptional = ({ path }) => !(path in required) && wanted.mayAlsoReport?.some((it) => path.startsWith(it));
  const reports = result.unresolved.filter((report) => !isOptional(report));
  expect(Object.fromEntries(reports.map(({ path, intrinsic }) => [path, intrinsic]))).toEqual(required);
  for (const [path, code] of Object.entries(wanted.codes ?? {})) {
    expect(result.unresolved.find((report) => report.path === path)?.code).toBe(code);
  }
  for (const text of wanted.warnings ?? []) expect(result.warnings.join('\n')).toContain(text);
  for (const text of wanted.neverShown ?? []) expect(JSON.stringify(result)).not.toContain(text);
}

describe.each(readdirSync(directory))('%s', (file) => {
  const cases = JSON.parse(readFileSync(join(directory, file), 'utf8'));

  test.each(cases.map((it) => [it.name, it]))('%s', async (_, { account = {}, template, options, expect: wanted }) => {
    process.env.AWS_MAX_ATTEMPTS = '1';
    const { calls } = aws.serve(account, template, { fault: (action) => account.errors?.[action] });
    const request = { stackName: 'app', region: account.region ?? 'us-east-1', template, ...options };
    const evaluation = evaluateTemplate({ ...request, record: true });
    if (wanted.throws) {
      expect(await evaluation.then(() => [], namesOf)).toContain(wanted.throws);
      return;
    }
    const result = await evaluation;
    check(result, wanted);
    for (const [action, most] of Object.entries(wanted.maxCalls ?? {})) {
      expect([action, Math.max(calls[action] ?? 0, most)]).toEqual([action, most]);
    }

    const replay = aws.serve({}, {});
    const replayed = await evaluateTemplate({ ...request, snapshot: JSON.parse(JSON.stringify(result.snapshot)) });
    expect(outcomeOf(replayed)).toBe(outcomeOf(result));
    expect(replay.calls).toEqual({});
  });
});
