import { union } from '../../time/intervals.js';
import type { ModelState } from '../../planning/model-state.js';
import { nextState } from '../model/scripts/commit.js';
import { dueTime, type Job } from '../records/build-plan.js';
import type { Work } from '../model/context.js';

/** What the model's children would read of it once the whole job had succeeded, but for its new rows. */
export function stateAfter(work: Work, state: ModelState, job: Job): ModelState {
  const { nowMs } = work.order;
  const closed = dueTime(job).map((range) => ({ ...range, endMs: Math.min(range.endMs, nowMs) }));
  const coverage = { ...job.coverage, done: union(job.coverage.done, closed) };
  return { ...nextState(work, state), coverage };
}
