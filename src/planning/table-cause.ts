import { isRoot, type BuildRequest, ownRepair } from './build-request.js';
import { changesAfter, versionSeen } from '../time/change-log.js';
import { ALL_TIME, type Interval, union } from '../time/intervals.js';
import type { Model } from '../manifest/manifest.js';
import { type Coverage, coversAllTime, type ModelState } from './model-state.js';

/** How the inputs of a table stand since its last build. */
export interface TableInputs {
  readonly before: Coverage;
  readonly parents: readonly (readonly [Model, ModelState])[];
  readonly hasChangedSources: boolean;
  /** Event time that its sources' events have named. */
  readonly named: readonly Interval[];
}

/**
 * The event time in which a table's new rows count as requested, so that its readers follow them in
 * full. One rebuild can hold a correction and routine pruning at once. Where they cannot be told
 * apart, all of it is routine.
 */
export function findRequestedTime(
  model: Model,
  request: BuildRequest,
  inputs: TableInputs,
): Interval[] {
  const { before, parents, hasChangedSources, named } = inputs;
  const readUpTo = ({ name }: Model, { birth }: ModelState) =>
    versionSeen(before.positions[`model:${name}`]?.commit, birth);
  const restated = parents.flatMap(([parent, state]) =>
    before.positions[`model:${parent.name}`]
      ? changesAfter(state.restatements, readUpTo(parent, state))
      : [],
  );
  const isRedoneWhole =
    request.kind === 'backfill' ? model.eventTime === undefined : ownRepair(request) !== undefined;
  // Only a mirror drops rows unasked.
  const hasRoutineLoss = parents.some(
    ([parent, state]) =>
      parent.traits.history.value === 'mirror' && state.routineVersion > readUpTo(parent, state),
  );
  const isPure = restated.length > 0 && !hasChangedSources && !hasRoutineLoss && !model.volatile;
  if (isPure || (isRoot(request) && isRedoneWhole)) return [ALL_TIME];
  if (model.eventTime === undefined) return [];
  const asked = request.kind === 'backfill' ? request.ranges : [];
  return union(asked, named, coversAllTime(restated) ? [] : restated);
}
