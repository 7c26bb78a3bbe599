/** Which of two conventions a file follows: `point` and `month-first` are the American ones. */
export type NumberStyle = 'point' | 'comma';
export type DateStyle = 'month-first' | 'day-first';

const PLAIN_NUMBERS = { point: /^-?(0|[1-9]\d*)(\.\d+)?$/, comma: /^-?(0|[1-9]\d*)$/ };
const NUMBERS = {
  point:
    /^([+\u2212-]?)(0|[1-9]\d*|[1-9]\d{0,2}(?:[, '\u2019\u00a0\u202f]\d{3})+)?(?:\.(\d+))?([eE][+-]?\d{1,3})?$/,
  comma:
    /^([+\u2212-]?)(0|[1-9]\d*|[1-9]\d{0,2}(?:[. '\u2019\u00a0\u202f]\d{3})+)(?:,(\d+))?([eE][+-]?\d{1,3})?$/,
};

export const CURRENCY = /\p{Sc}/u;

/** Without a currency sign, with ASCII digits, and with an accountant's minus put in front. */
const undecorated = (text: string): string =>
  text
    .replace(/[\uff0b-\uff19]/g, (wide) => wide.normalize('NFKC'))
    .replace(/^([(-]?)\p{Sc}\s?|\s?\p{Sc}(?=\)?$)/u, '$1')
    .replace(/^\((.*[.,].*)\)$|^(.*[.,].*)-$/, '-$1$2');

/** The number in plain digits. A leading zero marks a code, and a leading plus a phone number. */
export function readNumber(text: string, style: NumberStyle): string | undefined {
  if (PLAIN_NUMBERS[style].test(text)) return text;
  const match = NUMBERS[style].exec(text) ?? NUMBERS[style].exec(undecorated(text));
  if (!match) return undefined;
  const [, sign, whole = '', fraction, exponent = ''] = match;
  if (fraction === undefined && (whole === '' || (sign === '+' && whole.length > 6)))
    return undefined;
  // Without a point or a sign, 12e345 is more likely a code.
  if (fraction === undefined && /^[eE]\d/.test(exponent)) return undefined;
  const digits = whole.replace(/\D/g, '') || '0';
  return `${sign && sign !== '+' ? '-' : ''}${digits}${fraction === undefined ? '' : `.${fraction}`}${exponent}`;
}

const MONTHS =
  'january february march april may june july august september october november december'.split(
    ' ',
  );
const CLOCK =
  /(?:T|,? +|^)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?([ap]m)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;
const SURELY_ISO =
  /^[12]\d{3}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])( ([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,9})?)?$/;
const YEAR_FIRST = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)$/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)$/;
const DAY_AND_NAME = /^(\d\d?)(?:st|nd|rd|th|\.)?[ /-]?([a-z]{3,9})\.?,?[ /-]?(\d{4}|\d\d)$/i;
const NAME_AND_DAY = /^([a-z]{3,9})\.?[ -](\d\d?)(?:st|nd|rd|th)?,?[ -](\d{4})$/i;
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +/i;

const two = (value: number | string): string => String(value).padStart(2, '0');
const monthNumber = (name: string): number =>
  MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())) + 1;

function isoDate(yearText: string, month: number, day: number): string | undefined {
  // Two-digit years run from 1970 to 2069, as in Snowflake.
  const year = Number(yearText) + (yearText.length > 2 ? 0 : Number(yearText) < 70 ? 2000 : 1900);
  const leap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  const days = [31, leap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1] ?? 0;
  if (year < 1 || day < 1 || day > days) return undefined;
  return `${String(year).padStart(4, '0')}-${two(month)}-${two(day)}`;
}

function readDate(text: string, style: DateStyle): string | undefined {
  const [, year, , month, day] = YEAR_FIRST.exec(text) ?? [];
  if (year) return isoDate(year, Number(month), Number(day));
  const [, first = '', mark, second = '', last] = YEAR_LAST.exec(text) ?? [];
  if (last) {
    // Dots put the day first everywhere. A short 1.2.10 is a version.
    if (mark === '.' && last.length === 2 && text.length < 8) return undefined;
    const [m, d] = mark === '.' || style === 'day-first' ? [second, first] : [first, second];
    return isoDate(last, Number(m), Number(d));
  }
  const named = text.replace(WEEKDAY, '').replace(NAME_AND_DAY, '$2 $1 $3');
  const [, namedDay, name = '', namedYear] = DAY_AND_NAME.exec(named) ?? [];
  return namedYear ? isoDate(namedYear, monthNumber(name), Number(namedDay)) : undefined;
}

/** A date, a time or a timestamp in ISO spelling, with its offset if it has one. */
export function readMoment(text: string, style: DateStyle): string | undefined {
  if (SURELY_ISO.test(text)) return text;
  if (text.length > 60) return undefined;
  const clock = text.includes(':') ? CLOCK.exec(text) : null;
  if (!clock) return readDate(text, style);
  const [, hours, minutes = '', seconds = '00', fraction, half, zone] = clock;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  if (Number(hours) > (half ? 12 : 23) || Number(minutes) > 59 || Number(seconds) > 59)
    return undefined;
  const time = `${two(hour)}:${minutes}:${seconds}${fraction ? `.${fraction}` : ''}`;
  // Alone, 3:45 may as well be a duration or a score.
  if (clock.index === 0) return zone === undefined && /^\d\d:\d\d:/.test(text) ? time : undefined;
  const date = readDate(text.slice(0, clock.index), style);
  const digits = zone?.replace(/\D/g, '').padEnd(4, '0');
  const offset =
    digits && digits !== '0000'
      ? `${zone?.startsWith('-') ? '-' : '+'}${digits.slice(0, 2)}:${digits.slice(2)}`
      : '';
  return date && `${date} ${time}${offset}`;
}
