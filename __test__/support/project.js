// A CDK project of one stack, and a stand-in for its CLI, which copies the project's template into an assembly.

const FAKE_CDK = `
const { copyFileSync, existsSync, mkdirSync, writeFileSync } = require('node:fs');
console.log('cdk', process.argv.slice(2).filter((word) => !word.startsWith('--output')).join(' '));
if (!existsSync('stack.json')) {
  console.error('The app has thrown');
  process.exit(3);
}
const output = process.argv.find((word) => word.startsWith('--output=')).slice('--output='.length);
mkdirSync(output, { recursive: true });
copyFileSync('stack.json', output + '/Shop.template.json');
const Shop = { type: 'aws:cloudformation:stack', environment: 'aws://111122223333/us-east-1', properties: { templateFile: 'Shop.template.json' } };
writeFileSync(output + '/manifest.json', JSON.stringify({ version: '36.0.0', artifacts: { Shop } }));
`;

const projectFiles = (template) => ({ 'cdk.json': '{}', 'stack.json': JSON.stringify(template) });

module.exports = { FAKE_CDK, projectFiles };
