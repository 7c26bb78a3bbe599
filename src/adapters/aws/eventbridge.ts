import { setTimeout as sleep } from 'node:timers/promises';
import {
  EventBridgeClient,
  PutEventsCommand,
  type PutEventsRequestEntry,
} from '@aws-sdk/client-eventbridge';
import { TransientError } from '../../base/errors.js';
import type { Bus } from '../../runner/ports/ports.js';
import { clientSettings } from './client.js';

const ENTRIES_MAX = 10;
/** A request takes under 1 MB. The rest is room for the escaping of each `Detail`. */
const BYTES_MAX = 900_000;
const ATTEMPTS = 5;
const PASSING = ['InternalFailure', 'InternalException', 'ThrottlingException'];

export function eventBridgeBus({ bus, region }: { bus: string; region?: string | undefined }): Bus {
  const client = new EventBridgeClient(clientSettings(region));

  /** Entries fail one by one inside a successful response. Only those are sent again. */
  async function put(entries: PutEventsRequestEntry[], attempt = 1): Promise<void> {
    const { Entries: results = [] } = await client.send(new PutEventsCommand({ Entries: entries }));
    const failures = results.filter(({ ErrorCode }) => ErrorCode);
    const lasting = failures.find(({ ErrorCode = '' }) => !PASSING.includes(ErrorCode));
    const failure = lasting ?? failures[0];
    if (!failure) return;
    const message = `the bus ${bus} refused an event: ${failure.ErrorCode ?? ''} ${failure.ErrorMessage ?? ''}`;
    if (lasting) throw new Error(message);
    if (attempt === ATTEMPTS) throw new TransientError(message);
    await sleep(Math.random() * 50 * 2 ** attempt);
    await put(
      entries.filter((_entry, index) => results[index]?.ErrorCode),
      attempt + 1,
    );
  }

  return {
    async publish(events) {
      const entries = events.map((event) => ({
        EventBusName: bus,
        Source: event.source,
        DetailType: event['detail-type'],
        Detail: JSON.stringify(event.detail),
      }));
      for (const request of requestsOf(entries)) await put(request);
    },
  };
}

function requestsOf(entries: readonly PutEventsRequestEntry[]): PutEventsRequestEntry[][] {
  const requests: { entries: PutEventsRequestEntry[]; bytes: number }[] = [];
  for (const entry of entries) {
    const bytes = Buffer.byteLength(JSON.stringify(entry));
    const last = requests.at(-1);
    if (last && last.entries.length < ENTRIES_MAX && last.bytes + bytes <= BYTES_MAX) {
      last.entries.push(entry);
      last.bytes += bytes;
    } else requests.push({ entries: [entry], bytes });
  }
  return requests.map((request) => request.entries);
}
