// The addon's connections to AWS, which the credential providers of the JavaScript SDK use too.
import { Readable } from 'node:stream';
import { untilAborted } from '../binding/abort';
import { decode } from '../binding/decode';
import { type Connections, native } from '../binding/native';
import type { CommonOptions } from '../types/options';
import { copyVariables } from './variables';

const CONNECTION_VARIABLES = /^((HTTPS?|ALL|NO)_PROXY|AWS_CA_BUNDLE|NODE_EXTRA_CA_CERTS)$/i;

let pool: { settings: string; connections: Connections } | undefined;

/** The open connections. Calls share them for as long as the proxy and certificate variables keep their values. */
export function currentConnections(): Connections {
  const variables = copyVariables(CONNECTION_VARIABLES);
  const settings = JSON.stringify(variables);
  if (pool?.settings !== settings) {
    // A slim container image has no root certificates but Node's own.
    const { rootCertificates }: typeof import('node:tls') = require('node:tls');
    pool = { settings, connections: new native.Connections(variables, rootCertificates.join('\n')) };
  }
  return pool.connections;
}

/** A request as a client of the JavaScript SDK hands it over. */
export interface SdkHttpRequest {
  method: string;
  protocol: string;
  hostname: string;
  port?: number;
  path: string;
  query?: Record<string, string>;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

interface Response<Body> {
  statusCode: number;
  headers: Record<string, string>;
  body: Body;
}

function urlOf({ protocol, hostname, port, path, query }: SdkHttpRequest): string {
  const url = new URL(`${protocol}//${hostname}${port ? `:${port}` : ''}${path}`);
  url.search = new URLSearchParams(query).toString();
  return url.href;
}

/** Sends a request to STS, SSO or the sign-in service, with the proxy and the certificates of all other calls. */
export async function sendSdkRequest(
  connections: Connections,
  request: SdkHttpRequest,
  { signal, requestTimeoutMs }: Pick<CommonOptions, 'signal' | 'requestTimeoutMs'>,
): Promise<{ response: Response<Readable> }> {
  signal?.throwIfAborted();
  const { method, headers } = request;
  const body = Buffer.from(request.body ?? '').toString();
  const text = JSON.stringify({ method, url: urlOf(request), headers, body, timeoutMs: requestTimeoutMs });
  const canceller = new native.Canceller();
  const answer = await untilAborted(connections.send(text, canceller), signal, () => canceller.cancel());
  try {
    const response = decode<Response<string>>(answer);
    return { response: { ...response, body: Readable.from([Buffer.from(response.body)]) } };
  } catch (error) {
    // The SDK retries an error that has `$retryable`.
    throw Object.assign((error as Error).cause ?? (error as Error), { $retryable: {} });
  }
}
