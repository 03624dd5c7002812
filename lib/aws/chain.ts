// Credentials from the JavaScript SDK's providers. They are loaded on first use, since that takes a while.
import type * as IniProvider from '@aws-sdk/credential-provider-ini';
import type * as NodeProvider from '@aws-sdk/credential-provider-node';
import type { Connections } from '../binding/native';
import type { AwsCredentials, CommonOptions } from '../types/options';
import { type SdkHttpRequest, sendSdkRequest } from './connections';
import { describeWithoutSecrets, noCredentials } from './credential-errors';
import { fileOptions, type Section } from './profiles';
import type { Variables } from './variables';

export interface ChainInputs {
  connections: Connections;
  options: Pick<CommonOptions, 'mfaCode' | 'profile' | 'requestTimeoutMs' | 'signal'> & { isCommand?: boolean };
  profile: string;
  /** Where STS is asked, if the profile has no region. */
  region: string;
  sections: Map<string, Section>;
  variables: Variables;
}

/** A profile with one of these settings says where its credentials come from. */
const SOURCE_SETTINGS = [
  'aws_access_key_id',
  'credential_process',
  'credential_source',
  'login_session',
  'source_profile',
  'sso_session',
  'sso_start_url',
  'web_identity_token_file',
];

type ProviderOptions = IniProvider.FromIniInit;
type Plugin = NonNullable<ProviderOptions['clientPlugins']>[number];

/**
 * Fills in the MFA code when `AssumeRole` is about to be sent. The SDK would ask while it still fetches the source's
 * credentials, and a failure of those would then be an unhandled rejection. With no code, the device is taken out too:
 * STS refuses one without the other, even for a role that needs neither.
 */
function mfaPlugin(codeFor: (device: string) => Promise<string | undefined>): Plugin {
  const completed = async (input: { SerialNumber?: string }): Promise<object> => {
    if (!input.SerialNumber) return input;
    const code = await codeFor(input.SerialNumber);
    return { ...input, SerialNumber: code === undefined ? undefined : input.SerialNumber, TokenCode: code };
  };
  return {
    applyToStack(stack) {
      stack.add((next) => async (call) => next({ ...call, input: await completed(call.input) }), {
        step: 'initialize',
      });
    },
  };
}

function provide(inputs: ChainInputs, providerOptions: ProviderOptions): Promise<AwsCredentials> {
  const settings = inputs.sections.get(inputs.profile) ?? {};
  // If such a profile fails, the whole chain would hide the cause, and go on to the machine's own identity.
  if (inputs.options.profile || SOURCE_SETTINGS.some((name) => name in settings)) {
    const { fromIni }: typeof IniProvider = require('@aws-sdk/credential-provider-ini');
    return fromIni(providerOptions)();
  }
  const { defaultProvider }: typeof NodeProvider = require('@aws-sdk/credential-provider-node');
  return defaultProvider(providerOptions)();
}

/** Gets the credentials of the profile, or else those of a web identity, the container or the instance. */
export async function chainCredentials(inputs: ChainInputs): Promise<AwsCredentials> {
  const { connections, options, profile, region, variables } = inputs;
  const sent: SdkHttpRequest[] = [];
  const handle = (request: SdkHttpRequest): Promise<object> => {
    sent.push(request);
    return sendSdkRequest(connections, request, options);
  };
  let lacksMfaCode = false;
  const mfaCodeFor = async (device: string): Promise<string | undefined> => {
    lacksMfaCode = !options.mfaCode;
    return options.mfaCode?.(device);
  };
  try {
    return await provide(inputs, {
      ...fileOptions(variables),
      profile,
      // The plugin replaces this empty code.
      mfaCodeProvider: async () => '',
      clientPlugins: [mfaPlugin(mfaCodeFor)],
      // The container's and the instance's providers do not take this handler, so they never use a proxy.
      clientConfig: { profile, requestHandler: { handle } },
      // A profile's web identity gets only this one. In `clientConfig`, a region would displace an SSO session's.
      parentClientConfig: { profile, region, requestHandler: { handle } },
    });
  } catch (error) {
    // The SDK's error is not kept as a cause, since it holds whole replies.
    const message = describeWithoutSecrets(error, { ...inputs, sent });
    const advice = options.isCommand
      ? 'and its code is asked for only on a terminal'
      : 'so pass `mfaCode` to give its code';
    throw noCredentials(lacksMfaCode ? `${message}; the profile has an mfa_serial, ${advice}` : message);
  }
}
