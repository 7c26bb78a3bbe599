import { coarsen, intersect, type Interval, subtract, union } from '../time/intervals.js';
import type { Effect, Owed } from './change.js';
import { combineEffects, encodeEffect } from './effect-code.js';

/** The most ranges that are stored for one effect. Past it, the narrowest gaps are compared too. */
export const OWED_RANGES_MAX = 1000;

export const owedRanges = (owed: readonly Owed[]): Interval[] =>
  union(...owed.map(({ ranges }) => ranges));

/** The same debts, with each instant under one effect and each effect named once. */
export function mergeOwed(...lists: readonly (readonly Owed[])[]): Owed[] {
  let merged: Owed[] = [];
  for (const next of lists.flat()) {
    const both = merged.map((old) => ({
      ...combineEffects([old, next]),
      ranges: intersect(old.ranges, next.ranges),
    }));
    const alone = { ...next, ranges: subtract(next.ranges, owedRanges(merged)) };
    merged = groupByEffect([...withoutRanges(merged, next.ranges), ...both, alone]);
  }
  return merged;
}

function groupByEffect(owed: readonly Owed[]): Owed[] {
  const groups = new Map<number, Owed>();
  for (const each of owed.filter(({ ranges }) => ranges.length > 0)) {
    const code = encodeEffect(each);
    groups.set(code, { ...each, ranges: union(groups.get(code)?.ranges ?? [], each.ranges) });
  }
  return [...groups.values()];
}

export const mapRanges = (
  owed: readonly Owed[],
  change: (ranges: readonly Interval[]) => Interval[],
): Owed[] =>
  owed
    .map((each) => ({ ...each, ranges: change(each.ranges) }))
    .filter(({ ranges }) => ranges.length > 0);

export const withoutRanges = (owed: readonly Owed[], paid: readonly Interval[]): Owed[] =>
  mapRanges(owed, (ranges) => subtract(ranges, paid));

/** Debts that fit one item. A request never spreads to time that nobody named. */
export function boundOwed(owed: readonly Owed[]): Owed[] {
  return mergeOwed(
    owed.flatMap((each): Owed[] => {
      if (each.ranges.length <= OWED_RANGES_MAX) return [each];
      const spread: Effect =
        each.cause === 'requested' ? { ...each, mode: 'redo', cause: 'routine' } : each;
      return [
        { ...each, ranges: each.ranges.slice(0, OWED_RANGES_MAX / 2) },
        { ...spread, ranges: coarsen(each.ranges.slice(OWED_RANGES_MAX / 2), OWED_RANGES_MAX / 2) },
      ];
    }),
  );
}
