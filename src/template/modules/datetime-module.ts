import { bind, hostFunction, hostObject } from '../host.js';
import { asString } from '../python/methods.js';
import { asInteger, asNumber, truncate } from '../python/numbers.js';
import { fail } from '../run.js';
import type { TemplateObject, Value } from '../values.js';
import {
  asDateTime,
  asZone,
  DateTime,
  dateTimeValue,
  dateValue,
  EPOCH_ORDINAL,
  type DateTimeKind,
  MIDNIGHT,
  NO_DATE,
  TimeZone,
  withFields,
} from './date-time.js';
import { FIELDS, strftime, strptime } from './strftime.js';
import { DAY_US, TimeDelta, timedelta } from './time-delta.js';
import { fixedZone, namedZone, parseOffsetMs, UTC } from './zones.js';

const ISO =
  /^(\d{4})-?(\d\d)-?(\d\d)(?:.(\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?(Z|[+-]\d\d(?::?\d\d)?)?)?$/;
const EARLIEST = { year: 1, month: 1, day: 1, ...MIDNIGHT };
const LATEST = {
  year: 9999,
  month: 12,
  day: 31,
  hour: 23,
  minute: 59,
  second: 59,
  microsecond: 999_999,
};
const UNUSED = { date: MIDNIGHT, time: NO_DATE, datetime: {} };

function fromIso(kind: DateTimeKind, text: string): DateTime {
  const match = ISO.exec(kind === 'time' ? `1900-01-01T${text}` : text);
  if (!match || (kind === 'date' && match[4]))
    fail(`'${text}' is not an ISO ${kind}`, 'use strptime()');
  const values = [...match.slice(1, 7), (match[7] ?? '').padEnd(6, '0').slice(0, 6)];
  const fields = withFields(
    EARLIEST,
    FIELDS,
    values.map((digits) => Number(digits) || 0),
  );
  return DateTime.of(kind, fields, match[8] ? fixedZone(parseOffsetMs(match[8])) : undefined);
}

function typeObject(
  kind: DateTimeKind,
  parameters: readonly string[],
  statics: Record<string, Value>,
): TemplateObject {
  const min = DateTime.of(kind, { ...EARLIEST, ...UNUSED[kind] });
  const max = DateTime.of(kind, { ...LATEST, ...UNUSED[kind] });
  const names = min.ownFields();
  const members = {
    min,
    max,
    fromisoformat: hostFunction('fromisoformat', ['text'], (text) => fromIso(kind, asString(text))),
    strftime: hostFunction('strftime', ['self', 'format'], (value, pattern) => {
      const { fields, zone } = asDateTime(value);
      return strftime(asString(pattern), fields, zone);
    }),
    ...statics,
  };
  return hostObject('type', members, {
    call(args, kwargs) {
      const values = bind(kind, parameters, args, kwargs);
      return DateTime.of(kind, withFields(min.fields, names, values), asZone(values[names.length]));
    },
  });
}

const inZone = (time: DateTime, value: Value | undefined): DateTime => {
  const zone = asZone(value);
  return zone ? time.inZone(zone) : time;
};

const fromTimestamp = (seconds: Value): DateTime =>
  new DateTime('datetime', BigInt(truncate(Math.round(asNumber(seconds) * 1e6))));

const fromOrdinal = (kind: DateTimeKind): Value =>
  hostFunction(
    'fromordinal',
    ['ordinal'],
    (ordinal) => new DateTime(kind, BigInt(asInteger(ordinal) - EPOCH_ORDINAL) * DAY_US),
  );

export function datetimeModule(nowMs: () => number): TemplateObject {
  const now = (): DateTime => dateTimeValue(nowMs(), { utc: false });
  const clock = ['hour?', 'minute?', 'second?', 'microsecond?', 'tzinfo?'];
  const timezone = hostFunction('timezone', ['offset', 'name?'], (offset, name) => {
    if (!(offset instanceof TimeDelta)) fail('timezone() needs a timedelta');
    const zone = fixedZone(Number(offset.totalUs / 1_000n));
    return new TimeZone(name === undefined ? zone : { ...zone, name: asString(name) });
  });
  return hostObject('module', {
    timedelta,
    UTC: new TimeZone(UTC),
    timezone: hostObject(
      'type',
      { utc: new TimeZone(UTC) },
      { call: (args, kwargs) => timezone.call(args, kwargs) },
    ),
    time: typeObject('time', clock, {}),
    date: typeObject('date', ['year', 'month', 'day'], {
      today: hostFunction('today', [], () => dateValue(nowMs())),
      fromordinal: fromOrdinal('date'),
      fromtimestamp: hostFunction('fromtimestamp', ['timestamp'], (seconds) =>
        dateValue(fromTimestamp(seconds).epochMs),
      ),
    }),
    datetime: typeObject('datetime', ['year', 'month', 'day', ...clock], {
      now: hostFunction('now', ['tz?'], (zone) => inZone(now(), zone)),
      utcnow: hostFunction('utcnow', [], now),
      today: hostFunction('today', [], now),
      fromordinal: fromOrdinal('datetime'),
      fromtimestamp: hostFunction('fromtimestamp', ['timestamp', 'tz?'], (seconds, zone) =>
        inZone(fromTimestamp(seconds), zone),
      ),
      utcfromtimestamp: hostFunction('utcfromtimestamp', ['timestamp'], fromTimestamp),
      strptime: hostFunction('strptime', ['text', 'format'], (text, pattern) => {
        const { fields, zone } = strptime(asString(text), asString(pattern));
        return DateTime.of('datetime', fields, zone);
      }),
      combine: hostFunction('combine', ['date', 'time', 'tzinfo?'], (date, time, zone) => {
        const { year, month, day } = asDateTime(date).fields;
        const { fields, zone: own } = asDateTime(time);
        return DateTime.of(
          'datetime',
          { ...fields, year, month, day },
          zone === undefined ? own : asZone(zone),
        );
      }),
    }),
  });
}

export const pytzModule = (): TemplateObject =>
  hostObject('module', {
    utc: new TimeZone(UTC),
    UTC: new TimeZone(UTC),
    timezone: hostFunction('timezone', ['zone'], (name) => new TimeZone(namedZone(asString(name)))),
    FixedOffset: hostFunction(
      'FixedOffset',
      ['offset'],
      (minutes) => new TimeZone(fixedZone(asInteger(minutes) * 60_000)),
    ),
  });
