import { defineConfig } from 'vitest/config';
import { TEST_ENVIRONMENT } from './test/support/environment.js';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/cloud/**', 'test/live/**', 'test/slow/**'],
    maxWorkers: '100%',
    // Loading and warming up the source costs more than most files' tests, so a worker does it once.
    isolate: false,
    setupFiles: ['test/support/after-each-file.ts'],
    experimental: { fsModuleCache: true, fsModuleCachePath: '.cache/vitest' },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    env: TEST_ENVIRONMENT,
  },
});
