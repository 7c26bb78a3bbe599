import { owedRanges } from '../../../changes/owed.js';
import { addUnits, countUnits, type Unit, widenTo } from '../../../time/calendar.js';
import { intersect, type Interval, subtract, union } from '../../../time/intervals.js';
import type { Model } from '../../../manifest/manifest.js';
import {
  findLacking,
  planBatches,
  type RangePlan,
  type BatchedModel,
} from '../../../planning/batches.js';
import { storedParents } from '../../../planning/doubts.js';
import { findPendingTime } from '../../../planning/pending.js';
import { missingRanges } from '../../../planning/batch-ranges.js';
import { dueTime, type ModelRecord } from '../../../runner/index.js';
import type { Facts } from '../../homes/stored-facts.js';

/** Worst first: where several apply, or share a cell of a bar, the first is shown. */
export const HEALTHS = ['failed', 'running', 'missing', 'stale', 'done'] as const;
export type Health = (typeof HEALTHS)[number];

export type Segment = Interval & { readonly health: Health };

/** The planner's answer for a model that runs by batches. With `ranges` empty, only what is owed. */
export function plannedSlices(
  facts: Facts,
  model: BatchedModel,
  ranges?: readonly Interval[],
): RangePlan {
  const { manifest, nowMs, stateOf } = facts;
  const parents = storedParents(manifest, model).map(
    (parent) => [parent, stateOf(parent)] as const,
  );
  return planBatches(
    model,
    { ...stateOf(model).coverage, owed: findPendingTime(facts, model) },
    {
      workId: '',
      nowMs,
      kind: 'run',
      allowRemoval: false,
      ranges,
    },
    { lacking: findLacking(model.build.slicing, parents, nowMs), written: [] },
  );
}

/** Those of its last run, then the batches that failed before and have not been written since. */
export const listFailures = ({ last }: ModelRecord = {}) =>
  last
    ? [...last.failures.map((each) => ({ ...each, runId: last.runId })), ...(last.earlier ?? [])]
    : [];

/** All of a sliced model's time, oldest first. A batch that has run and not yet closed counts as done. */
export function segmentsOf(facts: Facts, model: BatchedModel): Segment[] {
  const { slicing: batching } = model.build;
  const { stale, owed } = plannedSlices(facts, model, []);
  const { value, progress } = facts.models.get(model.name) ?? {};
  const { done } = facts.stateOf(model).coverage;
  const whole = (ranges: readonly Interval[]) => widenTo(batching.unit, ranges);
  const open = intersect(whole(done), whole([{ startMs: facts.nowMs, endMs: facts.nowMs + 1 }]));
  const running = progress?.job && isWriting(facts, model) ? dueTime(progress.job) : [];
  const earlier = listFailures(value).flatMap(({ range }) => range ?? []);
  const ranges: Record<Health, readonly Interval[]> = {
    failed: whole([
      ...subtract(earlier, union(running, progress?.written ?? [])),
      ...(progress?.failures ?? []).flatMap(({ range }) => range ?? []),
    ]),
    running,
    missing: subtract(missingRanges(batching, done, facts.nowMs), open),
    stale: union(stale, intersect(whole(owedRanges(owed)), whole(done))),
    done: whole(done),
  };
  let taken: Interval[] = [];
  return HEALTHS.flatMap((health) => {
    const own = subtract(ranges[health], taken);
    taken = union(taken, own);
    return own.map((range) => ({ ...range, health }));
  }).sort((a, b) => a.startMs - b.startMs);
}

export const isWriting = ({ models, nowMs }: Facts, { name }: Model): boolean =>
  (models.get(name)?.holder?.expiresAtMs ?? -Infinity) > nowMs;

export const worstOf = (healths: readonly Health[]): Health | undefined =>
  HEALTHS.find((health) => healths.includes(health));

/** At most `countMax` cells of whole units, each as bad as its worst batch. A gap has no health. */
export function cellsOf(
  unit: Unit,
  segments: readonly Segment[],
  countMax: number,
): (Health | undefined)[] {
  const [first, last] = [segments[0], segments.at(-1)];
  if (!first || !last) return [];
  const units = countUnits(unit, [{ startMs: first.startMs, endMs: last.endMs }]);
  const count = Math.min(units, countMax);
  const edge = (cell: number) => addUnits(unit, first.startMs, Math.floor((cell * units) / count));
  return Array.from({ length: count }, (_, cell) => {
    const [startMs, endMs] = [edge(cell), edge(cell + 1)];
    const within = segments.filter((segment) => segment.startMs < endMs && segment.endMs > startMs);
    return worstOf(within.map(({ health }) => health));
  });
}
