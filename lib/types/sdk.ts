/** The calls of the toolkit's CloudFormation client that are used. */
export interface CloudFormationClientLike {
  describeStacks(input: { StackName: string }): Promise<unknown>;
  /** Gives every resource, in one flat array. */
  listStackResources(input: { StackName: string }): Promise<unknown>;
  getTemplate(input: { StackName: string; TemplateStage: 'Original' | 'Processed' }): Promise<unknown>;
  listExports(input: { NextToken?: string }): Promise<unknown>;
  /** The toolkit's client lacks it. Without it, a diff warns where it cannot tell who imports an export. */
  listImports?(input: { ExportName: string; NextToken?: string }): Promise<unknown>;
  describeType(input: { Type: 'RESOURCE'; TypeName: string }): Promise<unknown>;
}

/** The calls of the toolkit's Cloud Control client that are used. */
export interface CloudControlClientLike {
  getResource(input: { TypeName: string; Identifier: string }): Promise<unknown>;
  listResources?(input: { TypeName: string; NextToken?: string }): Promise<unknown>;
}

/** The calls of the toolkit's EC2 client that `Fn::GetAZs` uses. */
export interface Ec2ClientLike {
  describeAvailabilityZones(input: object): Promise<unknown>;
  describeSubnets(input: { Filters: { Name: string; Values: string[] }[]; NextToken?: string }): Promise<unknown>;
}

/** The call of the toolkit's SSM client that a prediction and dynamic references use. */
export interface SsmClientLike {
  getParameter(input: { Name: string; WithDecryption: boolean }): Promise<unknown>;
}

/** The call of the toolkit's Secrets Manager client that dynamic references use. */
export interface SecretsManagerClientLike {
  getSecretValue(input: { SecretId: string; VersionStage?: string; VersionId?: string }): Promise<unknown>;
}

/** The part of `@aws-cdk/toolkit-lib`'s `SDK` object that is used. */
export interface ToolkitSdk {
  cloudFormation(): CloudFormationClientLike;
  cloudControl(): CloudControlClientLike;
  ec2?(): Ec2ClientLike;
  ssm?(): SsmClientLike;
  secretsManager?(): SecretsManagerClientLike;
  readonly currentRegion?: string | undefined;
  currentAccount?(): Promise<{ accountId: string; partition: string }>;
}

/** This package's `SharedLookups`, or the toolkit's own class of that name. `scope` is `account/region`. */
export interface SharedLookupsLike {
  resourceProperties(
    cloudControl: CloudControlClientLike,
    scope: string,
    type: string,
    identifier: string,
  ): Promise<Record<string, unknown>>;
  deployedStackOutputs(
    cloudFormation: Pick<CloudFormationClientLike, 'describeStacks'>,
    scope: string,
    stackName: string,
  ): Promise<Record<string, string | undefined>>;
}
