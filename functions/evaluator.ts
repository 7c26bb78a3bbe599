import { receiveUpdates } from '../src/runner/triggers/evaluate.js';
import { updatesIn } from '../src/runner/triggers/events/index.js';
import type { Ports } from '../src/runner/ports/ports.js';
import { lambdaHandler } from './middleware.js';

/** A malformed event is thrown too, which is how it reaches the dead letters and their alarm. */
export const createHandler = (ports: Ports) =>
  lambdaHandler(ports, 'evaluator', async (event: unknown) =>
    receiveUpdates(ports, updatesIn(ports.manifest, event)),
  );
