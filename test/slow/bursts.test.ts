import { test } from 'vitest';
import { expectBurstCounted } from '../runner/events/bursts.js';

// `npm run test:load` sends 10,000.
const OBJECTS = Number(process.env.OBJECTS ?? 1000);

test(`a burst of ${OBJECTS} objects loses none`, () => expectBurstCounted(OBJECTS, 200), 3_600_000);
