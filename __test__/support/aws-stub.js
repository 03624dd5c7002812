// A loopback server that answers AWS's read APIs, on the real wire protocols, from a described account.
const http = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');

const PAGE = 100;
const TIME = '2026-01-01T00:00:00.000Z';
const STATUS = {
  ThrottlingException: 429,
  InvalidCredentialsException: 401,
  HandlerFailureException: 502,
  HandlerInternalFailureException: 502,
  NetworkFailureException: 502,
  ServiceInternalErrorException: 502,
  InternalFailure: 500,
  ServiceUnavailable: 503,
};

class ApiError extends Error {
  constructor(code, message = code) {
    super(message);
    this.code = code;
  }
}

const EC2 = ['DescribeAvailabilityZones', 'DescribeSubnets'];
// The real service returns '?' for every character outside ASCII.
const ascii = (text) => String(text).replace(/[^\0-\x7f]/gu, '?');
const escape = (text) => String(text).replace(/[<>&\r]/g, (c) => `&#${c.charCodeAt(0)};`);

function xml(value, item = 'member') {
  if (Array.isArray(value)) return value.map((v) => `<${item}>${xml(v, item)}</${item}>`).join('');
  if (typeof value !== 'object') return escape(value);
  return Object.entries(value)
    .filter(([, v]) => v != null)
    .map(([k, v]) => `<${k}>${xml(v, item)}</${k}>`)
    .join('');
}

function page(items, token) {
  const start = Number(token ?? 0);
  return [items.slice(start, start + PAGE), start + PAGE < items.length ? String(start + PAGE) : undefined];
}

function partitionOf(region) {
  if (region.startsWith('cn-')) return 'aws-cn';
  if (region.startsWith('us-gov-')) return 'aws-us-gov';
  if (region.startsWith('us-isob-')) return 'aws-iso-b';
  if (region.startsWith('us-iso-')) return 'aws-iso';
  return region.startsWith('eusc-') ? 'aws-eusc' : 'aws';
}

/** Fills in an account's defaults: a stack named `app` whose deployed template is `template`. */
function completeAccount(account = {}, template = {}) {
  const region = account.region ?? 'us-east-1';
  const stacks = { ...account.stacks, app: { template, ...account.stacks?.app } };
  return {
    accountId: '111122223333',
    exports: {},
    cloudControl: {},
    ...account,
    region,
    partition: partitionOf(region),
    stacks,
  };
}

function operations(account) {
  const { partition, region, accountId } = account;
  const idOf = (name) =>
    `arn:${partition}:cloudformation:${region}:${accountId}:stack/${name}/00000000-0000-0000-0000-000000000000`;
  const find = (nameOrId) => {
    const name = nameOrId.startsWith('arn:') ? nameOrId.split('/')[1] : nameOrId;
    if (!Object.hasOwn(account.stacks, name))
      throw new ApiError('ValidationError', `Stack with id ${nameOrId} does not exist`);
    return [name, account.stacks[name]];
  };
  const zones = account.availabilityZones ?? ['a', 'b', 'c'].map((z) => region + z);
  return {
    DescribeStacks({ StackName }) {
      const [name, stack] = find(StackName);
      const masked = (key) => String(stack.template?.Parameters?.[key]?.NoEcho).toLowerCase() === 'true';
      return {
        Stacks: [
          {
            StackName: name,
            StackId: idOf(name),
            StackStatus: stack.status ?? 'CREATE_COMPLETE',
            CreationTime: TIME,
            NotificationARNs: stack.notificationArns ?? [],
            Parameters: Object.entries(stack.parameters ?? {}).map(([key, p]) => ({
              ParameterKey: key,
              ParameterValue: masked(key) ? '****' : (p.value ?? p),
              ResolvedValue: p.resolvedValue,
            })),
            Outputs: Object.entries(stack.outputs ?? {}).map(([OutputKey, value]) => ({
              OutputKey,
              OutputValue: ascii(value),
            })),
          },
        ],
      };
    },
    ListStackResources({ StackName, NextToken }) {
      const [items, next] = page(Object.entries(find(StackName)[1].resources ?? {}), NextToken);
      return {
        NextToken: next,
        StackResourceSummaries: items.map(([id, r]) => ({
          LogicalResourceId: id,
          PhysicalResourceId: r.physicalId,
          ResourceType: r.type,
          ResourceStatus: r.status ?? 'CREATE_COMPLETE',
          LastUpdatedTimestamp: TIME,
        })),
      };
    },
    ListExports({ NextToken }) {
      const [items, next] = page(Object.entries(account.exports), NextToken);
      return {
        NextToken: next,
        Exports: items.map(([Name, Value]) => ({ ExportingStackId: idOf('producer'), Name, Value })),
      };
    },
    GetTemplate({ StackName, TemplateStage }) {
      const stack = find(StackName)[1];
      const body = (TemplateStage === 'Original' ? undefined : stack.processedTemplate) ??
        stack.template ?? { Resources: {} };
      const text = typeof body === 'string' ? body : JSON.stringify(body);
      return { TemplateBody: ascii(text), StagesAvailable: ['Original', 'Processed'] };
    },
    DescribeType({ TypeName }) {
      const schema = account.schemas?.[TypeName];
      if (!schema) throw new ApiError('TypeNotFoundException', `The type '${TypeName}' cannot be found.`);
      return { TypeName, Schema: JSON.stringify(schema) };
    },
    GetCallerIdentity: () => ({
      Account: accountId,
      Arn: `arn:${partition}:iam::${accountId}:user/test`,
      UserId: 'TEST',
    }),
    DescribeAvailabilityZones: () => ({
      availabilityZoneInfo: zones.map((zoneName) => ({
        zoneName,
        zoneState: 'available',
        regionName: region,
        zoneType: 'availability-zone',
        optInStatus: 'opt-in-not-required',
      })),
    }),
    DescribeSubnets: () => ({
      subnetSet: (account.defaultSubnetZones ?? zones).map((availabilityZone, i) => ({
        subnetId: `subnet-${i}`,
        availabilityZone,
        defaultForAz: true,
      })),
    }),
    ListResources({ TypeName, NextToken }) {
      const [items, next] = page(Object.keys(account.cloudControl[TypeName] ?? {}), NextToken);
      // The real service promises only the identifier of each listed resource.
      return {
        TypeName,
        NextToken: next,
        ResourceDescriptions: items.map((Identifier) => ({ Identifier, Properties: '{}' })),
      };
    },
    GetResource({ TypeName, Identifier }) {
      if (Identifier.startsWith('{')) Identifier = Object.values(JSON.parse(Identifier)).join('|');
      const properties = account.cloudControl[TypeName]?.[Identifier];
      if (!properties)
        throw new ApiError(
          'ResourceNotFoundException',
          `Resource of type '${TypeName}' with identifier '${Identifier}' was not found.`,
        );
      if (properties.$error) throw new ApiError(properties.$error, properties.$message);
      return { TypeName, ResourceDescription: { Identifier, Properties: JSON.stringify(properties) } };
    },
  };
}

