// Synthesizes a CDK app, evaluates it against its deployment, and prints the variables of its functions.
// Usage: node examples/evaluate-app.mjs 'node examples/apps/platform.js'
import { Toolkit } from '@aws-cdk/toolkit-lib';
import { evaluateApp } from 'cfn-evaluate';

const command = process.argv[2];
if (!command) {
  console.error("Give the command that runs your CDK app, such as 'node app.js'.");
  process.exit(1);
}

const toolkit = new Toolkit();
const assembly = await toolkit.synth(await toolkit.fromCdkApp(command));
try {
  const { stacks } = await evaluateApp({ assembly });
  for (const [name, { template, unresolved }] of Object.entries(stacks)) {
    for (const [id, { Type, Properties }] of Object.entries(template.Resources)) {
      if (Type === 'AWS::Lambda::Function') console.log(`${name}/${id}`, Properties.Environment?.Variables ?? {});
    }
    for (const { constructPath, reason } of unresolved) console.log(`Unresolved in ${constructPath}: ${reason}`);
  }
} finally {
  await assembly.dispose();
}
