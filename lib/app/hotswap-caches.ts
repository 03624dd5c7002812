// The files in which the CDK keeps the template that it last hotswapped into each stack.
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { StackRequest } from '../api/request';
import type { PreparedApp } from './evaluate-app';

const FOLDER = '.hotswap-cache';
/** `STACK.ACCOUNT_REGION.json`, or `STACK.json` from an older CDK. */
const FILE_NAME = /^([^.]+)(?:\.([^.]+))?\.json$/;

/** A cache only adds a warning, so an unreadable cache is skipped. */
export async function withHotswapCaches(app: PreparedApp, requests: StackRequest[]): Promise<StackRequest[]> {
  const caches = new Map<string, [environment: string, text: string][]>();
  for (const directory of new Set(app.selected.map((stack) => stack.directory))) {
    for (const file of await readdir(join(directory, FOLDER)).catch(() => [])) {
      const [, stackName, environment = ''] = FILE_NAME.exec(file) ?? [];
      for (const { id } of app.selected.filter(
        (stack) => stack.directory === directory && stack.stackName === stackName,
      )) {
        const text = await app.reader.text(join(directory, FOLDER, file)).catch(() => '');
        caches.set(id, [...(caches.get(id) ?? []), [environment, text]]);
      }
    }
  }
  return requests.map((request) => ({ ...request, hotswapCaches: request.app && caches.get(request.app.id) }));
}
