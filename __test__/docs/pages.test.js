// The manual's links lead somewhere, and its lists are whole.
const { existsSync, readdirSync } = require('node:fs');
const { join, posix } = require('node:path');
const { PAGES, proseOf, ROOT, read } = require('../support/pages');

const captured = (text, pattern) => Array.from(text.matchAll(pattern), ([, part]) => part);
const notNamedIn = (page, names) => names.filter((name) => !new RegExp(`\`${name}(?![\\w-])`).test(read(page)));

/** The anchors that GitHub gives to the headings. */
function anchorsOf(page) {
  const headings = captured(proseOf(page), /^#+ (.+)$/gm);
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

function leadsSomewhere(page, link) {
  const [file, anchor] = link.split('#');
  const target = file === '' ? page : posix.join(page, '..', file);
  return existsSync(join(ROOT, target)) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

/** The folders at any depth. Each path ends with a slash, and so must `parent`. */
function foldersIn(parent) {
  const folders = readdirSync(join(ROOT, parent), { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return folders.flatMap(({ name }) => [`${parent}${name}/`, ...foldersIn(`${parent}${name}/`)]);
}

test.each(PAGES)('each link of %s leads to a file and a heading', (page) => {
  const links = captured(proseOf(page), /\]\((?!https?:)([^)]+)\)/g);
  expect(links.filter((link) => !leadsSomewhere(page, link))).toEqual([]);
});

test("the README's table has every page", () => {
  const table = read('README.md').split('\n## Docs\n')[1];
  expect(captured(table, /\]\((docs\/[^)]+)\)/g).sort()).toEqual(PAGES.slice(1).sort());
});

test.each(['src', 'lib'])('the architecture has every folder of %s/', (parent) => {
  expect(notNamedIn('docs/architecture.md', foldersIn(`${parent}/`))).toEqual([]);
});

describe("the API's page", () => {
  const typings = read('index.d.ts');
  const optionTypes = captured(
    typings,
    /^export interface (?:Common|Evaluate\w+|Environment)(?:Options|Target) (.*?)^}/gms,
  );
  const codesOf = (type) => captured(new RegExp(`type ${type} =[^;]+`).exec(typings)[0], /"(\w+)"/g);

  test.each([
    ['export', Object.keys(require('../..')), 'diffApp'],
    ['option', captured(optionTypes.join(''), /^\t(\w+)\??:/gm), 'container'],
    ['error code', codesOf('ErrorCode'), 'AWS_ERROR'],
    ['problem code', codesOf('ProblemCode'), 'TYPE_CHANGED'],
  ])('has every %s', (_, names, sample) => {
    expect(names).toContain(sample);
    expect(notNamedIn('docs/api.md', names)).toEqual([]);
  });
});

test("the command's page has every flag", () => {
  const flags = captured(read('src/command/arguments/table.rs'), /^ {4}\w+: "([\w-]+)", [A-Z]/gm).map(
    (name) => `--${name}`,
  );
  expect(flags).toEqual(expect.arrayContaining(['--diff', '--fail-on', '--version']));
  expect(notNamedIn('docs/command.md', flags)).toEqual([]);
});
