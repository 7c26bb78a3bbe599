import type { Slicing } from '../manifest/build.js';
import { addUnits, ceilTo, countUnits, floorTo, widenTo } from '../time/calendar.js';
import { lastTickMs } from '../time/cron.js';
import { ALL_TIME, intersect, type Interval, subtract, union } from '../time/intervals.js';

/** The slicing, with a start that stays where the model's first run put it. */
export const anchored = (slicing: Slicing, [first]: readonly Interval[]): Slicing =>
  slicing.floats && first
    ? { ...slicing, beginMs: Math.min(slicing.beginMs, floorTo(slicing.unit, first.startMs)) }
    : slicing;

/** The time that the model should hold by now. */
export function wantedRange(slicing: Slicing, nowMs: number): Interval {
  const { unit, beginMs } = slicing;
  if (slicing.style === 'microbatch') return { startMs: beginMs, endMs: ceilTo(unit, nowMs) };
  const dueMs = slicing.allowPartials
    ? ceilTo(unit, nowMs)
    : floorTo(unit, Math.max(beginMs, lastTickMs(slicing.cron, slicing.timezone, nowMs)));
  return {
    startMs: beginMs,
    endMs: Math.min(dueMs, ceilTo(unit, slicing.endMs ?? ALL_TIME.endMs)),
  };
}

/** The time that a person may ask for: dbt does not hold a range to `begin`, and SQLMesh does. */
export function permittedRange(slicing: Slicing, nowMs: number): Interval {
  if (slicing.style === 'microbatch')
    return { ...wantedRange(slicing, nowMs), startMs: ALL_TIME.startMs };
  const closedMs = Math.min(
    floorTo(slicing.unit, nowMs),
    ceilTo(slicing.unit, slicing.endMs ?? ALL_TIME.endMs),
  );
  return { startMs: slicing.beginMs, endMs: Math.max(closedMs, wantedRange(slicing, nowMs).endMs) };
}

/** Whole units that are wanted and not done. A unit that was still open when it ran is one. */
export const missingRanges = (
  slicing: Slicing,
  done: readonly Interval[],
  nowMs: number,
): Interval[] =>
  widenTo(slicing.unit, subtract([wantedRange(anchored(slicing, done), nowMs)], done));

/** What a routine run does again. In the MODEL style, that is nothing unless something is missing. */
export function lookbackRanges(
  slicing: Slicing,
  missing: readonly Interval[],
  nowMs: number,
): Interval[] {
  const wanted = wantedRange(slicing, nowMs);
  const back = (ms: number, count: number) => addUnits(slicing.unit, ms, -count);
  const { lookback } = slicing;
  if (slicing.style === 'microbatch') {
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
  slicing: Slicing,
  parent: Slicing,
  parentDone: readonly Interval[],
  nowMs: number,
): Interval[] {
  const parentEndMs = parent.style === 'cron' ? (parent.endMs ?? Infinity) : Infinity;
  const closed = {
    startMs: parent.beginMs,
    endMs: Math.min(parentEndMs, floorTo(slicing.unit, nowMs)),
  };
  return widenTo(slicing.unit, subtract([closed], parentDone));
}

/** From the first of `ranges` on: for a model in which each batch builds on those before it. */
export const fromFirstOn = (ranges: readonly Interval[]): Interval[] =>
  union(ranges)
    .slice(0, 1)
    .map(({ startMs }) => ({ startMs, endMs: ALL_TIME.endMs }));

/** The first `unitsMax` units of the range, and what is left of it. */
export function takeUnits(
  { unit }: Slicing,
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
export function countBatches(slicing: Slicing, ranges: readonly Interval[]): number {
  const size = slicing.style === 'cron' ? (slicing.unitsPerBatchMax ?? Infinity) : 1;
  return ranges.reduce(
    (sum, range) => sum + Math.max(1, Math.ceil(countUnits(slicing.unit, [range]) / size)),
    0,
  );
}
