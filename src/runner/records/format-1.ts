import { type OldState, upgradeState } from '../../planning/format-1.js';
import type { ModelRecord, ModelProgress } from './records.js';

// Taking a lease stamps an item with the newest format and leaves its body, so these go by shape.

export function upgradeRecord(stored: unknown): ModelRecord {
  const record = stored as ModelRecord;
  const { state } = stored as { state?: OldState };
  return state && 'seen' in state.coverage ? { ...record, state: upgradeState(state) } : record;
}

/** An old plan is dropped. Its query is still waited for, and the fence and the receipts then say what is left. */
export function upgradeProgress(stored: unknown): ModelProgress {
  const progress = stored as ModelProgress;
  const { job, flight } = progress;
  const old = job ?? flight?.attempt?.job;
  if (!old || !('seen' in old.coverage)) return progress;
  return { ...progress, job: undefined, flight: flight && { queryId: flight.queryId } };
}
