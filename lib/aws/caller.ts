// Who calls AWS, and where: the profile, the region and the credentials that `cdk` would use.
import { devNull } from 'node:os';
import type { Connections } from '../binding/native';
import type { AwsCredentials, CommonOptions } from '../types/options';
import { chainCredentials } from './chain';
import { currentConnections } from './connections';
import { noCredentials } from './credential-errors';
import { defaultRegion, readSections, type Section, withProfileSettings } from './profiles';
import { copyVariables, type Variables } from './variables';

export type CallerOptions = Pick<
  CommonOptions,
  'credentials' | 'mfaCode' | 'profile' | 'region' | 'requestTimeoutMs' | 'signal'
> & { isCommand?: boolean };

/** The caller of one evaluation. It reads no file until the addon has a call to make. */
export class Caller {
  readonly connections: Connections = currentConnections();
  private readonly variables: Variables = copyVariables(/^(AWS|AMAZON)_/);
  private readonly profile: string;

  constructor(private readonly options: CallerOptions) {
    this.profile = options.profile ?? this.variables.AWS_PROFILE ?? this.variables.AWS_DEFAULT_PROFILE ?? 'default';
  }

  /** All that the addon needs to know of the environment and of the files, as variables. */
  async addonVariables(): Promise<Record<string, string | undefined>> {
    const sections = await readSections(this.variables);
    // A missing profile is reported first, since it may be why there is no region.
    this.checkProfileExists(sections);
    return {
      ...withProfileSettings(this.variables, sections, this.profile),
      AWS_REGION: defaultRegion(this.variables, sections, this.profile),
      // The addon's SDK would read the files by other rules.
      AWS_CONFIG_FILE: devNull,
      AWS_SHARED_CREDENTIALS_FILE: devNull,
    };
  }

  /** Fetches credentials afresh. What a provider of the user's gives is not checked here. */
  async credentials(regionOfCall: string): Promise<unknown> {
    const { credentials } = this.options;
    if (credentials) return typeof credentials === 'function' ? credentials() : credentials;
    const keys = this.keysInEnvironment();
    if (keys) return keys;

    const { connections, options, profile, variables } = this;
    const sections = await readSections(variables);
    const region = options.region ?? defaultRegion(variables, sections, profile) ?? regionOfCall;
    return chainCredentials({ connections, options, profile, region, sections, variables });
  }

  /** Keys in the environment win over a profile that a variable names, but not over the option `profile`. */
  private keysInEnvironment(): AwsCredentials | undefined {
    const read = (name: string): string | undefined =>
      this.variables[`AWS_${name}`] ?? this.variables[`AMAZON_${name}`];
    const accessKeyId = read('ACCESS_KEY_ID');
    const secretAccessKey = read('SECRET_ACCESS_KEY');
    if (this.options.profile || !accessKeyId || !secretAccessKey) return undefined;
    return { accessKeyId, secretAccessKey, sessionToken: read('SESSION_TOKEN') };
  }

  /** The SDK's chain would pass over a mistyped profile, to whatever other identity the machine has. */
  private checkProfileExists(sections: Map<string, Section>): void {
    const isNamed = this.options.profile !== undefined || this.profile !== 'default';
    const isUsed = !this.options.credentials && !this.keysInEnvironment();
    if (isNamed && isUsed && !sections.has(this.profile)) {
      throw noCredentials(`the profile '${this.profile}' is not in the AWS configuration files, or is empty`);
    }
  }
}
