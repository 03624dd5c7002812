const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { ROOT, runNode } = require('./support/child');

test.each([
  ["the class has the published class's public members, and takes its props and its SDK", 'drop-in.ts', []],
  ['each option takes undefined', 'optional-options.ts', ['--exactOptionalPropertyTypes']],
])('%s', async (_, file, ownFlags) => {
  const flags = '--noEmit --strict --skipLibCheck --target es2022 --module node16 --types node'.split(' ');
  const compiling = runNode([
    require.resolve('typescript/bin/tsc'),
    ...flags,
    ...ownFlags,
    join(__dirname, 'support', file),
  ]);
  expect(
    await compiling.then(
      ({ stdout }) => stdout,
      (error) => error.stdout || error.message,
    ),
  ).toBe('');
});

test.each(['index.d.ts', 'register.d.ts'])('%s imports nothing, so it needs no toolkit-lib', (file) => {
  const { importedFiles, typeReferenceDirectives } = require('typescript').preProcessFile(
    readFileSync(join(ROOT, file), 'utf8'),
  );
  expect([...importedFiles, ...typeReferenceDirectives]).toEqual([]);
});
