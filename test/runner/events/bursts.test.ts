import { test } from 'vitest';
import { expectBurstCounted } from './bursts.js';

test('a burst of objects is counted in batches, through a cut-off write and resends', () =>
  expectBurstCounted(120, 30));
