// Each scenario runs in a process of its own, which must end by itself and write nothing to standard error.
const { execFile } = require('node:child_process');
const { join } = require('node:path');
const { promisify } = require('node:util');
const { loopbackEnvironment } = require('../../scripts/lib/loopback.cjs');
const { widgets } = require('./accounts');
const { withAws } = require('./helpers');

const { serve, url } = withAws();
const LONG = 300_000;

async function run(scenario, timeout = 50_000) {
  // Newer versions of V8 let the young generation grow by tens of MiB, which would pass for a leak.
  const args = ['--expose-gc', '--max-semi-space-size=4', join(__dirname, 'fixtures', 'scenarios.js'), scenario];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, {
    env: loopbackEnvironment(url()),
    timeout,
  });
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

/** Each key has an account of its own. The reads of the key `STUCK` are never answered. */
const serveByKey = () =>
  serve(({ key }) => widgets(1, { label: key }), {
    send(response, { body }, { key, action }) {
      if (key !== 'STUCK' || action !== 'GetResource') response.end(body);
    },
  });

test.each([
  ['a result', 'finishes', 'test-0'],
  ['an error', 'fails', 'STACK_NOT_FOUND'],
  ['an abort, with a call open', 'aborts', 'AbortError'],
  ['process.exit(), with a call open', 'exits', 'exiting'],
])('the process ends after %s', async (_, scenario, wanted) => {
  serveByKey();
  expect(await run(scenario)).toBe(wanted);
});

test('workers use their own process.env, and go on when one is terminated mid-call', async () => {
  serveByKey();
  expect(await run('workers')).toEqual(['A-0', 'B-0', 'C-0', 'test-0']);
});

test('the addon loads again after its only worker was terminated mid-call', async () => {
  serveByKey();
  expect(await run('onlyWorkers')).toBe('A-0');
});

test(
  'memory is flat over 4,000 evaluations',
  async () => {
    const { calls } = serve(widgets(0));
    const { rss, heapUsed } = await run('memory', LONG);
    expect(calls.DescribeStacks).toBe(8000);
    // Over the last 4,000. Each is given 16 KiB of text, so to keep that would take 64 MiB.
    expect(rss).toBeLessThan(24 << 20);
    expect(heapUsed).toBeLessThan(2 << 20);
  },
  LONG,
);
