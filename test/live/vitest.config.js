import { defineConfig } from 'vitest/config';
import cloud from '../cloud/vitest.config.js';

export default defineConfig({
  test: { ...cloud.test, include: ['test/live/*.test.ts'], testTimeout: 900_000, bail: 1 },
});
