import type { Unit } from '../time/calendar.js';
import { ALL_TIME, type Interval, union } from '../time/intervals.js';
import { quoteText } from '../sql-text/quoting.js';
import { bucketAt } from '../time/calendar.js';
import type { Owed } from './change.js';
import type { Doubt } from './doubt.js';
import { decodeEffect } from './effect-code.js';

// A commit's state is written before its script is sent, so what only the warehouse can know is stored
// beside it, in the same transaction. It is text: entries end in a semicolon, and start with a tag.

export interface Findings {
  /** Of the model's own table. */
  readonly identity?: string | undefined;
  /** No input that is read through a shadow has moved since its position. */
  readonly isPinned: boolean;
  readonly owed: readonly Owed[];
  /** Present when the held groups were counted. */
  readonly held?: readonly Doubt[] | undefined;
  /** By input: the time before which it was pruned. */
  readonly prunedBeforeMs: ReadonlyMap<string, number>;
  readonly changedRows: readonly { input: string; kind: string; count: number }[];
  /** What was written beyond the model's own query. */
  readonly topUp?: TopUpCounts | undefined;
  readonly toppedUpTime: readonly Interval[];
  /** A stamp in the model's own table that lies in the future. */
  readonly futureStamp?: string | undefined;
}

export interface TopUpCounts {
  readonly added: number;
  readonly updated: number;
  readonly removed: number;
  /** Those of them that a person had asked for further up. */
  readonly requested: number;
}

type Tag =
  | 'identity'
  | 'pinned'
  | 'owed'
  | 'counted'
  | 'held'
  | 'pruned'
  | 'rows'
  | 'wrote'
  | 'time'
  | 'future';

/** An expression for one entry. It is NULL if any of `values`, which are expressions, is. */
export const entrySql = (tag: Tag, ...values: readonly string[]): string =>
  [quoteText(tag), ...values.map((value) => `to_varchar(${value})`)].join(" || ' ' || ") +
  " || ';'";

/** An expression for the entries of all rows of `from`. */
export const entriesSql = (entry: string, from: string): string =>
  `(select listagg(entry) from (select ${entry} as entry from ${from}) as entries)`;

/** A name as a value of an entry. */
export const nameSql = (name: string): string => quoteText(encodeURIComponent(name));

export const joinEntriesSql = (entries: readonly string[]): string =>
  entries.map((entry) => `coalesce(${entry}, '')`).join(' || ');

export function readFindings(text: string): Findings {
  const entries = text.split(';').map((entry) => entry.split(' '));
  const tagged = (tag: Tag) => entries.filter(([first]) => first === tag).map((it) => it.slice(1));
  const [[countedAtMs] = []] = tagged('counted');
  const [counts] = tagged('wrote');
  const [added = 0, updated = 0, removed = 0, requested = 0] = counts?.map(Number) ?? [];
  return {
    identity: tagged('identity')[0]?.[0],
    isPinned: tagged('pinned').length > 0,
    owed: tagged('owed').map(([code, afterMs = '0', unit = '', starts = '']) => ({
      ...decodeEffect(Number(code)),
      ranges: unit === 'all' ? [ALL_TIME] : extend(readBuckets(unit, starts), afterMs),
    })),
    held:
      countedAtMs === undefined
        ? undefined
        : tagged('held').map(([code, rows, input = '']) => {
            const { hold } = decodeEffect(Number(code));
            return {
              level: 'suspect',
              why: hold === 'row-deleted' ? 'source-forgot' : hold,
              input: decodeURIComponent(input) || undefined,
              sinceMs: Number(countedAtMs),
              rows: Number(rows),
            };
          }),
    prunedBeforeMs: new Map(
      tagged('pruned').map(([input = '', ms]) => [decodeURIComponent(input), Number(ms)]),
    ),
    changedRows: tagged('rows').map(([input = '', kind = '', count]) => ({
      input: decodeURIComponent(input),
      kind,
      count: Number(count),
    })),
    topUp: counts && { added, updated, removed, requested },
    toppedUpTime: union(
      ...tagged('time').map(([unit = '', starts = '']) => readBuckets(unit, starts)),
    ),
    futureStamp: tagged('future')[0]?.join(' '),
  };
}

const readBuckets = (unit: string, starts: string): Interval[] =>
  union(starts === '' ? [] : starts.split(',').map((ms) => bucketAt(Number(ms), unit as Unit)));

const extend = (ranges: readonly Interval[], afterMs: string): Interval[] =>
  union(
    ranges.map(({ startMs, endMs }) => ({
      startMs,
      endMs: afterMs === 'all' ? ALL_TIME.endMs : endMs + Number(afterMs),
    })),
  );
