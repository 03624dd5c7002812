// The one function through which the addon calls JavaScript. It never throws.
import { isRecord } from '../objects';
import type { AwsCredentials, CommonOptions, Progress } from '../types/options';
import { callSdk, type SdkContext, type SdkRequest, type SdkRoute } from './sdk-calls';
import { remember } from './thrown';

type Message =
  | { kind: 'call'; request: SdkRequest; route: SdkRoute }
  | { kind: 'variables' }
  | { kind: 'credentials'; region: string }
  | ({ kind: 'progress' } & Progress);

export type HostContext = SdkContext & Pick<CommonOptions, 'onProgress' | 'signal'>;

/** Who reads AWS when there is no `sdk`. */
interface Caller {
  addonVariables(): Promise<unknown>;
  credentials(region: string): Promise<unknown>;
}

/** A template crosses as a string of its own, so that it is not escaped and parsed once more. */
type Answer = [value: unknown, template?: string];

export function isCredentials(value: unknown): value is AwsCredentials {
  const isKey = (key: unknown): boolean => typeof key === 'string' && key !== '';
  return isRecord(value) && isKey(value.accessKeyId) && isKey(value.secretAccessKey);
}

/** Credentials as the addon takes them. */
function keysOf(credentials: unknown): object {
  if (!isCredentials(credentials)) throw new TypeError('the provider gave no accessKeyId and secretAccessKey');
  const { accessKeyId, secretAccessKey, sessionToken, expiration } = credentials;
  return {
    accessKeyId,
    secretAccessKey,
    sessionToken: sessionToken || undefined,
    expiration: expiration ? Math.max(0, new Date(expiration).getTime()) : undefined,
  };
}

function reportProgress({ api, stackName, started, finished }: Progress, { onProgress, signal }: HostContext): void {
  // An aborted call has rejected already.
  if (signal?.aborted) return;
  // An async callback is not waited for, but its rejection must not end the process.
  Promise.resolve(onProgress?.({ api, stackName, started, finished })).catch(() => {});
}

async function answer(message: Message, context: HostContext, caller: Caller | undefined): Promise<Answer> {
  switch (message.kind) {
    case 'call':
      return callSdk(message.request, message.route, context);
    case 'variables':
      return [await caller?.addonVariables()];
    case 'credentials':
      return [keysOf(await caller?.credentials(message.region))];
    case 'progress':
      reportProgress(message, context);
      return [null];
  }
}

/** The addon cannot read JSON that holds a lone surrogate. */
export function wellFormed(text: unknown): string | undefined {
  return typeof text === 'string' ? text.replace(/\p{Surrogate}/gu, '\ufffd') : undefined;
}

function describe(error: unknown): { name: string; message: string } {
  try {
    if (!isRecord(error)) return { name: 'Error', message: wellFormed(String(error)) ?? '' };
    return { name: wellFormed(error.name) ?? 'Error', message: wellFormed(error.message) ?? '' };
  } catch {
    // What was thrown may have getters that throw in turn.
    return { name: 'Error', message: '' };
  }
}

/** `caller` is given where the addon calls AWS by itself, and not through an `sdk`. */
export function createHost(context: HostContext, caller?: Caller): (message: string) => Promise<string[]> {
  return async (message) => {
    try {
      const [value, template] = await answer(JSON.parse(message), context, caller);
      const json = JSON.stringify({ value });
      return template === undefined ? [json] : [json, template];
    } catch (error) {
      return [JSON.stringify({ error: { ...describe(error), thrown: remember(error) } })];
    }
  };
}
