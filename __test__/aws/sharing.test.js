const { SharedLookups } = require('../..');
const { range, table, widgets } = require('./accounts');
const { evaluate, failing, only, valuesOf, withAws } = require('./helpers');

const { serve } = withAws();

test('200 evaluations at once never pass the shared limit, and read each resource once', async () => {
  const seen = serve(widgets(10), { latencyMs: 5 });
  const lookups = new SharedLookups(4);
  const results = await Promise.all(range(200).map(() => valuesOf({ lookups, lookupConcurrency: 50 })));
  expect(results).toEqual(Array(200).fill(table(10, (i) => [`Url${i}`, `url-${i}`])));
  expect(seen.peakInFlight).toBeLessThanOrEqual(4);
  expect(seen.calls.GetResource).toBe(10);
});

test('shared look-ups never mix accounts or regions', async () => {
  const seen = serve(({ key, region }) => {
    const account = widgets(1, { accountId: key, region, label: `${key} ${region}` });
    account.stacks.other = { outputs: { At: `${key} ${region}` } };
    account.stacks.app.template.Outputs.Other = {
      Value: { 'Fn::GetStackOutput': { StackName: 'other', OutputName: 'At' } },
    };
    return account;
  });
  const lookups = new SharedLookups();
  const places = range(20).map((i) => [
    ['111122223333', '444455556666'][i % 2],
    ['us-east-1', 'eu-west-1'][(i >> 1) % 2],
  ]);
  const results = places.map(([accessKeyId, region]) =>
    valuesOf({ lookups, region, credentials: { accessKeyId, secretAccessKey: 'test' } }),
  );
  expect(await Promise.all(results)).toEqual(places.map((it) => ({ Url0: `${it.join(' ')}-0`, Other: it.join(' ') })));
  expect(seen.calls.GetResource).toBe(4);
  expect(seen.log.filter((call) => call.input.StackName === 'other')).toHaveLength(4);
});

test('a denied read is not kept for the next evaluation', async () => {
  const lookups = new SharedLookups();
  serve(widgets(1), failing('GetResource', 'AccessDeniedException'));
  expect((await evaluate({ lookups })).unresolved).toMatchObject([{ code: 'ACCESS_DENIED' }]);
  serve(widgets(1));
  expect(await valuesOf({ lookups })).toEqual({ Url0: 'url-0' });
});

test('without shared look-ups, nothing is kept from one evaluation to the next', async () => {
  for (const label of ['before', 'after']) {
    serve({ ...widgets(1, { label }), exports: { name: label } });
    expect(await valuesOf()).toEqual({ Url0: `${label}-0` });
    expect(await valuesOf(only({ Import: { 'Fn::ImportValue': 'name' } }))).toEqual({ Import: label });
  }
});
