const { useLoopback } = require('../../scripts/lib/loopback.cjs');
const { completeAccount, startStub } = require('./aws-stub');

/**
 * Runs a stub of AWS for one test file, and points `process.env` at it before each test.
 * `serve(account, template, behaviour)` sets what it answers, and gives the counts of its calls.
 */
function withStub() {
  let stub;
  beforeAll(async () => {
    stub = await startStub();
  });
  beforeEach(() => useLoopback(stub.url));
  afterAll(() => stub.stop());
  return {
    url: () => stub.url,
    serve: (account, template, behaviour) =>
      stub.serve(typeof account === 'function' ? account : completeAccount(account, template), behaviour),
  };
}

module.exports = { withStub };
