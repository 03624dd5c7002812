// Which calls are made, when, and how they are counted.
const { completeAccount } = require('../support/aws-stub');
const { APIS, EVERYTHING, everything, range, table, widgets } = require('./accounts');
const { awsError, errorOf, evaluate, failing, only, ROLE, spoiling, valuesOf, withAws } = require('./helpers');

const { serve } = withAws();

describe('paging', () => {
  const exports = table(350, (i) => [`name-${i}`, `value-${i}`]);
  const imports = (...names) => only(Object.fromEntries(names.map((it, i) => [`I${i}`, { 'Fn::ImportValue': it }])));

  test('lists every resource of the stack, and counts each page', async () => {
    serve(widgets(250));
    const { template, stats } = await evaluate({
      template: { Resources: { W249: { Type: 'Acme::Store::Widget' } }, Outputs: { Last: { Value: { Ref: 'W249' } } } },
    });
    expect(template.Outputs.Last.Value).toBe('w-249');
    expect(stats.calls.ListStackResources).toBe(3);
  });

  test.each([
    [['name-0'], 1],
    [['name-150', 'name-5', 'name-199'], 2],
    [['name-349', 'name-0'], 4],
  ])('of exports stops at the page that has the last of %j', async (names, pages) => {
    const { calls } = serve(completeAccount({ exports }));
    expect(Object.values(await valuesOf(imports(...names)))).toEqual(names.map((name) => exports[name]));
    expect(calls.ListExports).toBe(pages);
  });

  test('of exports goes once to the end for names that are missing', async () => {
    const { calls } = serve(completeAccount({ exports }));
    const { unresolved } = await evaluate(imports('gone', 'lost'));
    expect(unresolved.map((report) => report.code)).toEqual(['EXPORT_NOT_FOUND', 'EXPORT_NOT_FOUND']);
    expect(calls.ListExports).toBe(4);
  });

  test.each([
    ['ListResources', '{"ResourceDescriptions":[],"NextToken":"0"}'],
    ['DescribeSubnets', '<Response><subnetSet/><nextToken>0</nextToken></Response>'],
  ])('of %s goes past an empty page', async (api, empty) => {
    const { calls } = serve(
      everything(),
      spoiling(api, (response, body, { input }) => response.end(input.NextToken === '0' ? body : empty)),
    );
    expect(await valuesOf()).toEqual(EVERYTHING);
    expect(calls[api]).toBe(2);
  });
});

describe('Fn::GetAZs', () => {
  test('leaves out Local and Wavelength Zones, and sorts', async () => {
    const zone = (name, type) =>
      `<item><zoneName>${name}</zoneName><zoneType>${type}</zoneType><zoneState>available</zoneState></item>`;
    const zones = [
      zone('us-east-1b', 'availability-zone'),
      zone('us-east-1-bos-1a', 'local-zone'),
      zone('us-east-1-wl1-bos-wlz-1', 'wavelength-zone'),
      zone('us-east-1a', 'availability-zone'),
    ];
    const body = `<?xml version="1.0"?>\n<R xmlns="x"><availabilityZoneInfo>${zones.join('\n')}</availabilityZoneInfo></R>`;
    serve(
      completeAccount({ defaultSubnetZones: [] }),
      spoiling('DescribeAvailabilityZones', (response) => response.end(body)),
    );
    expect(await valuesOf(only({ Zones: { 'Fn::GetAZs': '' } }))).toEqual({ Zones: ['us-east-1a', 'us-east-1b'] });
  });

  test('asks for the default subnets only, signed for EC2', async () => {
    const { log } = serve(everything());
    await evaluate();
    expect(log.find((call) => call.action === 'DescribeSubnets')).toMatchObject({
      input: { 'Filter.1.Name': 'default-for-az', 'Filter.1.Value.1': 'true' },
      headers: { authorization: expect.stringContaining('/us-east-1/ec2/aws4_request') },
    });
  });
});

