// Which folder of `lib/` may import which. `docs/architecture.md` says what each is for.
const { readdirSync, readFileSync } = require('node:fs');
const { join, posix, sep } = require('node:path');

const LIB = join(__dirname, '../lib');

/** `shared` is the files at the top of `lib/`, besides `index.ts`. Any folder may import those, and `types`. */
const MAY_IMPORT = {
  types: [],
  shared: [],
  binding: ['addon'],
  aws: ['binding'],
  api: ['aws', 'binding'],
  app: ['api', 'aws'],
  toolkit: ['api', 'binding'],
  index: ['api', 'app', 'toolkit'],
  register: ['index'],
  cli: ['api', 'app', 'register'],
};

/** `path` starts at `lib/`, and has no extension. */
function layerOf(path) {
  if (path === 'index') return 'index';
  if (path.startsWith('../native/')) return 'addon';
  return path.includes('/') ? path.split('/')[0] : 'shared';
}

const files = readdirSync(LIB, { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => file.replaceAll(sep, '/').slice(0, -'.ts'.length));

function importsOf(file) {
  const source = readFileSync(join(LIB, `${file}.ts`), 'utf8');
  const paths = Array.from(source.matchAll(/(?:from |require\(|import\()'(\.[^']*)'/g), ([, path]) => path);
  return paths.filter((path) => !path.endsWith('.json')).map((path) => posix.join(posix.dirname(file), path));
}

test('each folder has a rule', () => {
  expect([...new Set(files.map(layerOf))].sort()).toEqual(Object.keys(MAY_IMPORT).sort());
});

test.each(Object.entries(MAY_IMPORT))('%s imports no other folder than %j', (layer, allowed) => {
  const imported = files.filter((file) => layerOf(file) === layer).flatMap(importsOf);
  const others = new Set(imported.map(layerOf).filter((other) => ![layer, 'shared', 'types'].includes(other)));
  expect([...others].sort()).toEqual(allowed);
});
