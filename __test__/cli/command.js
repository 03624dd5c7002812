// Runs the command as a child process. It inherits the loopback settings in `process.env`.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { join } = require('node:path');
const { text } = require('node:stream/consumers');

// Jest sets the first in its workers, and a CI service the second. Both take part in Node's detection of colour.
delete process.env.FORCE_COLOR;
delete process.env.CI;

const BIN = join(__dirname, '../../bin/cfn-evaluate.js');
/** For what needs a POSIX shell, signals, links or file modes. */
const posixTest = process.platform === 'win32' ? test.skip : test;

function start(args, { input = '', env, cwd, node = [] } = {}) {
  const child = spawn(process.execPath, [...node, BIN, ...args], { cwd, env: { ...process.env, ...env } });
  // The command may end without reading its input.
  child.stdin.on('error', () => {}).end(input);
  return child;
}

async function command(args, options) {
  const child = start(args, options);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { status, stdout, stderr };
}

/** The command on a template that it reads from standard input. */
const commandOn = (template, ...args) => command(['--template', '-', ...args], { input: JSON.stringify(template) });

/** A run that printed no data, and one line that holds `message`. */
function failure(message) {
  const escaped = message.replace(/[^\w ]/g, '\\$&');
  return { status: 1, stdout: '', stderr: expect.stringMatching(new RegExp(`^cfn-evaluate: .*${escaped}.*\n$`)) };
}

/** A report without the file and line after each finding, which depend on where the test runs. */
const withoutSources = (report) => report.replace(/ {2}\S+\.js(on)?:\d+$/gm, '');

const success = (stdout) => ({ status: 0, stdout, stderr: '' });

/** A deployed stack `app`, whose queue is known and whose custom resource's attribute is not. */
const orders = {
  template: {
    Parameters: { Stage: { Type: 'String' } },
    Resources: {
      Queue: { Type: 'AWS::SQS::Queue' },
      Seed: { Type: 'Custom::Seed' },
      Worker: {
        Type: 'AWS::Lambda::Function',
        Metadata: { 'aws:cdk:path': 'Orders/Worker/Resource' },
        Properties: {
          Description: { 'Fn::GetAtt': ['Seed', 'Note'] },
          Environment: { Variables: { QUEUE: { Ref: 'Queue' }, STAGE: { Ref: 'Stage' } } },
        },
      },
    },
    Outputs: { Stage: { Value: { Ref: 'Stage' } } },
  },
  parameters: { Stage: 'prod' },
  resources: {
    Queue: { type: 'AWS::SQS::Queue', physicalId: 'https://sqs.us-east-1.amazonaws.com/111122223333/orders' },
    Seed: { type: 'Custom::Seed', physicalId: 'seed' },
  },
};

module.exports = { BIN, command, commandOn, failure, orders, posixTest, start, success, withoutSources };