describe('Fn::GetStackOutput', () => {
  /** Each account and region has a stack `other`, whose output tells where it is and who asks. */
  const anywhere = ({ key, region }) => completeAccount({ stacks: { other: { outputs: { At: `${key} ${region}` } } } });
  const at = (more) => ({ 'Fn::GetStackOutput': { StackName: 'other', OutputName: 'At', ...more } });

  test('reads in its Region and through its RoleArn, and mixes none of them up', async () => {
    serve(anywhere);
    const [Region, RoleArn] = ['eu-west-1', ROLE];
    expect(
      await valuesOf(only({ A: at(), B: at({ Region }), C: at({ RoleArn }), D: at({ Region, RoleArn }) })),
    ).toEqual({
      A: 'test us-east-1',
      B: 'test eu-west-1',
      C: 'ROLE444455556666 us-east-1',
      D: 'ROLE444455556666 eu-west-1',
    });
  });

  test('assumes a role once for all its stacks', async () => {
    const { calls } = serve(anywhere);
    await evaluate(only({ A: at({ RoleArn: ROLE }), B: at({ RoleArn: ROLE, StackName: 'app' }) }));
    expect(calls).toEqual({ AssumeRole: 1, DescribeStacks: 3 });
  });

  test('is reported if its role is denied, and is not read as the caller', async () => {
    const { calls } = serve(anywhere, failing('AssumeRole', 'AccessDenied'));
    const { unresolved } = await evaluate(only({ A: at({ RoleArn: ROLE }) }));
    expect(unresolved).toMatchObject([{ code: 'ACCESS_DENIED', reason: expect.stringContaining('sts:AssumeRole') }]);
    expect(calls).toEqual({ AssumeRole: 1, DescribeStacks: 1 });
  });

  test('is reported if STS rejects its role as malformed, and the rest is evaluated', async () => {
    serve(anywhere);
    const { template, unresolved } = await evaluate(only({ A: at({ RoleArn: 'reader' }), B: { Ref: 'AWS::Region' } }));
    expect(unresolved).toMatchObject([
      { path: 'Outputs.A.Value', reason: expect.stringContaining('MalformedRoleArn') },
    ]);
    expect(template.Outputs.B.Value).toBe('us-east-1');
  });

  test.each([
    ['ServiceUnavailable', failing('AssumeRole', 'ServiceUnavailable')],
    [
      'MalformedReply',
      spoiling('AssumeRole', (response, body) => response.end(body.replace(/<AccessKeyId>.*<\/AccessKeyId>/, ''))),
    ],
  ])('is thrown if STS fails with %s', async (name, behaviour) => {
    process.env.AWS_MAX_ATTEMPTS = '2';
    const { calls } = serve(anywhere, behaviour);
    expect(await errorOf(only({ A: at({ RoleArn: ROLE }) }))).toMatchObject(awsError(name));
    expect(calls.AssumeRole).toBe(2);
  });
});

describe('denied access', () => {
  test.each(APIS.slice(0, 3))('to %s of the stack is thrown', async (api) => {
    serve(everything(), failing(api, 'AccessDenied'));
    expect(await errorOf()).toMatchObject(awsError('AccessDenied'));
  });

  test.each([
    ['ListExports', 'AccessDenied', 'Import'],
    ['GetResource', 'AccessDeniedException', 'Url0'],
    ['ListResources', 'AccessDeniedException', 'Allocation'],
    ['DescribeAvailabilityZones', 'UnauthorizedOperation', 'Zones'],
    ['DescribeSubnets', 'UnauthorizedOperation', 'Zones'],
  ])('to %s is reported, with the permission', async (api, code, output) => {
    serve(everything(), failing(api, code));
    const path = expect.stringContaining(`Outputs.${output}.Value`);
    const reason = expect.stringContaining(`:${api}`);
    expect((await evaluate()).unresolved).toMatchObject([{ path, reason, code: 'ACCESS_DENIED' }]);
  });
});

/** Answers calls that `isMeant` picks only when `count` of them are open: with fewer at once, the test hangs. */
function inBatches(count, isMeant) {
  const held = [];
  return (response, { body }, { action }) => {
    if (!isMeant(action)) response.end(body);
    else if (held.push(() => response.end(body)) === count) for (const reply of held.splice(0)) reply();
  };
}

test('the three calls about the stack start together', async () => {
  const { log } = serve(widgets(1), { send: inBatches(3, (action) => APIS.slice(0, 3).includes(action)) });
  await evaluate();
  expect(new Set(log.slice(0, 3).map((call) => call.action))).toEqual(new Set(APIS.slice(0, 3)));
});

test.each([
  [1, 1],
  [undefined, 8],
  [12, 12],
  [Infinity, 24],
])('lookupConcurrency %s keeps %i calls in flight', async (lookupConcurrency, count) => {
  serve(widgets(24), { send: inBatches(count, (action) => action === 'GetResource') });
  const open = [];
  await evaluate({ lookupConcurrency, onProgress: ({ started, finished }) => open.push(started - finished) });
  expect(Math.max(...open)).toBe(count);
});

test('stats.calls are the calls that were made, each once', async () => {
  const { calls } = serve(everything(3));
  expect((await evaluate()).stats.calls).toEqual(calls);
  expect(calls).toEqual({ ...Object.fromEntries(APIS.map((api) => [api, 1])), GetResource: 3 });
});

describe('onProgress', () => {
  test('hears of the start and the end of each call, before the result', async () => {
    serve(everything());
    const events = [];
    await evaluate({ onProgress: (event) => events.push(event) });
    expect(events.map((it) => it.api).sort()).toEqual([...APIS, ...APIS].sort());
    expect(events.map((it) => it.started + it.finished)).toEqual(range(18).map((i) => i + 1));
    expect(events.at(-1)).toMatchObject({ stackName: 'app', started: 9, finished: 9 });
  });

  test.each([
    [
      'throws',
      () => {
        throw new Error('broken');
      },
    ],
    ['rejects', () => Promise.reject(new Error('broken'))],
    ['never settles', () => new Promise(() => {})],
  ])('that %s changes nothing', async (_, onProgress) => {
    serve(everything());
    expect(await valuesOf({ onProgress })).toEqual(EVERYTHING);
  });
});
