import type { Batching } from '../../manifest/build.js';
import type { QueryResult } from '../../sql-text/catalog.js';
import { type Interval, subtract, union } from '../../time/intervals.js';
import type { Ledger } from '../ledger/ledger.js';
import { takeUnits } from '../../planning/batch-ranges.js';
import { qualified, quoteText } from '../../sql-text/quoting.js';

/** One query of a recomputation: the window that it is rendered for, and the part that it answers for. */
export interface Piece {
  readonly window: Interval;
  readonly own: Interval;
}

/** A MODEL-style query sees its bounds, so its rows can depend on how time was cut into batches. */
export const dependsOnWindows = (batching: Batching): boolean =>
  batching.style === 'cron' && batching.unitsPerBatchMax !== 1;

export const builtWindowsSql = ({ receipts, target }: Ledger): string =>
  `select task, start_ms, end_ms from ${qualified(receipts)} where relation = ${quoteText(qualified(target))} ` +
  `and task in ('slice', 'rebuild') and start_ms < end_ms order by version desc`;

/** The windows that wrote the table, newest first, as far back as its last full refresh. */
export function builtWindows(batching: Batching, { rows }: QueryResult): Interval[] {
  const windows: Interval[] = [];
  for (const [task, startMs, endMs] of rows) {
    const range = { startMs: Number(startMs), endMs: Number(endMs) };
    if (task === 'rebuild') return [...windows, ...cut(batching, [range]).reverse()];
    windows.push(range);
  }
  return windows;
}

/** The most units that one query may be rendered for. */
export const unitsPerQuery = (batching: Batching): number =>
  batching.style === 'cron'
    ? (batching.unitsPerBatchMax ?? Number.MAX_SAFE_INTEGER)
    : (batching.combine?.batchesMax ?? 1);

function cut(batching: Batching, ranges: readonly Interval[]): Interval[] {
  const windows: Interval[] = [];
  for (const range of ranges) {
    for (let rest: Interval | undefined = range; rest;) {
      const [window, after] = takeUnits(batching, rest, unitsPerQuery(batching));
      windows.push(window);
      rest = after;
    }
  }
  return windows;
}

/** The start of `range`, in the window that last wrote it, or else as a first build would cut it. */
export function firstPiece(
  batching: Batching,
  range: Interval,
  built: readonly Interval[],
  unitsMax: number,
): Piece {
  const { startMs } = range;
  let { endMs } = range;
  for (const window of built) {
    if (window.startMs > startMs) endMs = Math.min(endMs, window.startMs);
    else if (window.endMs > startMs)
      return { window, own: { startMs, endMs: Math.min(endMs, window.endMs) } };
  }
  const [window] = takeUnits(batching, { startMs, endMs }, unitsMax);
  return { window, own: window };
}

/** For a model that merges its batches by key: those that still count, in the order that they ran. */
export function replayedWindows(
  batching: Batching,
  done: readonly Interval[],
  built: readonly Interval[],
): Interval[] {
  let covered: Interval[] = [];
  const counting = built.filter((window) => {
    const counts = subtract([window], covered).length > 0;
    covered = union(covered, [window]);
    return counts;
  });
  return [...cut(batching, subtract(done, covered)), ...counting.reverse()];
}
