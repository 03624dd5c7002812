const { Emulator } = require('../../../scripts/lib/emulator.cjs');

/** The first run installs MiniStack, and a loaded machine synthesizes slowly. */
const SET_UP_TIMEOUT_MS = 600_000;

/** Runs an emulator for the enclosing file or `describe`, and calls `setUp` once it answers. */
function withEmulator(setUp) {
  const emulator = new Emulator();
  beforeAll(async () => {
    await emulator.start();
    await setUp(emulator);
  }, SET_UP_TIMEOUT_MS);
  afterAll(() => emulator.dispose());
  return emulator;
}

module.exports = { SET_UP_TIMEOUT_MS, withEmulator };
