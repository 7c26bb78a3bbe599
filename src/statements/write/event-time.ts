import { type Unit } from '../../time/calendar.js';
import type { Column } from '../../sql-text/catalog.js';
import { ModelError } from '../../base/errors.js';
import type { Interval } from '../../time/intervals.js';
import type { Model } from '../../manifest/manifest.js';
import { quoteText, timestampLiteral } from '../../sql-text/quoting.js';
import { expression, familyOf, findColumn } from '../../sql-text/columns.js';

/** The model's event time, as an expression over its columns. */
const eventTimeOf = (model: Model, columns: readonly Column[], alias?: string): string =>
  expression('event_time', model.eventTime ?? '', columns, alias);

/** A condition for the rows whose event time lies in `ranges`. */
export function withinSql(
  model: Model,
  columns: readonly Column[],
  ranges: readonly Interval[],
  alias?: string,
): string {
  const time = eventTimeOf(model, columns, alias);
  const column = findColumn(model.eventTime ?? '', columns);
  const family = column ? familyOf(column) : 'TIMESTAMP_NTZ';
  const format = timeFormatOf(model, columns);
  const one = ({ startMs, endMs }: Interval): string => {
    if (format === undefined) {
      const value = family === 'VARCHAR' ? `${time}::timestamp_ntz` : time;
      return `${value} >= ${timestampLiteral(startMs)} and ${value} < ${timestampLiteral(endMs)}`;
    }
    // A coarse column cannot hold part of a day, so the batch owns every value that it touches.
    const literal = (ms: number, fraction: string) => {
      const text = formatTime(ms, format, fraction);
      if (family === 'VARCHAR') return quoteText(text);
      return `${quoteText(text)}::${family === 'DATE' ? 'date' : 'number'}`;
    };
    return `${time} >= ${literal(startMs, '000')} and ${time} <= ${literal(endMs - 1, '999')}`;
  };
  const parts = ranges.filter(({ startMs, endMs }) => startMs < endMs).map(one);
  return parts.length === 0 ? 'false' : `(${parts.join(' or ')})`;
}

/** How a MODEL-style time column that is not a timestamp spells its values. */
function timeFormatOf(
  { build, eventTime = '' }: Model,
  columns: readonly Column[],
): string | undefined {
  const column = findColumn(eventTime, columns);
  if (build.kind !== 'incremental' || build.slicing?.style !== 'cron' || !column) return undefined;
  if (familyOf(column).startsWith('TIMESTAMP')) return undefined;
  const given = build.strategy.name === 'window' ? build.strategy.timeFormat : undefined;
  if (familyOf(column) === 'DATE') return '%Y-%m-%d';
  return given ?? (familyOf(column) === 'VARCHAR' ? '%Y-%m-%d' : '%Y%m%d');
}

/** The strftime codes whose text sorts as time does, with their Snowflake spelling. */
const CODES = new Map([
  ['Y', { from: 0, to: 4, snowflake: 'YYYY' }],
  ['y', { from: 2, to: 4, snowflake: 'YY' }],
  ['m', { from: 5, to: 7, snowflake: 'MM' }],
  ['d', { from: 8, to: 10, snowflake: 'DD' }],
  ['H', { from: 11, to: 13, snowflake: 'HH24' }],
  ['M', { from: 14, to: 16, snowflake: 'MI' }],
  ['S', { from: 17, to: 19, snowflake: 'SS' }],
  ['f', { from: 20, to: 26, snowflake: 'FF6' }],
]);

function spell(
  format: string,
  part: (code: { from: number; to: number; snowflake: string }) => string,
): string {
  return format.replace(/%(.)/g, (whole, letter: string) => {
    const code = CODES.get(letter);
    if (code) return part(code);
    throw new ModelError(
      `the time format ${format} has ${whole}: use only %Y %y %m %d %H %M %S and %f`,
    );
  });
}

function formatTime(ms: number, format: string, microseconds: string): string {
  const iso = new Date(ms).toISOString().replace('Z', microseconds);
  return spell(format, ({ from, to }) => iso.slice(from, to));
}

/** The event time as a timestamp, whatever type holds it. */
export function eventInstantOf(model: Model, columns: readonly Column[], alias?: string): string {
  const time = eventTimeOf(model, columns, alias);
  const format = timeFormatOf(model, columns);
  if (format === undefined || format === '%Y-%m-%d') return `${time}::timestamp_ltz`;
  return `to_timestamp_ntz(to_varchar(${time}), ${quoteText(spell(format, (code) => code.snowflake))})`;
}

const SLICE_MINUTES: Partial<Record<Unit, number>> = {
  five_minute: 5,
  quarter_hour: 15,
  half_hour: 30,
};

/** The start of the unit that holds `time`, in epoch milliseconds. */
export function bucketSql(time: string, unit: Unit): string {
  const minutes = SLICE_MINUTES[unit];
  // A week's first day is a session setting, so weeks are found by their days.
  const part = minutes === undefined ? unit.replace('week', 'day') : 'minute';
  const ms = `date_part(epoch_millisecond, date_trunc('${part}', (${time})::timestamp_ltz))`;
  return minutes === undefined ? ms : `${ms} - mod(${ms}, ${minutes * 60_000})`;
}
