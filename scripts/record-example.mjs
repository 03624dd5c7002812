// Records what examples/start.mjs evaluates: the Service stack of examples/apps/platform.js, deployed to the emulator.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { evaluateTemplate } from 'cfn-evaluate';
import { API_TOKEN, Emulator } from './lib/emulator.cjs';
import { useLoopback } from './lib/loopback.cjs';
import { root } from './lib/run.mjs';

const emulator = new Emulator();
try {
  await emulator.start();
  const assembly = await emulator.deployApp('platform');
  const template = JSON.parse(readFileSync(join(assembly, 'Service.template.json'), 'utf8'));
  useLoopback(emulator.endpoint);
  const { snapshot } = await evaluateTemplate({ stackName: 'Service', template, nested: true, record: true });
  if (JSON.stringify(snapshot).includes(API_TOKEN)) throw new Error('The snapshot holds the NoEcho parameter');

  for (const [kind, data] of Object.entries({ template, snapshot })) {
    const file = join('examples', `service.${kind}.json`);
    writeFileSync(join(root, file), `${JSON.stringify(data, null, 2)}\n`);
    console.log(`Wrote ${file}`);
  }
} finally {
  await emulator.dispose();
}
