import type { ToolkitSdk } from '../types/sdk';

/** The top-level properties that a type's schema lists as create-only; none if the schema cannot be had. */
export async function createOnlyProperties(sdk: ToolkitSdk, TypeName: string): Promise<string[]> {
  try {
    const { Schema } = (await sdk.cloudFormation().describeType({ Type: 'RESOURCE', TypeName })) as { Schema: string };
    const pointers: unknown[] = JSON.parse(Schema).createOnlyProperties;
    return pointers
      .flatMap((pointer) => /^\/properties\/([^/]+)/.exec(String(pointer))?.[1] ?? [])
      .map((name) => name.replaceAll('~1', '/').replaceAll('~0', '~'));
  } catch {
    return [];
  }
}
