import type { Ports } from '../src/runner/ports/ports.js';
import { MODEL_ERRORS } from '../src/runner/runs/model-output.js';
import { probe } from '../src/runner/sweep/probe.js';
import { handleSweeperRequest, type SweeperRequest } from '../src/runner/sweep/sweeper-request.js';
import { lambdaHandler } from './middleware.js';

interface Event {
  readonly source?: string;
  readonly detail?: { readonly error?: string | null };
}

const isReported = ({ detail }: Event): boolean =>
  Object.values(MODEL_ERRORS).some((error) => error === detail?.error);

/** Step Functions' word that an execution closed only hastens what the next sweep would do. */
export const createHandler = (ports: Ports) =>
  lambdaHandler(ports, 'sweeper', async (event: SweeperRequest | { chore: 'probe' } | Event) => {
    if ('chore' in event && event.chore === 'probe') return probe(ports);
    if ('chore' in event) return handleSweeperRequest(ports, event);
    if (isReported(event)) return undefined;
    return handleSweeperRequest(ports, { chore: event.source === 'aws.states' ? 'reap' : 'sweep' });
  });
