const { mkdtempSync, realpathSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');

/** A folder for one test file, removed after it. `write(name, content)` gives the path; an object is saved as JSON. */
function withScratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'cfn-evaluate-')));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  const write = (name, content) => {
    const isRaw = typeof content === 'string' || ArrayBuffer.isView(content);
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content));
    return join(folder, name);
  };
  return { folder, write };
}

module.exports = { withScratch };
