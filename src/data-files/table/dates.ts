const MONTHS =
  'january february march april may june july august september october november december'.split(
    ' ',
  );
const CLOCK =
  /(?:T|,? +|^)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?([ap]m)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;
const SURELY_ISO =
  /^[12]\d{3}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])( ([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,9})?)?$/;

/** Spellings with one meaning. None has a year of two digits: 20-11-45 is as likely a code. */
const UNMISTAKABLE = [
  /^(?<y>\d{4})([-/.])(?<m>\d\d?)\2(?<d>\d\d?)$/,
  /^(?:[a-z]{3,9}, )?(?<d>\d\d?)(?:st|nd|rd|th|\.)?[ /-]?(?<m>[a-z]{3,9})\.?,?[ /-]?(?<y>\d{4})$/i,
  /^(?:[a-z]{3,9}, )?(?<m>[a-z]{3,9})\.?[ -](?<d>\d\d?)(?:st|nd|rd|th)?,?[ -](?<y>\d{4})$/i,
  /^(?<d>\d\d?)\.(?<m>\d\d?)\.(?<y>(?:19|20)\d\d)$/,
];
export const MONTH_FIRST = [...UNMISTAKABLE, /^(?<m>\d\d?)([-/])(?<d>\d\d?)\2(?<y>\d{4})$/];
export const DAY_FIRST = [...UNMISTAKABLE, /^(?<d>\d\d?)([-/.])(?<m>\d\d?)\2(?<y>\d{4})$/];

const FIELDS: readonly (readonly [RegExp, string])[] = [
  [/^(YYYY|%Y)$|^yyyy$/, '(?<y>\\d{4})'],
  [/^(YY|%y)$/i, '(?<y>\\d\\d)'],
  [/^(MMMM?|MON|%b)$/i, '(?<m>[a-z]{3,9})'],
  [/^(MM?|%m)$/i, '(?<m>\\d\\d|\\b\\d\\b)'],
  [/^(DD?|%d)$/i, '(?<d>\\d\\d|\\b\\d\\b)'],
];

/** The spellings for a format in Snowflake's or strftime's letters. A time may follow any date. */
export function compileDateFormat(format: string): RegExp[] | undefined {
  const parts = format.replace(/[ T](HH|%[HI]).*/i, '').match(/MON|Y+|M+|D+|%.|./gi) ?? [];
  const pattern = parts
    .map((part) => FIELDS.find(([name]) => name.test(part))?.[1] ?? part.replace(/\W/g, '\\$&'))
    .join('');
  const fields = pattern.match(/(?<=\(\?<)./g) ?? [];
  if (fields.sort().join('') !== 'dmy') return undefined;
  return [new RegExp(`^${pattern}$`, 'i'), ...UNMISTAKABLE.slice(0, 3)];
}

const two = (value: number | string): string => String(value).padStart(2, '0');

function readDate(text: string, spellings: readonly RegExp[]): string | undefined {
  const { y, m = '', d } = spellings.find((each) => each.test(text))?.exec(text)?.groups ?? {};
  if (y === undefined) return undefined;
  // Two-digit years run from 1970 to 2069, as in Snowflake.
  const year = y.length > 2 ? y : `${Number(y) < 70 ? 20 : 19}${y}`;
  const month = Number(m) || MONTHS.findIndex((name) => name.startsWith(m.toLowerCase())) + 1;
  const date = `${year}-${two(month)}-${two(Number(d))}`;
  return year !== '0000' && new Date(date).getUTCDate() === Number(d) ? date : undefined;
}

/** A date, a time or a timestamp in ISO spelling, with its offset unless that is UTC's. */
export function readMoment(text: string, spellings: readonly RegExp[], isDeclared: boolean) {
  if (SURELY_ISO.test(text)) return text;
  if (text.length > 60) return undefined;
  const clock = text.includes(':') ? CLOCK.exec(text) : null;
  if (!clock) return readDate(text, spellings);
  const [, hours, minutes = '', seconds = '00', fraction, half, zone = ''] = clock;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  if (Number(hours) > (half ? 12 : 23) || Number(minutes) > 59 || Number(seconds) > 59)
    return undefined;
  const time = `${two(hour)}:${minutes}:${seconds}${fraction ? `.${fraction}` : ''}`;
  // Alone, 03:45:10 may as well be a duration.
  if (clock.index === 0) return isDeclared && zone === '' ? time : undefined;
  const date = readDate(text.slice(0, clock.index), spellings);
  const digits = zone.replace(/\D/g, '').padEnd(4, '0');
  const offset =
    digits === '0000' ? '' : `${zone.charAt(0)}${digits.slice(0, 2)}:${digits.slice(2)}`;
  return date && `${date} ${time}${offset}`;
}
