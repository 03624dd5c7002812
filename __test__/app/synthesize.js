// Cloud assemblies that aws-cdk-lib writes, from the few constructs that the tests need.
const { mkdtempSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const cdk = require('aws-cdk-lib/core');
const { withScratch } = require('../support/scratch');

// CDK's linter would warn of every made-up type.
process.env.CDK_VALIDATION = 'false';
const { folder } = withScratch();

const ACCOUNT = '111122223333';
const HOME = { account: ACCOUNT, region: 'us-east-1' };

/** The assembly of the app that `define` fills. */
function synthesize(define, context) {
  const app = new cdk.App({ outdir: mkdtempSync(join(folder, 'app-')), stackTraces: false, context });
  define(app);
  return app.synth();
}

/** The folder of an assembly with these templates by stack name, and these other files. `more` adds to an artifact. */
function assemblyOf(templates, otherFiles, more = {}) {
  const directory = mkdtempSync(join(folder, 'app-'));
  const files = { ...otherFiles };
  const artifacts = {};
  for (const [name, template] of Object.entries(templates)) {
    const templateFile = `${name}.template.json`;
    const environment = `aws://${HOME.account}/${HOME.region}`;
    files[templateFile] = template;
    const properties = { templateFile, ...more[name]?.properties };
    artifacts[name] = { type: 'aws:cloudformation:stack', environment, ...more[name], properties };
  }
  files['manifest.json'] = { version: '36.0.0', artifacts };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(directory, name), JSON.stringify(content));
  return directory;
}

const resource = (scope, id, type, properties) => new cdk.CfnResource(scope, id, { type, properties });

function output(scope, id, value, exportName) {
  new cdk.CfnOutput(scope, `${id}Output`, { value, exportName }).overrideLogicalId(id);
}

/** The value of each output of an evaluated stack. */
const outputsOf = ({ template }) =>
  Object.fromEntries(Object.entries(template.Outputs).map(([name, { Value }]) => [name, Value]));

module.exports = { ACCOUNT, assemblyOf, cdk, HOME, output, outputsOf, resource, synthesize };
