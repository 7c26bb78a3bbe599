import type { SQSEvent } from 'aws-lambda';
import { isRecord } from '../src/base/is-record.js';
import { receiveUpdates } from '../src/runner/triggers/evaluate.js';
import { findFailedLoads, updatesIn } from '../src/runner/triggers/events/index.js';
import type { Ports } from '../src/runner/ports/ports.js';
import { lambdaHandler } from './middleware.js';
import { alertFailedLoads } from '../src/runner/alerts/failed-loads.js';

/** S3's events come in batches, through a queue. */
const eventsIn = (event: unknown): unknown[] =>
  isRecord(event) && Array.isArray(event.Records) && !('detail-type' in event)
    ? (event as unknown as SQSEvent).Records.map(({ body }): unknown => JSON.parse(body))
    : [event];

/** A malformed event is thrown too, which is how it reaches the dead letters and their alarm. */
export const createHandler = (ports: Ports) =>
  lambdaHandler(ports, 'evaluator', async (event: unknown) => {
    const events = eventsIn(event);
    await receiveUpdates(
      ports,
      events.flatMap((each) => updatesIn(ports.manifest, each)),
    );
    await alertFailedLoads(
      ports,
      events.flatMap((each) => findFailedLoads(ports.manifest, each)),
    );
  });
