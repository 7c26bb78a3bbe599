import type { Incremental } from '../../manifest/build.js';
import { DAY_MS } from '../../time/calendar.js';
import type { Column } from '../../sql-text/catalog.js';
import { ModelError } from '../../base/errors.js';
import { quoteName, quoteText, timestampLiteral } from '../../sql-text/quoting.js';
import { familyOf, requireColumn } from '../../sql-text/columns.js';
import { selectFrom } from '../../sql-text/quoting.js';

type Watermark = NonNullable<Incremental['watermark']>;

function columnOf({ column }: Watermark, columns: readonly Column[]): string {
  const found = requireColumn('watermark', column, columns);
  if (/^(TIMESTAMP|DATE)/.test(familyOf(found))) return quoteName(found.name);
  throw new ModelError(
    `watermark names ${column}, which is ${found.type}: cast it to a timestamp in the model`,
  );
}

// The mark stays text from end to end, since a JavaScript date would cut it to milliseconds.
const literal = (mark: string): string => `${quoteText(mark)}::timestamp_ntz`;

/** The rows loaded after the mark, less the overlap. */
export function pastWatermark(
  watermark: Watermark,
  columns: readonly Column[],
  query: string,
  mark: string | undefined,
): string {
  if (mark === undefined) return query;
  const { overlapMs } = watermark;
  const bound =
    overlapMs > 0 ? `dateadd(millisecond, ${-overlapMs}, ${literal(mark)})` : literal(mark);
  return selectFrom(query, `where ${columnOf(watermark, columns)} > ${bound}`);
}

/** A condition for the rows that no run has read yet. */
export const isPastWatermark = (
  watermark: Watermark,
  columns: readonly Column[],
  mark: string,
): string => isPastWatermarkSql(watermark, columns, quoteText(mark));

/** The same, for an expression that gives the mark. */
export const isPastWatermarkSql = (
  watermark: Watermark,
  columns: readonly Column[],
  mark: string,
): string => `${columnOf(watermark, columns)} > ${mark}::timestamp_ntz`;

/** The rows that the mark has passed. Later ones are left to the run that will read them. */
export function upToWatermark(
  watermark: Watermark,
  columns: readonly Column[],
  query: string,
  mark: string | undefined,
): string {
  if (mark === undefined) return query;
  return selectFrom(
    query,
    `where coalesce(${columnOf(watermark, columns)} <= ${literal(mark)}, true)`,
  );
}

/** A load time after this is taken for a wrong clock. A day allows for every time zone. */
export const latestCredibleMs = (nowMs: number): number => nowMs + DAY_MS;

/**
 * A query for the mark once the rows of `from` are in. Where reading a row twice is harmless, a
 * stamp from the future does not move it: every later load would be skipped.
 */
export function nextWatermarkSql(
  { strategy, watermark }: Incremental & { readonly watermark: Watermark },
  columns: readonly Column[],
  from: string,
  { mark, nowMs }: { readonly mark: string | undefined; readonly nowMs: number },
): string {
  const column = columnOf(watermark, columns);
  // A clause of the user's own may count a row twice, so it gives the stamp the benefit of the doubt.
  const counts = strategy.name === 'merge' && strategy.whenMatched !== undefined;
  const credible =
    strategy.name === 'append'
      ? ''
      : ` where ${column} <= ${timestampLiteral(counts ? latestCredibleMs(nowMs) : nowMs)}`;
  const newest = `select to_char(max(${column})::timestamp_ltz, 'YYYY-MM-DD HH24:MI:SS.FF9') as mark from ${from}${credible}`;
  return mark === undefined
    ? newest
    : `select max(mark) from (${newest} union all select ${quoteText(mark)}) as marks`;
}
