// The one function through which the addon calls JavaScript. It never throws.
import { isRecord } from './objects';
import { callSdk, type SdkContext, type SdkRequest, type SdkRoute } from './sdk-calls';
import { remember } from './thrown';
import type { AwsCredentials, CommonOptions, Progress } from './types/options';

type Message =
  { kind: 'call'; request: SdkRequest; route: SdkRoute } | { kind: 'credentials' } | ({ kind: 'progress' } & Progress);

export type HostContext = SdkContext & Pick<CommonOptions, 'credentials' | 'onProgress'>;

export function isCredentials(value: unknown): value is AwsCredentials {
  return (
    isRecord(value) && [value.accessKeyId, value.secretAccessKey].every((it) => typeof it === 'string' && it !== '')
  );
}

async function keysOf(credentials: HostContext['credentials']): Promise<object> {
  const keys: unknown = typeof credentials === 'function' ? await credentials() : credentials;
  if (!isCredentials(keys)) throw new TypeError('the provider gave no accessKeyId and secretAccessKey');
  const { accessKeyId, secretAccessKey, sessionToken, expiration } = keys;
  const milliseconds = expiration && Math.max(0, new Date(expiration).getTime());
  return { accessKeyId, secretAccessKey, sessionToken: sessionToken || undefined, expiration: milliseconds };
}

async function answer(message: Message, context: HostContext): Promise<[value: unknown, template?: string]> {
  if (message.kind === 'call') return callSdk(message.request, message.route, context);
  if (message.kind === 'credentials') return [await keysOf(context.credentials)];
  const { api, started, finished } = message;
  // An async callback is not waited for, but its rejection must not end the process.
  Promise.resolve(context.onProgress?.({ api, started, finished })).catch(() => {});
  return [null];
}

/** The addon cannot read JSON that holds a lone surrogate. */
function wellFormed(text: unknown): string | undefined {
  return typeof text === 'string' ? text.replace(/\p{Surrogate}/gu, '\ufffd') : undefined;
}

function describe(error: unknown): { name: string; message: string } {
  try {
    const { name, message } = isRecord(error) ? error : { name: undefined, message: String(error) };
    return { name: wellFormed(name) ?? 'Error', message: wellFormed(message) ?? '' };
  } catch {
    return { name: 'Error', message: '' };
  }
}

export function createHost(context: HostContext): (message: string) => Promise<string[]> {
  return async (message) => {
    try {
      const [value, template] = await answer(JSON.parse(message), context);
      return [JSON.stringify({ value }), ...(template === undefined ? [] : [template])];
    } catch (error) {
      return [JSON.stringify({ error: { ...describe(error), thrown: remember(error) } })];
    }
  };
}
