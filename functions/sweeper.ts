import { type Chore, doChore } from '../src/runner/sweep/sweeper-request.js';
import type { Ports } from '../src/runner/ports/ports.js';
import { lambdaHandler } from './middleware.js';

/** Step Functions' word that an execution closed only hastens what the next sweep would do. */
function choreIn(event: Chore | { readonly source?: string }): Chore {
  if ('chore' in event) return event;
  return { chore: event.source === 'aws.states' ? 'reap' : 'sweep' };
}

export const createHandler = (ports: Ports) =>
  lambdaHandler(ports, 'sweeper', (event: Chore | { readonly source?: string }) =>
    doChore(ports, choreIn(event)),
  );
