import { type SweeperRequest, handleSweeperRequest } from '../src/runner/sweep/sweeper-request.js';
import type { Ports } from '../src/runner/ports/ports.js';
import { lambdaHandler } from './middleware.js';

/** Step Functions' word that an execution closed only hastens what the next sweep would do. */
function choreIn(event: SweeperRequest | { readonly source?: string }): SweeperRequest {
  if ('chore' in event) return event;
  return { chore: event.source === 'aws.states' ? 'reap' : 'sweep' };
}

export const createHandler = (ports: Ports) =>
  lambdaHandler(ports, 'sweeper', (event: SweeperRequest | { readonly source?: string }) =>
    handleSweeperRequest(ports, choreIn(event)),
  );
