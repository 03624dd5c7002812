// A stack's synthesized template and, to any depth, those of the nested stacks that the app defines.
import { resolve } from 'node:path';
import { DEEPEST_NESTING, type LocalTemplate } from '../api/request';
import { LimitExceededError } from '../errors';
import { isRecord } from '../objects';
import { type AssemblyReader, parseJson } from './assembly';
import type { AssemblyStack } from './manifest';

interface Resource {
  Type?: string;
  Metadata?: Record<string, unknown>;
  Properties?: { TemplateURL?: unknown };
}

interface Sections {
  Resources?: Record<string, Resource | null>;
  Parameters?: object;
  Outputs?: object;
}

interface AssetManifest {
  files?: Record<string, { source: { path?: string }; destinations: Record<string, { objectKey: string }> }>;
}

/** A template, with the names that the caller's options may refer to. */
export interface SynthesizedTemplate extends LocalTemplate {
  parameterNames: Set<string>;
  logicalIds: Set<string>;
}

/** A template that the CDK did not write may be YAML, which is left to the engine. */
function parseSections(file: string, body: string): Sections | undefined {
  try {
    const sections = parseJson(file, body);
    return isRecord(sections) ? sections : undefined;
  } catch (error) {
    if (file.endsWith('.template.json')) throw error;
    return undefined;
  }
}

/** Reads the templates of one stack. */
export class TemplateReader {
  private assetPathsByKey?: Map<string, string>;
  /** Many nested stacks may have one template. */
  private readonly templatesByFile = new Map<string, SynthesizedTemplate>();

  constructor(
    private readonly reader: AssemblyReader,
    private readonly stack: AssemblyStack,
  ) {}

  async read(file = this.stack.templateFile, depth = 0): Promise<SynthesizedTemplate> {
    if (depth > DEEPEST_NESTING) throw new LimitExceededError(`Stacks are nested more than ${DEEPEST_NESTING} deep`);
    const known = this.templatesByFile.get(file);
    if (known) return known;

    const text = await this.reader.text(file);
    const sections = parseSections(file, text);
    const resources = sections?.Resources ?? {};
    const nested: [logicalId: string, template: LocalTemplate][] = [];
    for (const [logicalId, resource] of Object.entries(resources)) {
      if (resource?.Type !== 'AWS::CloudFormation::Stack') continue;
      const path = await this.templatePathOf(resource);
      if (path !== undefined) nested.push([logicalId, await this.read(resolve(this.stack.directory, path), depth + 1)]);
    }

    // The CDK writes no section for a stack that is still empty, and the engine would take that for no template.
    const isEmpty = sections !== undefined && !sections.Resources && !sections.Parameters && !sections.Outputs;
    const template = {
      body: isEmpty ? { ...sections, Resources: {} } : text,
      nested: Object.fromEntries(nested),
      namesConstructs:
        Object.values(resources).every((resource) => resource?.Metadata?.['aws:cdk:path'] !== undefined) &&
        nested.every(([, child]) => child.namesConstructs),
      parameterNames: new Set(Object.keys(sections?.Parameters ?? {})),
      logicalIds: new Set(Object.keys(resources)),
    };
    this.templatesByFile.set(file, template);
    return template;
  }

  private async templatePathOf(nestedStack: Resource): Promise<string | undefined> {
    // The path is in the metadata only if the app was synthesized with asset metadata.
    const path = nestedStack.Metadata?.['aws:asset:path'];
    if (typeof path === 'string') return path;

    this.assetPathsByKey ??= await this.readAssetPaths();
    const url = JSON.stringify(nestedStack.Properties?.TemplateURL ?? '');
    for (const [objectKey, assetPath] of this.assetPathsByKey) {
      if (url.includes(objectKey)) return assetPath;
    }
    return undefined;
  }

  /** The path of each file that the stack publishes, by the key that it gets in S3. */
  private async readAssetPaths(): Promise<Map<string, string>> {
    const pathsByKey = new Map<string, string>();
    for (const file of this.stack.assetManifestFiles) {
      const manifest = (await this.reader.json(file)) as AssetManifest;
      for (const { source, destinations } of Object.values(manifest.files ?? {})) {
        if (!source.path) continue;
        for (const { objectKey } of Object.values(destinations)) pathsByKey.set(objectKey, source.path);
      }
    }
    return pathsByKey;
  }
}
