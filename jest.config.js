// This file runs in Jest's own process, whose environment is the real one that workers and Rust inherit.
require('./scripts/lib/loopback.cjs').useLoopback();

module.exports = {
  roots: ['<rootDir>/__test__'],
  testMatch: ['**/*.test.js'],
  transform: {},
  testTimeout: 60_000,
  maxWorkers: 2,
};
