import { quoteName, timestampLiteral } from '../../sql-text/quoting.js';
import type { ChangedRows } from '../change.js';
import type { LoadTimeCursor } from '../position.js';

type LoadedRows = Extract<ChangedRows, { feed: 'load-time' }>;

/** A look at the load times of one input. */
export interface Scan {
  /** Quoted. */
  readonly input: string;
  readonly loadedAt: { readonly field: string; readonly overlapMs: number };
  readonly cursor: LoadTimeCursor | undefined;
  readonly rowCount: number | undefined;
  /** Also find its oldest stamp, which reads the whole column. */
  readonly findsOldest: boolean;
}

export interface ScanResult {
  readonly cursor: LoadTimeCursor;
  /** Absent when no row is new, or there was no cursor to tell by. */
  readonly rows: LoadedRows | undefined;
  /** It holds fewer rows than it did, or its oldest are gone. */
  readonly hasLostRows: boolean;
}

/** The place before every row of an input that was empty. */
const BEFORE_ALL = '-1';

export function nanosLiteral(ns: string): string {
  const nanos = BigInt(ns) < 0n ? 0n : BigInt(ns);
  const second = new Date(Number(nanos / 1_000_000_000n) * 1000).toISOString().slice(0, 19);
  return `'${second.replace('T', ' ')}.${String(nanos % 1_000_000_000n).padStart(9, '0')}'::timestamp_ntz`;
}

const nanosSql = (time: string): string => `date_part(epoch_nanosecond, ${time}::timestamp_ltz)`;

/** A query for one row, which `readScan` reads. */
export function scanSql({ input, loadedAt, cursor, findsOldest }: Scan, nowMs: number): string {
  const stamp = `(${loadedAt.field})`;
  const unread = cursor ? `${stamp} >= ${nanosLiteral(cursor.floorNs)}` : `${stamp} is not null`;
  const floorMs = cursor ? Number(BigInt(cursor.floorNs) / 1_000_000n) : 0;
  // A stamp in the future must not drag the floor with it, or every later load would be missed.
  const newest = `coalesce(max(iff(${stamp} <= ${timestampLiteral(nowMs)}, ${stamp}, null)), ${timestampLiteral(Math.min(nowMs, floorMs))})`;
  const floor = `select dateadd(millisecond, ${-loadedAt.overlapMs}, ${newest}::timestamp_ltz) as tidemark_floor from ${input} where ${unread}`;
  const digest = (rows: string) =>
    `coalesce(sum(iff(${rows}, mod(ns, 999999937) + 1000000000, 0)), 0)`;
  const top = cursor?.topNs ?? 'ns';
  const oldest = findsOldest ? `(select ${nanosSql(`min${stamp}`)} from ${input})` : 'null';
  return [
    `select loaded.*, (select count(*) from ${input} where ${stamp} is null), ${oldest} from (`,
    `select count_if(ns > ${top}) as fresh, ${digest(`ns <= ${top}`)} as old_digest, ${digest('ns >= floor_ns')} as new_digest,`,
    `  max(ns) as top_ns, max(floor_ns) as floor_ns`,
    `from (`,
    `  select ${nanosSql(stamp)} as ns, ${nanosSql('tidemark_floor')} as floor_ns`,
    `  from ${input}, (${floor}) as tidemark_bound`,
    `  where ${cursor ? unread : `${stamp} >= tidemark_floor`}`,
    `) as stamps) as loaded`,
  ].join('\n');
}

export function readScan(scan: Scan, row: readonly (string | null)[]): ScanResult {
  const { cursor: old, rowCount, loadedAt } = scan;
  const [fresh, oldDigest, digest, topNs, floorNs, nulls, oldestNs] = row;
  const later = (found: string | null | undefined, before = BEFORE_ALL) =>
    BigInt(found ?? before) > BigInt(before) ? (found ?? before) : before;
  const cursor: LoadTimeCursor = {
    topNs: later(topNs, old?.topNs),
    floorNs: later(floorNs, old?.floorNs),
    digest: digest ?? '0',
    nullCount: Number(nulls),
    rowCount,
    oldestNs: oldestNs ?? undefined,
  };
  if (!old) return { cursor, rows: undefined, hasLostRows: false };
  const rereadsOverlap = oldDigest !== old.digest;
  const rereadsNulls = cursor.nullCount > 0 && cursor.nullCount !== old.nullCount;
  const growth = (rowCount ?? NaN) - (old.rowCount ?? NaN);
  const onlyInserts = growth === Number(fresh) + cursor.nullCount - old.nullCount;
  const rows = { rereadsOverlap, rereadsNulls, onlyInserts, field: loadedAt.field, cursor: old };
  const hasNewRows = Number(fresh) > 0 || rereadsOverlap || rereadsNulls;
  return {
    cursor,
    rows: hasNewRows ? { feed: 'load-time', ...rows } : undefined,
    hasLostRows:
      growth < 0 || (old.oldestNs !== undefined && later(oldestNs, old.oldestNs) !== old.oldestNs),
  };
}

/** A condition for the rows that the cursor has not passed. */
export function isNewSql({ field, cursor, rereadsOverlap, rereadsNulls }: LoadedRows): string {
  const past = rereadsOverlap
    ? `(${field}) >= ${nanosLiteral(cursor.floorNs)}`
    : `(${field}) > ${nanosLiteral(cursor.topNs)}`;
  return rereadsNulls ? `(${past} or (${field}) is null)` : past;
}

/** The new rows, with these columns. A cursor sees no delete and no old image. */
export const loadedRowsSql = (
  rows: LoadedRows,
  input: string,
  columns: readonly string[],
): string =>
  `select ${[
    "'loaded' as tidemark_kind, 1 as tidemark_net, false as tidemark_requested",
    ...columns.map(quoteName),
  ].join(', ')} from ${input} where ${isNewSql(rows)}`;
