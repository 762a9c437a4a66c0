import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    globalSetup: ['test/support/scratch.js'],
    setupFiles: ['test/support/isolate.js'],
    // Loading aws-cdk-lib, the SDK and moto costs more than most files' tests, so a worker's files share them.
    isolate: false,
    // These tests often wait for other processes.
    maxWorkers: '200%',
    testTimeout: 120_000,
    hookTimeout: 300_000,
  },
});
