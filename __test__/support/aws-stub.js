// A loopback server that answers AWS's read APIs, on the real wire protocols, from a described account.
const http = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');

const PAGE = 100;
const HOUR = 3_600_000;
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
const escapeXml = (text) => String(text).replace(/[<>&\r]/g, (c) => `&#${c.charCodeAt(0)};`);

function xml(value, item = 'member') {
  if (Array.isArray(value)) return value.map((v) => `<${item}>${xml(v, item)}</${item}>`).join('');
  if (typeof value !== 'object') return escapeXml(value);
  return Object.entries(value)
    .filter(([, v]) => v != null)
    .map(([k, v]) => `<${k}>${xml(v, item)}</${k}>`)
    .join('');
}

/** An output, an export or an SSM parameter is its value, or `{ value, ... }` where more is said of it. */
const detailed = (entry) => (typeof entry === 'object' ? entry : { value: entry });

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

/** The key names the role's account, so that a test can tell by it who is calling. */
function assumeRole({ RoleArn }) {
  if (!RoleArn.startsWith('arn:')) throw new ApiError('ValidationError', `${RoleArn} is invalid`);
  return {
    Credentials: {
      AccessKeyId: `ROLE${RoleArn.split(':')[4]}`,
      SecretAccessKey: 'role-secret-key',
      SessionToken: 'role-session-token',
      Expiration: new Date(Date.now() + HOUR).toISOString(),
    },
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
  const allExports = () => [
    ...Object.entries(account.exports).map(([name, entry]) => ({ name, stack: 'producer', ...detailed(entry) })),
    ...Object.entries(account.stacks).flatMap(([stack, { outputs = {} }]) =>
      Object.values(outputs)
        .map(detailed)
        .filter((output) => output.export)
        .map((output) => ({ ...output, name: output.export, stack })),
    ),
  ];
  /** `older` holds the values of the versions before the present one. */
  const ssmParameter = (selector, isDecrypted) => {
    const [, Name, version] = /^(?:arn:.*?:parameter)?(.*?)(?::(\d+))?$/s.exec(selector);
    if (!Object.hasOwn(account.ssm ?? {}, Name)) return undefined;
    const { value, type = 'String', older = [] } = detailed(account.ssm[Name]);
    const text = version ? [...older, value][version - 1] : value;
    if (text === undefined) return undefined;
    return {
      Name,
      ARN: `arn:${partition}:ssm:${region}:${accountId}:parameter${Name}`,
      Selector: version && `:${version}`,
      Type: type,
      Value: type === 'SecureString' && !isDecrypted ? 'ciphertext' : text,
      // A parameter with older versions was written after the stacks were deployed, and any other before.
      LastModifiedDate: Date.parse(TIME) / 1000 + (older.length > 0 ? 3600 : -3600),
    };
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
            ParentId: stack.parent && idOf(stack.parent),
            StackStatus: stack.status ?? 'CREATE_COMPLETE',
            CreationTime: TIME,
            NotificationARNs: stack.notificationArns ?? [],
            Tags: Object.entries(stack.tags ?? {}).map(([Key, Value]) => ({ Key, Value })),
            EnableTerminationProtection: stack.terminationProtection ?? false,
            Parameters: Object.entries(stack.parameters ?? {}).map(([key, p]) => ({
              ParameterKey: key,
              ParameterValue: masked(key) ? '****' : (p.value ?? p),
              ResolvedValue: p.resolvedValue,
            })),
            Outputs: Object.entries(stack.outputs ?? {}).map(([OutputKey, output]) => ({
              OutputKey,
              OutputValue: ascii(detailed(output).value),
              ExportName: detailed(output).export,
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
      const [items, next] = page(allExports(), NextToken);
      return {
        NextToken: next,
        Exports: items.map(({ name, stack, value }) => ({ ExportingStackId: idOf(stack), Name: name, Value: value })),
      };
    },
    ListImports({ ExportName, NextToken }) {
      const found = allExports().find(({ name }) => name === ExportName);
      if (!found?.importedBy?.length) {
        const problem = found ? 'is not imported by any stack' : 'does not exist';
        throw new ApiError('ValidationError', `Export '${ExportName}' ${problem}.`);
      }
      const [Imports, next] = page(found.importedBy, NextToken);
      return { NextToken: next, Imports };
    },
    GetParameter({ Name, WithDecryption }) {
      if (!ssmParameter(Name)) throw new ApiError('ParameterNotFound');
      return { Parameter: ssmParameter(Name, WithDecryption) };
    },
    GetParameters({ Names, WithDecryption }) {
      if (Names.length > 10) throw new ApiError('ValidationException', 'At most 10 names');
      return {
        Parameters: Names.map((name) => ssmParameter(name, WithDecryption)).filter(Boolean),
        InvalidParameters: Names.filter((name) => !ssmParameter(name)),
      };
    },
    /** A secret is its current text, or a map of stage or version id to text. `null` for text is a binary secret. */
    GetSecretValue({ SecretId, VersionStage = 'AWSCURRENT', VersionId }) {
      const Name = SecretId.replace(/^arn:.*?:secret:(.*)-\w{6}$/, '$1');
      const secret = account.secrets?.[Name];
      const text = (typeof secret === 'string' ? { AWSCURRENT: secret } : secret)?.[VersionId ?? VersionStage];
      if (text === undefined) throw new ApiError('ResourceNotFoundException');
      return text === null ? { Name, SecretBinary: 'AAEC' } : { Name, SecretString: text };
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
    AssumeRole: assumeRole,
    AssumeRoleWithWebIdentity: assumeRole,
    GetRoleCredentials: () => ({
      roleCredentials: { accessKeyId: 'SSO', secretAccessKey: 's', sessionToken: 't', expiration: Date.now() + HOUR },
    }),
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

function encodeError(action, isJson, code, message) {
  if (isJson) return JSON.stringify({ __type: code, Message: message });
  const detail = { Error: { Type: 'Sender', Code: code, Message: message } };
  return xml(EC2.includes(action) ? { Response: { Errors: detail } } : { ErrorResponse: detail });
}

async function readCall(request) {
  const chunks = [];
  for await (const chunk of request) chunks.push(chunk);
  const body = Buffer.concat(chunks).toString();
  // SSO is the one service here that names its action by the path.
  if (request.url.startsWith('/federation/credentials')) {
    return { action: 'GetRoleCredentials', input: {}, isJson: true, headers: request.headers };
  }
  const target = request.headers['x-amz-target'];
  const input = target ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body));
  const [, key, region] = /Credential=([^/]+)\/\d+\/([^/]+)/.exec(request.headers.authorization ?? '') ?? [];
  const action = target ? target.split('.').pop() : input.Action;
  return { action, input, key, region, isJson: Boolean(target), headers: request.headers };
}

function answer(call, account, fault) {
  const { action, input, isJson } = call;
  try {
    const handler = operations(typeof account === 'function' ? account(call) : account)[action];
    const code = fault?.(action, input, call) ?? (handler ? undefined : 'InvalidAction');
    if (code) throw new ApiError(code);
    return { status: 200, body: encode(action, isJson, handler(input)) };
  } catch (error) {
    const code = error.code ?? 'InternalFailure';
    return { status: STATUS[code] ?? 400, body: encodeError(action, isJson, code, error.message) };
  }
}

/**
 * Starts the server. `serve(account, behaviour)` sets what it answers, and gives fresh counters.
 * - `account` is a complete account, or a function that picks one by the call's `key` and `region`.
 * - `latencyMs` is a number, or a function of the action.
 * - `fault(action, input, call)` may return an error code to fail that call with.
 * - `send(response, { status, body }, call)` takes over the reply, to cut or spoil it.
 */
async function startStub(createServer = http.createServer) {
  let current;
  const server = createServer(async (request, response) => {
    const { account, latencyMs = 0, fault, send, seen } = current;
    const call = await readCall(request).catch(() => undefined);
    if (!call) return;
    const reads = Number(call.action === 'GetResource');
    seen.log.push(call);
    seen.calls[call.action] = (seen.calls[call.action] ?? 0) + 1;
    seen.reads += reads;
    seen.inFlight += 1;
    seen.peakReads = Math.max(seen.peakReads, seen.reads);
    seen.peakInFlight = Math.max(seen.peakInFlight, seen.inFlight);
    const delay = typeof latencyMs === 'function' ? latencyMs(call.action) : latencyMs;
    if (delay) await sleep(delay);
    seen.reads -= reads;
    seen.inFlight -= 1;
    const reply = answer(call, account, fault);
    response.setHeader('content-type', call.isJson ? 'application/x-amz-json-1.0' : 'text/xml');
    response.statusCode = reply.status;
    if (send) send(response, reply, call);
    else response.end(reply.body);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    server,
    url: `http://127.0.0.1:${server.address().port}`,
    serve(account, behaviour = {}) {
      const seen = { calls: {}, log: [], reads: 0, peakReads: 0, inFlight: 0, peakInFlight: 0 };
      current = { account, ...behaviour, seen };
      return seen;
    },
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}

module.exports = { completeAccount, startStub };
