import type { Cell } from './spreadsheet-damage.js';
import { CURRENCY, readMoment, readNumber, type DateStyle, type NumberStyle } from './spellings.js';

export type Style = NumberStyle | DateStyle;

/** One way to read every value of a column. */
export interface Reading {
  readonly style: Style | 'boolean';
  readonly read: (text: string) => string | undefined;
  /** The longest normalised value, before its point and after it. */
  digits: number;
  scale: number;
  /** Some value has a decimal comma, or is a date that is not spelt as in ISO. */
  isRegional: boolean;
  readonly shapes: Set<'float' | 'date' | 'time' | 'timestamp' | 'instant'>;
}

const reading = (style: Reading['style'], read: Reading['read']): Reading => ({
  style,
  read,
  digits: 0,
  scale: 0,
  isRegional: false,
  shapes: new Set(),
});

export const isNumeric = ({ style }: Reading): boolean => style === 'point' || style === 'comma';

/** Narrows down, value by value, how a column can be read. Its memory does not grow with the rows. */
export class ColumnProfile {
  /** At most two are left once there is a value: the two conventions of one type. */
  readings = [
    reading('boolean', (text) => (/^(true|false)$/i.test(text) ? text.toLowerCase() : undefined)),
    reading('point', (text) => readNumber(text, 'point')),
    reading('comma', (text) => readNumber(text, 'comma')),
    reading('month-first', (text) => readMoment(text, 'month-first')),
    reading('day-first', (text) => readMoment(text, 'day-first')),
  ];
  isEmpty = true;
  /** The first value that means different things under the readings that are left. */
  doubt: Cell | undefined;
  /** The value that left no reading, and so made the column text. */
  odd: Cell | undefined;

  private currency: string | undefined;

  observe(text: string, line: number): void {
    this.isEmpty = false;
    if (this.readings.length === 0) return;
    // Amounts in several currencies are not one kind of number.
    const currency = CURRENCY.exec(text)?.[0];
    if (currency && currency !== (this.currency ??= currency)) this.readings = [];
    let first: string | undefined;
    for (const candidate of this.readings) {
      const value = candidate.read(text);
      if (value === undefined) {
        this.readings = this.readings.filter((other) => other !== candidate);
        continue;
      }
      measure(candidate, value);
      candidate.isRegional ||= isRegional(candidate, text, value);
      first ??= value;
      if (value !== first) this.doubt ??= { text, line };
    }
    if (this.readings.length === 0) this.odd = { text, line };
  }
}

function isRegional({ style }: Reading, text: string, value: string): boolean {
  if (text === value || style === 'boolean' || style === 'point') return false;
  return style === 'comma' ? text.includes(',') : !text.startsWith(value.slice(0, 10));
}

function measure(candidate: Reading, value: string): void {
  if (candidate.style === 'boolean') return;
  if (!isNumeric(candidate)) {
    const timestamp = '+-'.includes(value.charAt(value.length - 6)) ? 'instant' : 'timestamp';
    candidate.shapes.add(value[2] === ':' ? 'time' : value.length === 10 ? 'date' : timestamp);
  } else if (/e/i.test(value)) candidate.shapes.add('float');
  else {
    const point = value.indexOf('.');
    candidate.digits = Math.max(
      candidate.digits,
      (point < 0 ? value.length : point) - Number(value.startsWith('-')),
    );
    if (point >= 0) candidate.scale = Math.max(candidate.scale, value.length - point - 1);
  }
}

/** The Snowflake type that holds every value exactly, with room for larger ones. */
export function typeOf(chosen: Reading): string {
  const { style, digits, scale, shapes } = chosen;
  if (style === 'boolean') return 'BOOLEAN';
  if (!isNumeric(chosen)) {
    if (shapes.has('time')) return shapes.size === 1 ? 'TIME' : 'VARCHAR';
    return shapes.has('instant')
      ? 'TIMESTAMP_TZ'
      : shapes.has('timestamp')
        ? 'TIMESTAMP_NTZ'
        : 'DATE';
  }
  // So long a fraction was printed from a float.
  if (shapes.has('float') || scale > 12) return 'FLOAT';
  if (digits + scale > 37) return 'VARCHAR';
  // The embedded warehouse keeps NUMBER(38,0), and any number of 18 digits, in 64 bits.
  if (scale === 0) return digits <= 18 ? 'NUMBER(38,0)' : 'NUMBER(37,0)';
  return `NUMBER(${digits + scale <= 15 && scale <= 6 ? 18 : 38},${scale})`;
}
