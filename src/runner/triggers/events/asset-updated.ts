import { ASSET_LENGTH_MAX, type AssetUpdate, canonicalAsset } from '../../../triggers/assets.js';
import { didYouMean, InputError } from '../../../base/errors.js';
import type { Interval } from '../../../time/intervals.js';
import { isRecord } from '../../../base/is-record.js';
import { isoInstant, parseInstant } from '../../../time/time-text.js';
import {
  boundedId,
  type BusEvent,
  envelopeId,
  fieldAt,
  SOURCE,
  textAt,
} from '../../../triggers/bus-event.js';
import { checkLoadId } from '../../../triggers/load-id.js';

export const ASSET_UPDATED = 'Asset Updated';
export const EVENT_BYTES_MAX = 256 * 1024;

/** Only the first counts. A word outside the list is refused: `success` must not be dropped unseen. */
const STATUSES = ['succeeded', 'failed', 'cancelled', 'skipped', 'started', 'running'];

export function assetUpdatedEvent(update: {
  readonly asset: string;
  readonly id: string;
  readonly status?: string | undefined;
  readonly range?: Interval | undefined;
  readonly source?: string | undefined;
}): BusEvent {
  const { asset, id, status = 'succeeded', range, source = SOURCE } = update;
  const bounds = range && { start: isoInstant(range.startMs), end: isoInstant(range.endMs) };
  return { source, 'detail-type': ASSET_UPDATED, detail: { asset, id, status, ...bounds } };
}

function wrong(field: string, value: unknown, hint: string): InputError {
  const problem =
    value === undefined ? 'is missing' : `cannot be ${JSON.stringify(value).slice(0, 200)}`;
  return new InputError(`the event's ${field} ${problem}`, { hint });
}

/** The update in one of our own events, unless its load did not succeed. */
export function readAssetUpdated(event: unknown): AssetUpdate[] {
  const bytes = Buffer.byteLength(JSON.stringify(event));
  if (bytes > EVENT_BYTES_MAX) {
    throw new InputError(`the event has ${bytes} bytes, and the limit is ${EVENT_BYTES_MAX}`, {
      hint: 'send only asset, id, status, start and end',
    });
  }
  const detail = fieldAt(event, 'detail');
  if (!isRecord(detail))
    throw wrong('detail', detail, 'send an object, such as {"asset": "orders", "id": "load-1"}');
  const { asset } = detail;
  if (typeof asset !== 'string' || asset.trim() === '' || asset.length > ASSET_LENGTH_MAX) {
    throw wrong('detail.asset', asset, `name the asset, in up to ${ASSET_LENGTH_MAX} characters`);
  }
  const id = textAt(detail, 'id');
  checkLoadId(id);
  // Past 2^53 two loads' numbers can be read as one.
  const isRounded = typeof detail.id === 'number' && Math.abs(detail.id) > Number.MAX_SAFE_INTEGER;
  if (isRounded || (id === undefined && (detail.id ?? undefined) !== undefined)) {
    throw wrong('detail.id', detail.id, 'send text that identifies the load, or leave it out');
  }
  const status = detail.status ?? 'succeeded';
  if (typeof status !== 'string' || !STATUSES.includes(status.toLowerCase())) {
    throw wrong(
      'detail.status',
      status,
      didYouMean(textAt(detail, 'status') ?? '', STATUSES, `send one of: ${STATUSES.join(', ')}`),
    );
  }
  const range = rangeIn(detail);
  if (status.toLowerCase() !== 'succeeded') return [];
  const atMs = parseInstant(textAt(event, 'time') ?? '');
  return [{ asset: canonicalAsset(asset), id: boundedId(id ?? envelopeId(event)), atMs, range }];
}

function rangeIn(detail: Readonly<Record<string, unknown>>): Interval | undefined {
  if ((detail.start ?? detail.end ?? undefined) === undefined) return undefined;
  const instant = (field: 'start' | 'end'): number => {
    const value = detail[field];
    const ms = typeof value === 'string' ? parseInstant(value) : undefined;
    if (ms !== undefined) return ms;
    throw wrong(
      `detail.${field}`,
      value,
      'send both start and end, as 2026-03-01 or 2026-03-01T06:00:00Z',
    );
  };
  const range = { startMs: instant('start'), endMs: instant('end') };
  if (range.startMs < range.endMs) return range;
  throw wrong(
    'detail.end',
    detail.end,
    `the range excludes its end, which must come after ${isoInstant(range.startMs)}`,
  );
}
