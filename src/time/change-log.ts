import { coarsen, type Interval, union } from './intervals.js';

/** A point in the life of a model or an asset. `birth` differs once its count has started again. */
export interface Seen {
  readonly birth: string;
  readonly version: number;
}

/** The event time that changed at each version, oldest first. */
export type ChangeLog = readonly {
  readonly version: number;
  readonly ranges: readonly Interval[];
}[];

const ENTRIES_MAX = 100;
const RANGES_MAX = 600;
const OLDEST_RANGES_MAX = 50;

/**
 * Adds to the log, and keeps it small by joining its oldest entries: a reader that has fallen far
 * behind redoes more than it must, and never less. Entries after `joinAfter` join the new one.
 */
export function logChange(
  log: ChangeLog,
  version: number,
  ranges: readonly Interval[],
  joinAfter = Infinity,
): ChangeLog {
  if (ranges.length === 0) return log;
  const joined = log.filter((entry) => entry.version > joinAfter).map((entry) => entry.ranges);
  const entries = [
    ...log.filter((entry) => entry.version <= joinAfter),
    { version, ranges: coarsen(union(ranges, ...joined), RANGES_MAX) },
  ];
  const tooLong = () =>
    entries.length > ENTRIES_MAX ||
    entries.reduce((sum, entry) => sum + entry.ranges.length, 0) > RANGES_MAX;
  while (entries.length > 2 && tooLong()) {
    const oldest = entries.splice(0, 2);
    entries.unshift({
      version: Math.max(...oldest.map((entry) => entry.version)),
      ranges: coarsen(
        oldest.flatMap((entry) => entry.ranges),
        OLDEST_RANGES_MAX,
      ),
    });
  }
  return entries;
}

/** The version of `birth` that a reader has reached. */
export const versionSeen = (seen: Seen | undefined, birth: string): number =>
  seen?.birth === birth ? seen.version : 0;

export const changesAfter = (log: ChangeLog, version: number): Interval[] =>
  union(...log.filter((entry) => entry.version > version).map((entry) => entry.ranges));
