// A role of a cloud assembly, as the addon takes it.
import { userInfo } from 'node:os';

/** `assumeRoleAdditionalOptions`: members of STS's `AssumeRole` request, whose types the CDK does not check. */
interface AdditionalOptions {
  [name: string]: unknown;
  Tags?: Record<string, unknown>[];
  PolicyArns?: Record<string, unknown>[];
  ProvidedContexts?: Record<string, unknown>[];
}

export interface Role {
  assumeRoleExternalId?: string;
  assumeRoleAdditionalOptions?: AdditionalOptions;
}

/** The name that the CDK gives its sessions. A trust policy may insist on it. */
function sessionName(): string {
  if (process.env.CDK_ROLE_SESSION_NAME) return process.env.CDK_ROLE_SESSION_NAME;
  try {
    return `aws-cdk-${userInfo().username.replace(/[^\w+=,.@-]/g, '@')}`;
  } catch {
    // A container may run as a user who has no name.
    return 'aws-cdk-noname';
  }
}

const optionalText = (value: unknown): string | undefined => (value == null ? undefined : String(value));

/** The members `names` of each item, as text. */
function textItems(items: Record<string, unknown>[] | undefined, ...names: string[]): object[] {
  return (items ?? []).map((item) => Object.fromEntries(names.map((name) => [name, String(item[name] ?? '')])));
}

export function describeRole(arn: string | undefined, role: Role | undefined): object | undefined {
  if (!arn) return undefined;
  const { assumeRoleExternalId: externalId, assumeRoleAdditionalOptions: additional = {} } = role ?? {};
  const options = {
    RoleSessionName: optionalText(additional.RoleSessionName) ?? sessionName(),
    ExternalId: optionalText(additional.ExternalId ?? externalId),
    DurationSeconds: Number.parseInt(String(additional.DurationSeconds), 10) || undefined,
    Policy: optionalText(additional.Policy),
    PolicyArns: textItems(additional.PolicyArns, 'arn'),
    Tags: textItems(additional.Tags, 'Key', 'Value'),
    SourceIdentity: optionalText(additional.SourceIdentity),
    SerialNumber: optionalText(additional.SerialNumber),
    TokenCode: optionalText(additional.TokenCode),
    ProvidedContexts: textItems(additional.ProvidedContexts, 'ProviderArn', 'ContextAssertion'),
  };
  return { arn, options };
}
