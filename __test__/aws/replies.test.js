// Replies that come with status 200 and a matching length, but are not what the API promises.
const { SharedLookups } = require('../..');
const { APIS, EVERYTHING, everything, range } = require('./accounts');
const { awsError, errorOf, only, spoiling, valuesOf, withAws } = require('./helpers');

const { serve } = withAws();
const rewriting = (api, rewrite) => spoiling(api, (response, body) => response.end(rewrite(body)));
const without = (name) => (body) => body.replace(new RegExp(`<${name}>.*?</${name}>`), '');

beforeEach(() => {
  process.env.AWS_MAX_ATTEMPTS = '1';
});

async function expectThrownAndForgotten(behaviour, name) {
  const lookups = new SharedLookups();
  serve(everything(), behaviour);
  expect(await errorOf({ lookups })).toMatchObject(awsError(name));
  serve(everything());
  expect(await valuesOf({ lookups })).toEqual(EVERYTHING);
}

describe.each(APIS)('a reply to %s is thrown, and not cached,', (api) => {
  test.each([
    ['empty', () => ''],
    ['cut in half', (body) => body.slice(0, body.length / 2)],
    ['short of its last byte', (body) => body.slice(0, -1)],
    ['a web page', () => '<html><body>Sign in to the network</body></html>'],
    ['an empty JSON object', () => '{}'],
    ['an empty result', () => `<${api}Response><${api}Result/></${api}Response>`],
    ['not text', () => Buffer.from([0xff, 0xfe, 0, 0x80])],
    ['200,000 open elements', () => '<a>'.repeat(200_000)],
  ])('if it is %s', (_, rewrite) => expectThrownAndForgotten(rewriting(api, rewrite), 'MalformedReply'));
});

test.each([
  ['DescribeStacks', 'has no StackId', without('StackId')],
  ['DescribeStacks', 'has no StackStatus', without('StackStatus')],
  ['DescribeStacks', 'has a parameter with no key', without('ParameterKey')],
  ['ListStackResources', 'has a resource with no logical id', without('LogicalResourceId')],
  ['ListStackResources', 'has a resource with no type', without('ResourceType')],
  ['ListStackResources', 'has a resource with no status', without('ResourceStatus')],
  ['ListExports', 'has an export with no name', without('Name')],
  ['ListExports', 'has an export with no value', without('Value')],
  ['DescribeType', 'has a schema that is not JSON', (body) => body.replace('<Schema>{', '<Schema>')],
  ['GetResource', 'has no properties', () => '{"ResourceDescription":{}}'],
  ['GetResource', 'has properties that are cut', () => '{"ResourceDescription":{"Properties":"{\\"Url\\":"}}'],
  ['GetResource', 'has a list for properties', () => '{"ResourceDescription":{"Properties":"[]"}}'],
  ['GetResource', 'is 200,000 levels deep', () => `{"X":${'['.repeat(200_000)}${']'.repeat(200_000)}}`],
  ['ListResources', 'has an item with no identifier', () => '{"ResourceDescriptions":[{}]}'],
  ['DescribeAvailabilityZones', 'has a zone with no name', without('zoneName')],
  ['DescribeSubnets', 'has a subnet with no zone', without('availabilityZone')],
])('a reply to %s that %s is thrown, and not cached', (api, _, rewrite) =>
  expectThrownAndForgotten(rewriting(api, rewrite), 'MalformedReply'),
);

test.each([
  ['DescribeStacks', {}],
  ['ListExports', { Import: { 'Fn::ImportValue': 'shared' } }],
  ['DescribeSubnets', { Zones: { 'Fn::GetAZs': '' } }],
])('the XML of %s is refused wherever it is cut', async (api, values) => {
  let length = 1;
  for (let end = 0; end < length; end += 1) {
    const cut = (body) => {
      length = body.length;
      return body.slice(0, end);
    };
    serve(everything(), rewriting(api, cut));
    expect([end, (await errorOf(only(values))).cause.name]).toEqual([end, 'MalformedReply']);
  }
});

test('a malformed reply is asked for again', async () => {
  delete process.env.AWS_MAX_ATTEMPTS;
  const spared = new Set(APIS);
  const send = (response, { body }, { action }) => response.end(spared.delete(action) ? body.slice(0, -9) : body);
  serve(everything(), { send });
  expect(await valuesOf()).toEqual(EVERYTHING);
});

test.each([301, 403, 404])('status %i with no error code is thrown, not taken for a denial', (status) =>
  expectThrownAndForgotten(
    spoiling('GetResource', (response) => response.writeHead(status).end()),
    'HttpError',
  ),
);

const inResult = (api, list) => (token) =>
  `<${api}Response><${api}Result><${list}/><NextToken>${token}</NextToken></${api}Result></${api}Response>`;

describe.each([
  ['ListStackResources', inResult('ListStackResources', 'StackResourceSummaries')],
  ['ListExports', inResult('ListExports', 'Exports')],
  ['ListResources', (token) => JSON.stringify({ ResourceDescriptions: [], NextToken: String(token) })],
  ['DescribeSubnets', (token) => `<Response><subnetSet/><nextToken>${token}</nextToken></Response>`],
])('paging of %s is thrown, and not cached,', (api, page) => {
  test.each([
    ['repeats its token', () => () => 1],
    ['never ends', (tokens) => () => tokens.shift()],
  ])('if it %s', (_, tokensFrom) => {
    const next = tokensFrom(range(600));
    return expectThrownAndForgotten(
      rewriting(api, () => page(next())),
      'EndlessPaging',
    );
  });
});
