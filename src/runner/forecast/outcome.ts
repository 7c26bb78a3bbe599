import { union } from '../../time/intervals.js';
import type { ModelState } from '../../planning/model-state.js';
import { nextState } from '../model/scripts/commit.js';
import { dueTime, type BuildPlan } from '../records/build-plan.js';
import type { BuildContext } from '../model/context.js';

/** What the model's children would read of it once the whole plan had succeeded, but for its new rows. */
export function stateAfter(context: BuildContext, state: ModelState, plan: BuildPlan): ModelState {
  const { nowMs } = context.request;
  const closed = dueTime(plan).map((range) => ({ ...range, endMs: Math.min(range.endMs, nowMs) }));
  const coverage = { ...plan.coverage, done: union(plan.coverage.done, closed) };
  return { ...nextState(context, state), coverage };
}
