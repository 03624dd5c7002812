// Snapshots as users have them: each was recorded by a release, and must replay to the values that it gave then.
const { mkdtempSync, readdirSync, readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const library = require('..');
const { originNames } = require('./support/pinned-diff');
const { withScratch } = require('./support/scratch');

const scratch = withScratch();
const fixtures = join(__dirname, '..', 'tests', 'fixtures');
const readJson = (...path) => JSON.parse(readFileSync(join(fixtures, ...path), 'utf8'));
const recordings = ['snapshots-v1', 'snapshots-v1-166dea6'].flatMap((folder) =>
  readdirSync(join(fixtures, folder)).flatMap((file) => readJson(folder, file)),
);

/**
 * The recorded results that were wrong, as `{ name, reason, now }`. `now` maps a JSON pointer in the recording's
 * result to the right value. The recordings themselves are never edited.
 */
const corrections = readJson('corrections.json');

const mapValues = (object, convert) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, convert(value)]));

// Each of these gives the part of a result that must not change. Wording may, and a later release may add keys.
function valuesOfEvaluation({ template, unresolved, conditions, nestedStacks }) {
  return {
    template,
    unresolved: unresolved.map(({ path, intrinsic, code }) => ({ path, intrinsic, code })),
    conditions,
    nestedStacks: mapValues(nestedStacks, valuesOfEvaluation),
  };
}

function valuesOfResource({ action, type, constructPath, changes, stateful, retained }) {
  const valuesOfChange = ({ path, before, after, replaces, causes }) => ({
    path,
    before,
    after,
    replaces,
    causes: originNames(causes),
  });
  return { action, type, constructPath, changes: changes.map(valuesOfChange), stateful, retained };
}

function valuesOfDiff({ deployed, resources, outputs, problems, nestedStacks }) {
  const values = {
    deployed,
    resources: mapValues(resources, valuesOfResource),
    outputs,
    problems: problems.map(({ code }) => code),
    nestedStacks: mapValues(nestedStacks, valuesOfDiff),
  };
  return JSON.parse(JSON.stringify(values), (_, value) => (value?.$unknown ? { $unknown: value.$unknown } : value));
}

const VALUES_OF = {
  evaluateTemplate: valuesOfEvaluation,
  diffTemplate: valuesOfDiff,
  evaluateApp: ({ stacks }) => ({ stacks: mapValues(stacks, valuesOfEvaluation) }),
  diffApp: ({ stacks }) => ({ stacks: mapValues(stacks, valuesOfDiff) }),
  evaluateEnvironment: ({ variables, unresolved }) => ({
    variables,
    unresolved: unresolved.map(({ name, path, code }) => ({ name, path, code })),
  }),
};

function writeAssembly(files) {
  const directory = mkdtempSync(join(scratch.folder, 'assembly-'));
  for (const [file, content] of Object.entries(files)) writeFileSync(join(directory, file), JSON.stringify(content));
  return directory;
}

async function replay({ assembly, call = assembly ? 'evaluateApp' : 'evaluateTemplate', options, snapshot }) {
  const result = await library[call]({ ...options, snapshot, assembly: assembly && writeAssembly(assembly) });
  return VALUES_OF[call](result);
}

function correctedResult({ name, result }) {
  const corrected = JSON.parse(JSON.stringify(result));
  const changes = corrections
    .filter((correction) => correction.name === name)
    .flatMap(({ now }) => Object.entries(now));
  for (const [pointer, value] of changes) {
    const [, ...keys] = pointer.split('/').map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
    const lastKey = keys.pop();
    const parent = keys.reduce((node, key) => node[key], corrected);
    parent[lastKey] = value;
  }
  return corrected;
}

// Text is compared, since the order of keys is part of a result.
const asText = (result) => JSON.stringify(result, null, 2);

test.each(recordings.map((recording) => [recording.name, recording]))('%s', async (_, recording) => {
  expect(asText(await replay(recording))).toBe(asText(correctedResult(recording)));
});

test('each correction gives its reason, and changes the result of exactly one recording', () => {
  const isSound = ({ name, reason }) => {
    const named = recordings.filter((recording) => recording.name === name);
    return Boolean(reason) && named.length === 1 && asText(correctedResult(named[0])) !== asText(named[0].result);
  };
  expect(corrections.filter((correction) => !isSound(correction))).toEqual([]);
});
