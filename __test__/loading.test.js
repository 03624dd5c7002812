// What a process has loaded by its end. A call pays only for the code that it needs.
const { spawnSync } = require('node:child_process');
const { readFileSync } = require('node:fs');
const { join, sep } = require('node:path');
const { withScratch } = require('./support/scratch');

const ROOT = join(__dirname, '..');
const TEMPLATE = join(ROOT, 'examples', 'service.template.json');
const SNAPSHOT = join(ROOT, 'examples', 'service.snapshot.json');

/** The parts that not every process needs, and the paths of their files. */
const PARTS = {
  addon: /\.node$/,
  assemblies: /\/dist\/app\/(assembly|manifest|templates)\.js$/,
  command: /\/dist\/cli\//,
  credentials: /\/dist\/aws\/(caller|chain|connections|profiles)\.js$/,
  picomatch: /\/node_modules\/picomatch\//,
  sdk: /\/node_modules\/@(aws-sdk|smithy)\//,
  yaml: /\/node_modules\/yaml\//,
};

const { folder, write } = withScratch();
const topic = write('topic.json', { Resources: { Topic: { Type: 'AWS::SNS::Topic' } } });
write('manifest.json', {
  version: '44.0.0',
  artifacts: {
    App: {
      type: 'aws:cloudformation:stack',
      environment: 'aws://111122223333/us-east-1',
      properties: { templateFile: 'topic.json' },
    },
  },
});

const list = join(folder, 'loaded.json');
const probe = write(
  'probe.js',
  `process.on('exit', () => {
    require('node:fs').writeFileSync(${JSON.stringify(list)}, JSON.stringify(Object.keys(require.cache)));
  });`,
);

function filesLoadedBy(args) {
  const { status, stderr } = spawnSync(process.execPath, ['-r', probe, ...args], { cwd: ROOT, env: process.env });
  if (status !== 0) throw new Error(`The process failed:\n${stderr}`);
  return JSON.parse(readFileSync(list, 'utf8')).map((file) => file.replaceAll(sep, '/'));
}

const partsIn = (files) => Object.keys(PARTS).filter((part) => files.some((file) => PARTS[part].test(file)));
const partsLoadedBy = (args) => partsIn(filesLoadedBy(args));

const template = readFileSync(topic, 'utf8');
const withFunction = { Resources: { Fn: { Type: 'AWS::Lambda::Function' } } };

test('require alone loads the addon, and none of the calls', () => {
  const files = filesLoadedBy(['-e', "require('./')"]);
  expect(partsIn(files)).toEqual(['addon']);
  expect(files.filter((file) => /\/dist\/(api\/run|app\/(?!entry))/.test(file))).toEqual([]);
});

test.each([
  ['a template with no stack', 'evaluateTemplate', { template }, []],
  ['a YAML template', 'evaluateTemplate', { template: 'Resources: { Topic: { Type: AWS::SNS::Topic } }' }, []],
  ['an offline stack', 'evaluateTemplate', { template, stackName: 'app', offline: true }, []],
  ['an offline diff', 'diffTemplate', { template, stackName: 'app', offline: true }, []],
  ['an environment', 'evaluateEnvironment', { template: withFunction, target: 'Fn' }, []],
  ['an offline app', 'evaluateApp', { assembly: folder, offline: true }, ['assemblies']],
  ["an app's offline diff", 'diffApp', { assembly: folder, offline: true }, ['assemblies']],
  ['a pattern', 'evaluateApp', { assembly: folder, offline: true, stacks: ['A*'] }, ['assemblies', 'picomatch']],
])('%s loads only what it needs', (_, name, options, parts) => {
  expect(partsLoadedBy(['-e', `require('./').${name}(${JSON.stringify(options)})`])).toEqual(['addon', ...parts]);
});

test('a call that may read AWS loads the code for credentials', () => {
  // The template is refused after the caller is made, and before any call.
  const call = "require('./').evaluateTemplate({ stackName: 'app', template: '{' }).catch(() => {})";
  expect(partsLoadedBy(['-e', call])).toContain('credentials');
});

test.each([
  ['--help', ['--help'], ['addon', 'command']],
  ['a template', ['--template', topic], ['addon', 'command']],
  ['a snapshot', ['--template', TEMPLATE, '--snapshot', SNAPSHOT], ['addon', 'command']],
  ['YAML output', ['--template', topic, '--format', 'yaml'], ['addon', 'command', 'yaml']],
  ['an offline app', ['--app', folder, '--offline'], ['addon', 'assemblies', 'command']],
])('the command loads only what it needs for %s', (_, args, parts) => {
  expect(partsLoadedBy([join(ROOT, 'bin', 'cfn-evaluate.js'), ...args])).toEqual(parts);
});
