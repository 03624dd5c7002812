// The stacks that an assembly's manifests list. Only long-stable fields are read, so a newer CDK's app is fine.
import { realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { StackSettings } from '../api/request';
import { describeRole, type Role } from '../aws/roles';
import { isRecord } from '../objects';
import type { AssemblyReader } from './assembly';

const STACK = 'aws:cloudformation:stack';
const STAGE = 'cdk:cloud-assembly';
const ASSET_MANIFEST = 'cdk:asset-manifest';

/** The entries that the CDK keeps for each construct, by its path. */
export type ConstructMetadata = Record<string, { type: string; data?: unknown }[]>;

interface Artifact {
  type?: string;
  environment?: string;
  displayName?: string;
  dependencies?: string[];
  metadata?: ConstructMetadata;
  additionalMetadataFile?: string;
  properties?: Role & {
    templateFile?: string;
    stackName?: string;
    parameters?: Record<string, string>;
    tags?: Record<string, string>;
    notificationArns?: string[];
    terminationProtection?: boolean;
    assumeRoleArn?: string;
    lookupRole?: Role & { arn: string };
    /** Of a stage. */
    directoryName?: string;
    /** Of an asset manifest. */
    file?: string;
  };
}

interface Manifest {
  artifacts?: Record<string, Artifact>;
  missing?: { key: string }[];
}

/** One top-level stack. Its files are whole paths. */
export interface AssemblyStack {
  /** The hierarchical id, such as `Prod/Service`. */
  id: string;
  stackName: string;
  /** Where the stack goes, as the engine takes it. */
  environment: object;
  parameters: Record<string, string>;
  settings: StackSettings;
  /** The hierarchical ids of the stacks that are deployed before this one. */
  dependencies: string[];
  /** The folder of its stage, where the paths of its assets start. */
  directory: string;
  templateFile: string;
  assetManifestFiles: string[];
  metadata: ConstructMetadata;
  metadataFile?: string;
}

export interface App {
  /** Stages included. */
  stacks: AssemblyStack[];
  /** The context keys that the app was synthesized without. */
  missingContext: string[];
}

function text(value: unknown, what: string): string {
  if (typeof value !== 'string' || value === '') throw new Error(`the manifest gives no ${what}`);
  return value;
}

async function readManifest(reader: AssemblyReader, directory: string): Promise<Manifest> {
  const file = join(directory, 'manifest.json');
  const manifest = await reader.json(file);
  const isManifest = isRecord(manifest) && typeof manifest.version === 'string' && isRecord(manifest.artifacts ?? {});
  // A web app and a browser's extension have a file of this name too, with a version.
  if (!isManifest || 'name' in manifest) throw new Error(`${file} is not the manifest of a cloud assembly`);
  return manifest;
}

/** The order that the CDK lists them in: each after those that it depends on, and otherwise by id. */
function inDeploymentOrder(artifacts: Record<string, Artifact>): [id: string, artifact: Artifact][] {
  const ordered = new Map<string, Artifact>();
  let waiting = Object.entries(artifacts).sort(([left], [right]) => (left < right ? -1 : 1));
  while (waiting.length > 0) {
    const ready = waiting.filter(([, artifact]) => (artifact.dependencies ?? []).every((id) => ordered.has(id)));
    if (ready.length === 0) throw new Error(`the dependencies of '${waiting[0]?.[0]}' are missing or circular`);
    for (const [id, artifact] of ready) ordered.set(id, artifact);
    waiting = waiting.filter(([id]) => !ordered.has(id));
  }
  return [...ordered];
}

function environmentOf(id: string, { environment = '', properties = {} }: Artifact): object {
  const match = /^aws:\/\/([\w@.-]+)\/([a-z0-9-]+)/.exec(environment);
  if (!match) throw new Error(`the environment of '${id}' is not aws://ACCOUNT/REGION`);
  const [, account, region] = match;
  return {
    account: account === 'unknown-account' ? undefined : account,
    region: region === 'unknown-region' ? undefined : region,
    lookupRole: describeRole(properties.lookupRole?.arn, properties.lookupRole),
    deployRole: describeRole(properties.assumeRoleArn, properties),
  };
}

function settingsOf(id: string, { properties = {} }: Artifact): StackSettings {
  const { tags = {}, notificationArns, terminationProtection } = properties;
  const isText = (value: unknown): boolean => typeof value === 'string';
  if (!isRecord(tags) || !Object.values(tags).every(isText)) throw new Error(`the tags of '${id}' are not text`);
  if (notificationArns !== undefined && !(Array.isArray(notificationArns) && notificationArns.every(isText))) {
    throw new Error(`the notificationArns of '${id}' are no list of ARNs`);
  }
  return { tags, notificationArns, terminationProtection: terminationProtection === true };
}

function stackOf(id: string, artifact: Artifact, manifest: Manifest, directory: string): AssemblyStack {
  const { properties = {}, dependencies = [], additionalMetadataFile } = artifact;
  const fileAt = (path: unknown, what: string): string => resolve(directory, text(path, `${what} for '${id}'`));
  const assetManifestFiles = dependencies
    .map((dependency) => manifest.artifacts?.[dependency])
    .filter((dependency) => dependency?.type === ASSET_MANIFEST)
    .map((assets) => fileAt(assets?.properties?.file, 'file of assets'));
  return {
    id: text(artifact.displayName ?? id, `displayName for '${id}'`),
    stackName: text(properties.stackName || id, `stackName for '${id}'`),
    environment: environmentOf(id, artifact),
    parameters: properties.parameters ?? {},
    settings: settingsOf(id, artifact),
    dependencies: dependencies
      .filter((dependency) => manifest.artifacts?.[dependency]?.type === STACK)
      .map((dependency) => manifest.artifacts?.[dependency]?.displayName ?? dependency),
    directory,
    templateFile: fileAt(properties.templateFile, 'templateFile'),
    assetManifestFiles,
    metadata: artifact.metadata ?? {},
    metadataFile: additionalMetadataFile && fileAt(additionalMetadataFile, 'file of metadata'),
  };
}

export async function readApp(reader: AssemblyReader): Promise<App> {
  const stacks: AssemblyStack[] = [];
  const missingContext = new Set<string>();
  // The loop also visits the stages that it adds. A set of real paths cannot go round in a circle.
  const directories = new Set([await realpath(reader.directory)]);
  for (const directory of directories) {
    const manifest = await readManifest(reader, directory);
    for (const { key } of manifest.missing ?? []) missingContext.add(key);
    for (const [id, artifact] of inDeploymentOrder(manifest.artifacts ?? {})) {
      if (artifact.type === STACK) {
        stacks.push(stackOf(id, artifact, manifest, directory));
      } else if (artifact.type === STAGE) {
        const name = text(artifact.properties?.directoryName, `directoryName for '${id}'`);
        directories.add(await realpath(join(directory, name)));
      }
    }
  }
  return { stacks, missingContext: [...missingContext] };
}
