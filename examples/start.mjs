// Evaluates a deployed stack, and shows a diff of it, from recorded snapshots, so it needs no AWS account. `npm start` runs it.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { diffTemplate, evaluateTemplate, formatDiff, parseIntrinsic } from 'cfn-evaluate';

const read = (name) => JSON.parse(readFileSync(new URL(name, import.meta.url), 'utf8'));
const template = read('service.template.json');
const snapshot = read('service.snapshot.json');

// Without `snapshot`, this call reads the stack from your account.
const result = await evaluateTemplate({ stackName: 'Service', template, nested: true, snapshot });

// The rest only prints the result.
const EXPRESSION_WIDTH = 44;
const VALUE_WIDTH = 54;
const hasColour = process.stdout.isTTY && process.stdout.hasColors();

/** @type {(code: number) => (text: string) => string} */
const style = (code) => (text) => (hasColour ? `\x1b[${code}m${text}\x1b[0m` : text);
const [bold, dim, green, yellow] = [1, 2, 32, 33].map(style);

/** @type {(text: string, width: number) => string} */
const clip = (text, width) => (text.length > width ? `${text.slice(0, width - 1)}…` : text);

/** @type {(text: string) => string} Without what the CDK adds to a logical id. */
const withoutHashes = (text) => text.replace(/NestedStack\w+?Resource|[0-9A-F]{8}/g, '');

/**
 * An expression on one line, in the short form of YAML.
 * @param {unknown} value
 * @returns {string}
 */
function shortForm(value) {
  if (Array.isArray(value)) return `[${value.map(shortForm).join(', ')}]`;
  const call = parseIntrinsic(value);
  if (!call) return /^[\w:.-]+$/.test(value) ? withoutHashes(String(value)) : JSON.stringify(value);
  const args = call.name === 'Fn::GetAtt' ? call.args.join('.') : call.args;
  return `!${call.name.replace('Fn::', '')} ${shortForm(args)}`;
}

/**
 * A stack and those nested in it.
 * @param {string} name
 * @param {import('cfn-evaluate').StackEvaluation} stack
 * @returns {[string, import('cfn-evaluate').StackEvaluation][]}
 */
function flatten(name, stack) {
  const nested = Object.entries(stack.nestedStacks);
  return [[name, stack], ...nested.flatMap(([id, it]) => flatten(`${name}/${withoutHashes(id)}`, it))];
}

const stacks = flatten('Service', result);
const resolved = stacks.reduce((sum, [, { stats }]) => sum + stats.resolved, 0);
const reports = stacks.flatMap(([stack, { unresolved }]) => unresolved.map((report) => ({ stack, ...report })));
console.log(bold(`Service and its ${stacks.length - 1} nested stacks: ${resolved} resolved, ${reports.length} not`));
console.log(dim('From a snapshot of examples/apps/platform.js on an emulator. Nothing is read from AWS.'));

const worker = Object.keys(template.Resources).find((id) => withoutHashes(id) === 'Worker');
const variablesIn = ({ Resources }) => Resources[worker].Properties.Environment.Variables;
console.log(`\n${bold('Resolved: the environment of the Worker function')}`);
for (const [name, expression] of Object.entries(variablesIn(template))) {
  if (!parseIntrinsic(expression)) continue;
  const value = variablesIn(result.template)[name];
  const written = clip(shortForm(expression), EXPRESSION_WIDTH).padEnd(EXPRESSION_WIDTH);
  const shown = value === undefined ? dim('(removed: AWS::NoValue)') : green(clip(value, VALUE_WIDTH));
  console.log(`  ${name.padEnd(12)} ${dim(written)} -> ${shown}`);
}

console.log(`\n${bold('Not resolved: left in place, with the reason')}`);
for (const { stack, path, code, reason } of reports) {
  console.log(`  ${yellow(code)} in ${stack}, at ${withoutHashes(path)}`);
  console.log(dim(reason.replace(/(.{1,110})(?: |$)/g, '    $1\n').trimEnd()));
}

// `diffTemplate()` gives this as data. The command prints it for a person.
const diffArguments = ['Service', '--diff', '--parameter', 'Origins=c.example', '--parameter', 'Suffix=-eu'];
console.log(`\n${bold('What a deployment would do')} ${dim(`(cfn-evaluate ${diffArguments.join(' ')})`)}`);
const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));
const files = ['--template', pathOf('service.template.json'), '--snapshot', pathOf('service.diff-snapshot.json')];
execFileSync(process.execPath, [pathOf('../bin/cfn-evaluate.js'), ...diffArguments, ...files], { stdio: 'inherit' });

// A pull request needs no account: the template is compared with its earlier version.
const edited = structuredClone(template);
const store = Object.keys(edited.Resources).find((id) => edited.Resources[id].Type === 'AWS::SQS::Queue');
edited.Resources[store].Properties = { ...edited.Resources[store].Properties, FifoQueue: true };
const review = await diffTemplate({ stackName: 'Service', template: edited, base: template });
console.log(
  `\n${bold('A review, with no account')} ${dim('(of a change that makes a queue FIFO, as with --diff --base)')}`,
);
process.stdout.write(formatDiff(review));
