import { isRoot, namedRanges, type BuildRequest, ownRepair } from './build-request.js';
import type { Owed } from '../changes/change.js';
import { mapRanges, mergeOwed, owedRanges, withoutRanges } from '../changes/owed.js';
import type { Incremental, Batching } from '../manifest/build.js';
import { ceilTo, widenTo } from '../time/calendar.js';
import { ALL_TIME, coarsen, intersect, type Interval, subtract, union } from '../time/intervals.js';
import type { Model } from '../manifest/manifest.js';
import { decide, policyFor } from './decide.js';
import type { Coverage, ModelState } from './model-state.js';
import {
  anchorBatching,
  fromFirstOn,
  lackingRanges,
  lookbackRanges,
  missingRanges,
  permittedRange,
  wantedRange,
} from './batch-ranges.js';

/** The most separate ranges that one run plans for a model. Past it, the narrowest gaps are redone too. */
export const PLANNED_RANGES_MAX = 2000;

export type BatchedModel = Model & { readonly build: Incremental & { readonly slicing: Batching } };

export const isBatchedModel = (model: Model): model is BatchedModel =>
  model.build.kind === 'incremental' && model.build.slicing !== undefined;

export type Reason =
  | 'requested'
  | 'missing'
  | 'late rows'
  | 'a parent changed'
  | 'compared'
  | 'stale'
  | 'lookback'
  | 'follows a redone batch';

export interface RangePlan {
  /** Each range once, under its first reason. */
  readonly parts: readonly { readonly reason: Reason; readonly ranges: readonly Interval[] }[];
  /** The model's own batches to run now. */
  readonly todo: readonly Interval[];
  /** Other batches, to compare with its query now. */
  readonly topUps: readonly Owed[];
  /** Due, but waiting for a parent. */
  readonly waiting: readonly Interval[];
  /** All that is owed of either kind, this run or later. */
  readonly stale: readonly Interval[];
  readonly owed: readonly Owed[];
  /** Where its own batches correct the past on request. */
  readonly requested: readonly Interval[];
}

/** A merge whose own clauses or query read the stored rows could count a replayed interval twice. */
const replaysBatches = ({ strategy, slicing: batching }: Incremental): boolean =>
  strategy.name === 'window' ||
  (strategy.name !== 'append' &&
    !('whenMatched' in strategy && strategy.whenMatched) &&
    !(batching?.style === 'cron' && batching.readsItself));

/** What else bears on the batches that are due. */
export interface BatchFacts {
  /** Time that a parent should hold and does not. */
  readonly lacking: readonly Interval[];
  /** What this run has written so far. */
  readonly written: readonly Interval[];
}

/** In the MODEL style, a batch waits for the time that its parents should hold and do not. */
export const findLacking = (
  batching: Batching,
  parents: readonly (readonly [Model, ModelState])[],
  nowMs: number,
): Interval[] =>
  union(
    ...parents.map(([parent, { version, coverage }]) =>
      batching.style === 'cron' && isBatchedModel(parent) && version > 0
        ? lackingRanges(batching, parent.build.slicing, coverage.done, nowMs)
        : [],
    ),
  );

/** Work is what is wanted, less what is done, plus what has changed. */
export function planBatches(
  model: BatchedModel,
  coverage: Coverage,
  request: BuildRequest,
  { lacking, written }: BatchFacts,
): RangePlan {
  const { done, stale } = coverage;
  const { nowMs } = request;
  const ranges = namedRanges(request);
  const batching = anchorBatching(model.build.slicing, done);
  const isSequential = model.traits.order === 'sequential';
  const doneUnits = widenTo(batching.unit, done);
  const redoable = (found: readonly Interval[]) =>
    widenTo(batching.unit, intersect(found, doneUnits));
  const missing = missingRanges(batching, done, nowMs);
  const allowed = isRoot(request) ? permittedRange(batching, nowMs) : wantedRange(batching, nowMs);
  const requested = widenTo(batching.unit, intersect(ranges ?? [], [allowed]));
  const catchesUp = !ranges || !isRoot(request);

  const again: [Reason, readonly Interval[]] = [
    'stale',
    replaysBatches(model.build) ? redoable(stale) : [],
  ];
  const own: [Reason, readonly Interval[]][] = ranges
    ? [['requested', subtract(requested, written)], ...(catchesUp ? [again] : [])]
    : [
        ['missing', subtract(missing, written)],
        again,
        ['lookback', subtract(lookbackRanges(batching, missing, nowMs), written)],
      ];
  if (isSequential) {
    const later = redoable(fromFirstOn(own.flatMap(([, list]) => list)));
    own.push(['follows a redone batch', subtract(later, written)]);
  }
  const isByBatch = model.traits.unit === 'batch';
  const owed = isByBatch ? owedBatches(model, coverage, redoable) : coverage.owed;
  const dueNow = owed.filter(
    ({ cause }) => catchesUp || (ownRepair(request) && cause === 'requested'),
  );
  const ownDue = union(...own.map(([, list]) => list));
  const due = union(ownDue, isByBatch ? owedRanges(dueNow) : []);
  const waits = intersect(due, lacking);
  const waiting = isSequential ? intersect(due, fromFirstOn(waits)) : waits;
  const todo = subtract(coarsen(subtract(ownDue, waiting), PLANNED_RANGES_MAX), waiting);
  const topUps = isByBatch ? withoutRanges(dueNow, union(todo, waiting)) : [];

  let taken = waiting;
  const reasons = [...own, ...topUps.map((each) => [reasonFor(model, each), each.ranges] as const)];
  const parts = reasons.flatMap(([reason, list]) => {
    const first = subtract(list, taken);
    taken = union(taken, first);
    return first.length > 0 ? [{ reason, ranges: first }] : [];
  });
  return {
    parts,
    todo,
    topUps,
    waiting,
    owed,
    stale: union(redoable(stale), redoable(todo)),
    requested: subtract(redoable(requested), missing),
  };
}

/** What is owed, as whole batches that are done, with what their place in time adds to each effect. */
function owedBatches(
  model: BatchedModel,
  { owed, positions }: Coverage,
  redoable: (ranges: readonly Interval[]) => Interval[],
): Owed[] {
  const found = mapRanges(owed, redoable);
  const written = owedRanges(found.filter(({ mode }) => mode !== 'look'));
  const change = {
    kind: 'update',
    driving: true,
    cause: 'routine',
    isBeforeHorizon: false,
  } as const;
  const follower =
    model.traits.order === 'sequential' ? decide(policyFor(model), change) : undefined;
  const all = mergeOwed(
    found,
    follower ? [{ ...follower, ranges: redoable(fromFirstOn(written)) }] : [],
  );
  const forgotten = model.traits.inputs.flatMap(({ name }, input): Owed[] => {
    const horizonMs = positions[name]?.horizonMs;
    if (horizonMs === undefined) return [];
    const before = { ...ALL_TIME, endMs: ceilTo(model.build.slicing.unit, horizonMs) };
    const ranges = intersect(owedRanges(all), [before]);
    return [{ mode: 'look', hold: 'source-forgot', cause: 'routine', input, ranges }];
  });
  return mergeOwed(all, forgotten);
}

function reasonFor({ traits }: Model, { mode, cause, input }: Owed): Reason {
  if (traits.inputs[input ?? -1]?.name.startsWith('model:')) return 'a parent changed';
  if (cause === 'requested') return 'requested';
  if (input === undefined && traits.order === 'sequential') return 'follows a redone batch';
  return mode === 'look' || input === undefined ? 'compared' : 'late rows';
}
