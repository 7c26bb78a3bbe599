import type { Batching } from '../manifest/build.js';
import { addUnits, ceilTo, countUnits, floorTo, widenTo } from '../time/calendar.js';
import { lastTickMs } from '../time/cron.js';
import { ALL_TIME, intersect, type Interval, subtract, union } from '../time/intervals.js';

/** The slicing, with a start that stays where the model's first run put it. */
export const anchorBatching = (batching: Batching, [first]: readonly Interval[]): Batching =>
  batching.floats && first
    ? { ...batching, beginMs: Math.min(batching.beginMs, floorTo(batching.unit, first.startMs)) }
    : batching;

/** The time that the model should hold by now. */
export function wantedRange(batching: Batching, nowMs: number): Interval {
  const { unit, beginMs } = batching;
  if (batching.style === 'microbatch') return { startMs: beginMs, endMs: ceilTo(unit, nowMs) };
  const dueMs = batching.allowPartials
    ? ceilTo(unit, nowMs)
    : floorTo(unit, Math.max(beginMs, lastTickMs(batching.cron, batching.timezone, nowMs)));
  return {
    startMs: beginMs,
    endMs: Math.min(dueMs, ceilTo(unit, batching.endMs ?? ALL_TIME.endMs)),
  };
}

/** The time that a person may ask for: dbt does not hold a range to `begin`, and SQLMesh does. */
export function permittedRange(batching: Batching, nowMs: number): Interval {
  if (batching.style === 'microbatch')
    return { ...wantedRange(batching, nowMs), startMs: ALL_TIME.startMs };
  const closedMs = Math.min(
    floorTo(batching.unit, nowMs),
    ceilTo(batching.unit, batching.endMs ?? ALL_TIME.endMs),
  );
  return {
    startMs: batching.beginMs,
    endMs: Math.max(closedMs, wantedRange(batching, nowMs).endMs),
  };
}

/** Whole units that are wanted and not done. A unit that was still open when it ran is one. */
export const missingRanges = (
  batching: Batching,
  done: readonly Interval[],
  nowMs: number,
): Interval[] =>
  widenTo(batching.unit, subtract([wantedRange(anchorBatching(batching, done), nowMs)], done));

/** What a routine run does again. In the MODEL style, that is nothing unless something is missing. */
export function lookbackRanges(
  batching: Batching,
  missing: readonly Interval[],
  nowMs: number,
): Interval[] {
  const wanted = wantedRange(batching, nowMs);
  const back = (ms: number, count: number) => addUnits(batching.unit, ms, -count);
  const { lookback } = batching;
  if (batching.style === 'microbatch') {
    return intersect([{ ...wanted, startMs: back(wanted.endMs, lookback + 1) }], [wanted]);
  }
  if (missing.length === 0) return [];
  const before = [...missing.map(({ startMs }) => startMs), wanted.endMs];
  return intersect(
    before.map((endMs) => ({ startMs: back(endMs, lookback), endMs })),
    [wanted],
  );
}

/** The closed units of `slicing` that touch time which `parent` should hold and does not. */
export function lackingRanges(
  batching: Batching,
  parent: Batching,
  parentDone: readonly Interval[],
  nowMs: number,
): Interval[] {
  const parentEndMs = parent.style === 'cron' ? (parent.endMs ?? Infinity) : Infinity;
  const closed = {
    startMs: parent.beginMs,
    endMs: Math.min(parentEndMs, floorTo(batching.unit, nowMs)),
  };
  return widenTo(batching.unit, subtract([closed], parentDone));
}

/** From the first of `ranges` on: for a model in which each batch builds on those before it. */
export const fromFirstOn = (ranges: readonly Interval[]): Interval[] =>
  union(ranges)
    .slice(0, 1)
    .map(({ startMs }) => ({ startMs, endMs: ALL_TIME.endMs }));

/** The first `unitsMax` units of the range, and what is left of it. */
export function takeUnits(
  { unit }: Batching,
  range: Interval,
  unitsMax: number,
): [Interval, Interval | undefined] {
  if (countUnits(unit, [range]) <= unitsMax) return [range, undefined];
  const cutMs = addUnits(unit, range.startMs, unitsMax);
  return [
    { startMs: range.startMs, endMs: cutMs },
    { startMs: cutMs, endMs: range.endMs },
  ];
}

/** How many batches the ranges are, however many statements they come to share. */
export function countBatches(batching: Batching, ranges: readonly Interval[]): number {
  const size = batching.style === 'cron' ? (batching.unitsPerBatchMax ?? Infinity) : 1;
  return ranges.reduce(
    (sum, range) => sum + Math.max(1, Math.ceil(countUnits(batching.unit, [range]) / size)),
    0,
  );
}
