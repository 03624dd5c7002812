// The language and the attributes as data: each case in tests/cases/ goes through the addon and the AWS SDK to a
// stub. The cases are model-written; each note gives its basis, and none has run against AWS.
const { readdirSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const library = require('..');
const { pinnedDiff } = require('./support/pinned-diff');
const { withStub } = require('./support/with-stub');

const aws = withStub();
const directory = join(__dirname, '..', 'tests', 'cases');

const at = (root, path) => path.split(/(?<!\\)\./).reduce((node, key) => node?.[key.replaceAll('\\.', '.')], root);
const namesOf = (error) => (error ? [error.name, error.code, ...namesOf(error.cause)] : []);
const outcomeOf = ({ stats: _, snapshot: __, nestedStacks = {}, ...outcome }) =>
  JSON.stringify([outcome, Object.entries(nestedStacks).map(([id, nested]) => [id, outcomeOf(nested)])]);

function check(result, wanted) {
  for (const [path, value] of Object.entries(wanted.values ?? {})) {
    expect(`${path}: ${JSON.stringify(at(result.template, path))}`).toBe(`${path}: ${JSON.stringify(value)}`);
  }
  for (const path of wanted.absent ?? []) expect(at(result.template, path)).toBeUndefined();
  for (const [name, value] of Object.entries(wanted.variables ?? {})) {
    expect([name, result.variables[name] ?? null]).toEqual([name, value]);
  }
  const reports = (result.unresolved ?? []).map(({ path, intrinsic, code }) => ({ path, intrinsic, code }));
  expect(reports).toEqual(wanted.unresolved ?? []);
  if (wanted.access) expect(result.access).toEqual(wanted.access);
  if ((result.problems && !wanted.access) || wanted.diff) expect(pinnedDiff(result)).toEqual(wanted.diff);
  for (const [path, value] of Object.entries(wanted.result ?? {}))
    expect([path, at(result, path)]).toEqual([path, value]);
  if (wanted.warnings?.length === 0) expect(result.warnings).toEqual([]);
  for (const text of wanted.warnings ?? []) expect(result.warnings.join('\n')).toContain(text);
  for (const text of wanted.neverShown ?? []) expect(JSON.stringify(result)).not.toContain(text);
  for (const text of wanted.neverRecorded ?? []) expect(JSON.stringify(result.snapshot)).not.toContain(text);
}

/** JSON has no `undefined`, so a case leaves an option out by setting it to `null`. */
function requestOf({ account, template, options }) {
  const request = { stackName: 'app', region: account?.region ?? 'us-east-1', template, ...options };
  return Object.fromEntries(Object.entries(request).filter(([, value]) => value !== null));
}

describe.each(readdirSync(directory))('%s', (file) => {
  const cases = JSON.parse(readFileSync(join(directory, file), 'utf8'));

  test.each(cases.map((testCase) => [testCase.name, testCase]))('%s', async (_, testCase) => {
    const { call = 'evaluateTemplate', account = {}, template, expect: wanted } = testCase;
    process.env.AWS_MAX_ATTEMPTS = '1';
    const { calls } = aws.serve(account, template, { fault: (action) => account.errors?.[action] });
    const request = requestOf(testCase);
    const evaluation = library[call]({ ...request, record: !request.offline });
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
    const snapshot = request.offline ? undefined : JSON.parse(JSON.stringify(result.snapshot));
    const replayed = await library[call]({ ...request, snapshot });
    if (wanted.neverRecorded) expect(replayed.unresolved.map(({ code }) => code)).toContain('NOT_IN_SNAPSHOT');
    else expect(outcomeOf(replayed)).toBe(outcomeOf(result));
    expect(replay.calls).toEqual({});
  });
});
