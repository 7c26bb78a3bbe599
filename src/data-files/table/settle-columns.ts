import { InputError } from '../../base/errors.js';
import type { ColumnProfile, Found, Reading } from './column-profile.js';
import { type ReadSettings, spellSetting } from './source.js';

export interface SettledColumn {
  readonly profile: ColumnProfile;
  /** The type that holds its values exactly. A declared one may be narrower. */
  readonly type: string;
  /** Absent where values stay as they are written. */
  readonly reading?: Reading | undefined;
}

const NAMES_A_DATE = /(^|[ _-])(date|day|timestamp)$|[ _-](at|on|dt)$/i;
/** Text that is likely a number or a date, in a spelling that only a setting can vouch for. */
const NEEDS_A_SETTING =
  /^\d\d?(\/\d\d?\/|-[a-z]{3}-)\d\d\b|^-?[\d.]+,\d+$|^\([\d.,]+\)$|^[\d.,]+-$/i;

/** Decides each column. One that reads two ways follows those, of any file, that read only one. */
export function settleColumns(
  profiles: readonly ColumnProfile[],
  delimiters: readonly string[],
  settings: ReadSettings,
  remark: (file: string, text: string) => void,
): SettledColumn[] {
  const isSeed = settings.purpose === 'seed';
  const hasCommas = delimiters.every((delimiter) => delimiter === ',');
  const [decimal, dateFormat] = [
    spellSetting(settings, 'decimal'),
    spellSetting(settings, 'date_format'),
  ];
  // Without a fraction beside it, 192.168.100.200 or 123 456 789 is as likely an identifier.
  const findSound = ({ readings, declared }: ColumnProfile) => {
    if (declared || settings.decimal) return readings;
    const isSure = readings.some(({ seen, scale }) => !seen.has('groups') || scale > 0);
    return isSure ? readings.filter(({ style }) => style !== ',' || !hasCommas) : [];
  };
  const proven = new Set(
    profiles.map(findSound).flatMap((all) => (all.length === 1 ? all[0]?.style : [])),
  );

  function choose(profile: ColumnProfile, say: (found: Found, text: string) => void) {
    const { doubt, declared, name } = profile;
    const readings = findSound(profile);
    const [first, second] = readings;
    if (!first || !second || !doubt || first.style === 'stated') return first;
    const [shown, rival] = readings.filter(({ style }) => proven.has(style));
    if (shown && !rival) return shown;
    const isUsual =
      hasCommas ||
      (!doubt.text.includes(',') && (!delimiters.includes(';') || (isSeed && settings.delimiter)));
    if (first.family === 'number' && isUsual) return first;
    const both = `could be ${readings.map(({ read }) => read(doubt.text)).join(' or ')}`;
    const hint =
      first.family === 'number'
        ? `set ${decimal} to "." or ","`
        : `set ${dateFormat} to MM/DD/YYYY or DD/MM/YYYY`;
    if (!isSeed)
      throw new InputError(`"${doubt.text}" in column ${name} is ambiguous: it ${both}`, {
        hint,
        at: doubt,
      });
    say(
      doubt,
      `${both}, so ${declared ? 'it is the first, as on Snowflake' : 'the column is text'}: ${hint}`,
    );
    return declared ? first : undefined;
  }

  return profiles.map((profile) => {
    const { name, kinds, family, first, odd, firstWord, counts } = profile;
    const say = ({ file, line, text }: Found, what: string) => {
      const where = line === undefined ? '' : `, line ${line},`;
      remark(file, `${JSON.stringify(text.slice(0, 40))} in ${name}${where} ${what}`);
    };
    if (family === 'variant' || (!family && (kinds.size > 1 || kinds.has('nested'))))
      return { profile, type: 'VARIANT' };
    const reading = first && choose(profile, say);
    const type = reading && findType(reading, family !== undefined);
    if (reading && type) {
      const { converted } = reading;
      const isNumber = reading.family === 'number';
      if (converted && /^\d([.,]\d{1,5})?E\+1[1-9]$/.test(converted.text))
        say(converted, 'looks like a long number whose last digits a spreadsheet cut off');
      else if (converted && !(isNumber ? settings.decimal : settings.dateFormat))
        say(converted, `was read as ${reading.read(converted.text) ?? ''}, and others alike`);
      if (isNumber && !family && NAMES_A_DATE.test(name) && /^[2-5]\d{4}\b/.test(first.text))
        say(first, "looks like a spreadsheet's serial number for a date");
      return { profile, type, reading };
    }
    const unsound = profile.readings.length === 1 ? profile.readings[0]?.converted : undefined;
    const unsure =
      [odd, unsound].find((it) => it && NEEDS_A_SETTING.test(it.text)) ??
      (proven.has(',') ? unsound : undefined);
    const stray =
      counts.typed >= 2 * counts.words &&
      (firstWord ?? (odd !== first && !/^(0\d|\+)/.test(odd?.text ?? '') && odd));
    if (!family && unsure)
      say(
        unsure,
        `stays text: to convert it, set ${unsure.text.includes(',') || unsound ? decimal : dateFormat} or declare its type`,
      );
    else if (!family && odd && stray) say(stray, 'makes a column of numbers or dates text');
    return { profile, type: 'VARCHAR' };
  });
}

/** The type that holds every value exactly, with room for larger ones. */
function findType(
  { family, digits, scale, seen }: Reading,
  isDeclared: boolean,
): string | undefined {
  if (family === 'boolean') return 'BOOLEAN';
  if (family === 'time')
    return (
      (['TIME', 'TIMESTAMP_TZ', 'TIMESTAMP_NTZ'] as const).find((type) => seen.has(type)) ?? 'DATE'
    );
  const isExact = digits + scale <= (scale > 0 ? 38 : 37) && !seen.has('float');
  if (isDeclared && !isExact) return 'FLOAT';
  // So long a fraction was printed from a float, unless a float cannot hold it.
  if (!isDeclared && (!isExact || scale > 12) && !seen.has('long'))
    return digits > 0 ? 'FLOAT' : undefined;
  if (!isExact) return undefined;
  // The embedded warehouse keeps NUMBER(38,0), and any number of 18 digits, in 64 bits.
  if (scale <= 1 && !seen.has('fraction')) return digits <= 18 ? 'NUMBER(38,0)' : 'NUMBER(37,0)';
  return `NUMBER(${digits + scale <= 15 && scale <= 6 ? 18 : 38},${scale})`;
}
