import { compileDateFormat, DAY_FIRST, MONTH_FIRST, readMoment } from './dates.js';
import { fitsFloat, NOT_FINITE, readNumber } from './numbers.js';
import type { Cell, ReadSettings } from './source.js';

/** A value, and where it stands. */
export interface Found {
  readonly text: string;
  readonly file: string;
  readonly line: number | undefined;
}

export type Family = 'number' | 'time' | 'boolean' | 'variant' | 'text';

/** One way to read every value of a column, and what it has seen so far. */
export interface Reading {
  readonly family: Family;
  readonly style: string;
  readonly read: (text: string) => string | undefined;
  /** The most digits before the point, and after it. */
  digits: number;
  scale: number;
  /** The first value that it spells anew. */
  converted?: Found;
  readonly seen: Set<
    'fraction' | 'groups' | 'long' | 'float' | 'TIME' | 'TIMESTAMP_NTZ' | 'TIMESTAMP_TZ'
  >;
}

const FAMILIES: readonly (readonly [RegExp, Family])[] = [
  [/^(num|dec|\w*int(eger)?\b|float|double|real)/i, 'number'],
  [/^(date|time)/i, 'time'],
  [/^bool/i, 'boolean'],
  [/^(variant|object|array)/i, 'variant'],
];
const LOOKS_TYPED = /^[(+\-\p{Sc}]*\d[\d.,:/ T()%-]*$/u;
const UNIT = /[\p{Sc}%]/u;

function listReadings(declared: string | undefined, { decimal, dateFormat }: ReadSettings) {
  const isDeclared = declared !== undefined;
  const reading = (family: Family, style: string, read: Reading['read']): Reading => ({
    family,
    style,
    read,
    digits: 0,
    scale: 0,
    seen: new Set(),
  });
  const stated = dateFormat === undefined ? undefined : compileDateFormat(dateFormat);
  const spellings = stated ? { stated } : { 'month-first': MONTH_FIRST, 'day-first': DAY_FIRST };
  const takesEpochs = /^(timestamp|datetime)/i.test(declared ?? '');
  const truth = isDeclared ? /^(true|false|yes|no|on|off|[tfyn01])$/i : /^(true|false)$/i;
  return [
    reading('boolean', 'boolean', (text) =>
      truth.test(text) ? String(/^(t|y|on|1)/i.test(text)) : undefined,
    ),
    ...Object.entries(spellings).map(([style, each]: [string, RegExp[]]) =>
      reading(
        'time',
        style,
        (text) =>
          readMoment(text, each, isDeclared) ??
          (takesEpochs && /^\d{9,19}$/.test(text) ? text : undefined),
      ),
    ),
    ...(['.', ','] as const)
      .filter((mark) => mark === (decimal ?? mark))
      .map((mark) => reading('number', mark, (text) => readNumber(text, mark, isDeclared))),
  ];
}

/** JSON spells its numbers one way, whatever the file's text does. */
export const readCell = (reading: Reading, cell: NonNullable<Cell>): string | undefined =>
  typeof cell !== 'string' && cell.kind === 'number' && reading.family === 'number'
    ? readNumber(cell.text, '.', true)
    : reading.read((typeof cell === 'string' ? cell : cell.text).trim());

/** Narrows down, value by value, how a column can be read. Its memory does not grow with the rows. */
export class ColumnProfile {
  readings: Reading[];
  /** What the declared type asks for. */
  readonly family: Family | undefined;
  /** The kinds of its JSON values. */
  readonly kinds = new Set<string>();
  readonly units = new Set<string>();
  /** Its first value; the first that two readings disagree on; the one that left no reading. */
  first: Found | undefined;
  doubt: Found | undefined;
  odd: Found | undefined;
  /** How many values look like numbers or dates, and how many do not. */
  readonly counts = { typed: 0, words: 0 };
  firstWord: Found | undefined;

  constructor(
    readonly name: string,
    readonly heading: string,
    readonly declared: string | undefined,
    settings: ReadSettings,
  ) {
    this.family =
      (declared && (FAMILIES.find(([name]) => name.test(declared))?.[1] ?? 'text')) || undefined;
    this.readings = listReadings(declared, settings).filter(
      ({ family }) => family === (this.family ?? family),
    );
  }

  observe(cell: NonNullable<Cell>, found: Found): void {
    const { text } = found;
    this.first ??= found;
    if (typeof cell !== 'string') this.kinds.add(cell.kind);
    if (LOOKS_TYPED.test(text)) this.counts.typed++;
    else if (this.counts.words++ === 0) this.firstWord = found;
    if (this.readings.length === 0) return;
    const isString = typeof cell !== 'string' && cell.kind === 'string' && !this.declared;
    // Amounts in several currencies, or percentages among fractions, are not one kind of number.
    const { size } = this.units.add(UNIT.exec(text)?.[0] ?? '');
    const isMixed = size > (this.units.has('') && !this.units.has('%') ? 2 : 1);
    let earlier: string | undefined;
    this.readings = this.readings.filter((reading) => {
      const value =
        isMixed || (isString && reading.family !== 'time') ? undefined : readCell(reading, cell);
      if (value === undefined) return false;
      if (value !== (earlier ??= value)) this.doubt ??= found;
      if (reading.family === 'number') measureNumber(reading, value, found);
      if (reading.family === 'time') measureTime(reading, value, found);
      return true;
    });
    if (this.readings.length === 0) this.odd = found;
  }
}

function measureTime(reading: Reading, value: string, found: Found): void {
  if (!found.text.startsWith(value.slice(0, 10))) reading.converted ??= found;
  if (value[2] === ':') reading.seen.add('TIME');
  else if (/[+-]\d\d:\d\d$/.test(value)) reading.seen.add('TIMESTAMP_TZ');
  else if (value.length > 10 || value[4] !== '-') reading.seen.add('TIMESTAMP_NTZ');
}

function measureNumber(reading: Reading, value: string, found: Found): void {
  if (NOT_FINITE.test(value)) return void reading.seen.add('float');
  if (value !== found.text) {
    reading.converted ??= found;
    if ((reading.style === '.' ? /\d[^\d.,e]\d/i : /\d[^\d,e]\d/i).test(found.text))
      reading.seen.add('groups');
  }
  const point = value.indexOf('.');
  const digits = (point < 0 ? value.length : point) - Number(value.startsWith('-'));
  reading.digits = Math.max(reading.digits, digits);
  if (point >= 0) reading.scale = Math.max(reading.scale, value.length - point - 1);
  // Spreadsheets and data frames write the integer 7 as 7.0, and dbt reads that as an integer.
  if (point >= 0 && !value.endsWith('.0')) reading.seen.add('fraction');
  if (!reading.seen.has('long') && !fitsFloat(value)) reading.seen.add('long');
}