function encode(action, isJson, result) {
  if (isJson) return JSON.stringify(result);
  if (EC2.includes(action)) return `<${action}Response>${xml(result, 'item')}</${action}Response>`;
  return xml({ [`${action}Response`]: { [`${action}Result`]: result } });
}

/**
 * Starts the server. `serve(account, { latencyMs, fault })` sets what it answers and clears its counters;
 * `fault(action, input)` may return an error code to fail that call with.
 */
async function startStub() {
  let current;
  const server = http.createServer(async (request, response) => {
    const { handlers, latencyMs, fault, seen } = current;
    const chunks = [];
    for await (const chunk of request) chunks.push(chunk);
    const body = Buffer.concat(chunks).toString();
    const target = request.headers['x-amz-target'];
    const input = target ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body));
    const action = target ? target.split('.').pop() : input.Action;
    seen.calls[action] = (seen.calls[action] ?? 0) + 1;
    const reads = action === 'GetResource' ? 1 : 0;
    seen.peakReads = Math.max(seen.peakReads, (seen.reads += reads));
    const delay = typeof latencyMs === 'function' ? latencyMs(action) : latencyMs;
    if (delay) await sleep(delay);
    seen.reads -= reads;
    response.setHeader('content-type', target ? 'application/x-amz-json-1.0' : 'text/xml');
    try {
      const code = fault?.(action, input) ?? (handlers[action] ? undefined : 'InvalidAction');
      if (code) throw new ApiError(code);
      response.end(encode(action, target, handlers[action](input)));
    } catch (error) {
      const code = error.code ?? 'InternalFailure';
      response.statusCode = STATUS[code] ?? 400;
      const detail = { Error: { Type: 'Sender', Code: code, Message: error.message } };
      if (target) response.end(JSON.stringify({ __type: code, Message: error.message }));
      else response.end(xml(EC2.includes(action) ? { Response: { Errors: detail } } : { ErrorResponse: detail }));
    }
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    /** Environment variables that send every AWS client here and nowhere else. */
    env: {
      AWS_ENDPOINT_URL: url,
      AWS_ACCESS_KEY_ID: 'test',
      AWS_SECRET_ACCESS_KEY: 'test',
      AWS_REGION: 'us-east-1',
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_CONFIG_FILE: '/dev/null',
      AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
      NO_PROXY: '127.0.0.1',
    },
    serve(account, { latencyMs = 0, fault } = {}) {
      current = { handlers: operations(account), latencyMs, fault, seen: { calls: {}, reads: 0, peakReads: 0 } };
      return current.seen;
    },
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}

module.exports = { completeAccount, startStub };
