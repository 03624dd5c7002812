const { spawnSync } = require('node:child_process');
const { cpSync, existsSync, mkdtempSync, readFileSync, readdirSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');

const root = join(__dirname, '..');
const node = (args, cwd = root) => spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });

test('each export can be imported by name, and is the same object as in CommonJS', () => {
  const names = Object.keys(require('..'));
  const script = `import { ${names} } from 'cfn-evaluate'; import { createRequire } from 'node:module';
    const common = createRequire(process.cwd() + '/')('cfn-evaluate');
    console.log(Object.entries({ ${names} }).filter(([name, value]) => value === common[name]).length);`;
  expect(names).toContain('evaluateTemplate');
  expect(node(['--input-type=module', '-e', script]).stdout.trim()).toBe(String(names.length));
});

test('with no binary, the error names the platform and says how to build', () => {
  const copy = mkdtempSync(join(tmpdir(), 'cfn-evaluate-'));
  try {
    for (const path of ['dist', 'native/binding.js']) cpSync(join(root, path), join(copy, path), { recursive: true });
    const { stdout } = node(['-e', "try { require('./dist') } catch (e) { console.log(e.message, !!e.cause) }"], copy);
    expect(stdout).toMatch(new RegExp(`${process.platform}-${process.arch}.*Install Rust.* true`));
  } finally {
    rmSync(copy, { recursive: true });
  }
});

test("the engine's report codes are those in the typings and in the docs", () => {
  const codesIn = (text, pattern) => [...new Set(Array.from(text.matchAll(pattern), ([, code]) => code))].sort();
  const read = (path) => readFileSync(join(root, path), 'utf8');
  const engine = codesIn(read('src/eval/reason.rs'), /"([A-Z]+(?:_[A-Z]+)*)"/g);
  expect(engine).toContain('NO_ECHO');
  expect(codesIn(/type ReportCode =[^;]+/.exec(read('index.d.ts'))[0], /"(\w+)"/g)).toEqual(engine);
  expect(codesIn(read('docs/api.md').split('## Report codes')[1].split('\n## ')[0], /^\| `(\w+)`/gm)).toEqual(engine);
});

test('each link in the README and the docs leads to a file', () => {
  const pages = ['README.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)];
  const links = pages.flatMap((page) =>
    Array.from(readFileSync(join(root, page), 'utf8').matchAll(/\]\((?!https?:|#)([^)#]+)/g), ([, to]) =>
      join(page, '..', to),
    ),
  );
  expect(links.length).toBeGreaterThan(5);
  expect(links.filter((link) => !existsSync(join(root, link)))).toEqual([]);
});
