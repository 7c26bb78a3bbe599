import { isRecord } from '../../base/is-record.js';
import { checkStored, type StoredPlace } from '../../base/schema.js';
import { upgradeState } from '../../planning/format-1.js';
import { oldState } from '../../planning/state-schema.js';

// Taking a lease stamps an item with the newest format and leaves its body, so these go by shape.

const hasOldCoverage = (holder: unknown): boolean =>
  isRecord(holder) && isRecord(holder.coverage) && 'seen' in holder.coverage;

export function upgradeRecord(record: unknown, place: StoredPlace): unknown {
  if (!isRecord(record) || !hasOldCoverage(record.state)) return record;
  const { state } = record;
  checkStored(oldState, state, place);
  return { ...record, state: upgradeState(state) };
}

/** An old plan is dropped. Its query is still waited for, and the fence and the receipts then say what is left. */
export function upgradeProgress(progress: unknown): unknown {
  if (!isRecord(progress)) return progress;
  const flight = isRecord(progress.flight) ? progress.flight : undefined;
  const plan = progress.job ?? (isRecord(flight?.attempt) ? flight.attempt.job : undefined);
  if (!hasOldCoverage(plan)) return progress;
  return { ...progress, job: undefined, flight: flight && { queryId: flight.queryId } };
}
