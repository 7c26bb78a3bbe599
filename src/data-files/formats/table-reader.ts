import type { Column } from '../../sql-text/catalog.js';
import { InputError } from '../../base/errors.js';
import { ColumnProfile, isNumeric, typeOf, type Reading, type Style } from './column-profile.js';
import type { Layout } from './layout.js';
import { type Cell, Damage } from './spreadsheet-damage.js';

export type Row = (string | null)[];

export interface FileColumn extends Column {
  /** It has no value at all, so its type says nothing. */
  readonly empty?: boolean;
  /** The value that made it text. */
  readonly odd?: Cell | undefined;
  /** A spreadsheet's day number, if the column is meant to hold dates. */
  readonly serial?: Cell | undefined;
  /** A warning, and the line that it is about. */
  readonly doubt?: Cell | undefined;
}

export interface Conclusion {
  readonly columns: FileColumn[];
  readonly normalise: (row: Row) => Row;
}

interface Numbered {
  readonly row: Row;
  readonly line: number;
}

const MISSING = new Set(['', 'NULL', 'null', '\\N']);
const TOTAL = /^\s*((grand|sub) ?)?(totals?|sum|summe|gesamt|totale?|totaal):?\s*$/i;

const isBlank = (cell: string): boolean => cell.trim() === '';

/** The name under which unquoted SQL finds the column, if it can. */
export const columnName = (written: string): string =>
  /^[a-z_][\w$]*$/i.test(written) ? written.toUpperCase() : written;

/** Takes a file's records one at a time, and then says what its columns are. */
export class TableReader {
  private readonly names: string[];
  private readonly profiles: ColumnProfile[];
  private readonly damages: Damage[];
  private line: number;
  /** The first and the last row are judged last: they may be units or totals rather than data. */
  private first: Numbered | undefined;
  private last: Numbered | undefined;

  constructor(
    private readonly layout: Layout,
    private readonly file: string,
    keepsText?: (name: string) => boolean,
    /** With it, a row that lacks only its last few values is padded with NULL, as dbt does. */
    private readonly onShortRow?: (line: number) => void,
  ) {
    this.line = layout.headerLine;
    this.names = layout.header.map((name, index) => columnName(name || `column${index + 1}`));
    this.profiles = this.names.map((name) => {
      const profile = new ColumnProfile();
      if (keepsText?.(name)) profile.readings = [];
      return profile;
    });
    this.damages = this.names.map(() => new Damage());
    const folded = this.names.map((name) => name.toUpperCase());
    const repeated = this.names.find((_, index) => folded.indexOf(folded[index] ?? '') < index);
    if (repeated !== undefined)
      this.refuse(`two columns are called "${repeated}"`, 'rename one', this.line);
  }

  /** The record's values, or nothing for a blank one. */
  observe(record: readonly string[]): Row | undefined {
    const line = ++this.line;
    for (const cell of record) if (cell.includes('\n')) this.line += cell.split('\n').length - 1;
    if (record.every(isBlank)) return undefined;
    const width = this.names.length;
    const named = this.layout.header.findLastIndex((name) => name !== '') + 1;
    // A row with half of the values or fewer is more likely a note.
    if (record.length < named && record.length * 2 > named && this.onShortRow)
      this.onShortRow(line);
    else if (
      record.length < named ||
      (record.length > width && !record.slice(width).every(isBlank))
    ) {
      this.refuse(
        `this row has ${record.length} values, and the header has ${width}: ${record.join(this.layout.delimiter).slice(0, 80)}`,
        'put quotes around a value that holds the delimiter, and remove any notes below the table',
        line,
      );
    }
    const row = this.names.map((_, index) => {
      const cell = record[index] ?? '';
      const text = cell.trim();
      if (text.length <= 4 && MISSING.has(text)) return null;
      this.damages[index]?.observe(text, line);
      return cell;
    });
    this.profile(this.last);
    if (this.first) this.last = { row, line };
    else this.first = { row, line };
    return row;
  }

  private profile(numbered: Numbered | undefined): void {
    numbered?.row.forEach((cell, index) => {
      if (cell !== null) this.profiles[index]?.observe(cell.trim(), numbered.line);
    });
  }

  /** The row's values that have no digit, in columns that otherwise hold numbers or times. */
  private misfits({ row }: Numbered): string[] {
    return row.flatMap((cell, index) => {
      const { isEmpty, readings } = this.profiles[index] ?? new ColumnProfile();
      const typed = !isEmpty && readings.some(({ style }) => style !== 'boolean');
      return typed && cell !== null && !/\d/.test(cell) ? [cell] : [];
    });
  }

  private judgeEnds({ first, last }: { first: Numbered; last: Numbered }): void {
    const units = this.misfits(first);
    if (units.length > 1 && !first.row.some((cell) => /\d/.test(cell ?? ''))) {
      this.refuse(
        `this row looks like units or a second header: ${units.join(', ')}`,
        'remove it',
        first.line,
      );
    }
    const label = last.row.find((cell) => cell !== null) ?? '';
    if (TOTAL.test(label) && (this.misfits(last).includes(label) || last.row.includes(null))) {
      this.refuse(`the last row looks like a total, not data: ${label}`, 'remove it', last.line);
    }
  }

  /** `keepsRegional` picks columns whose regional spellings stay text. */
  conclude(keepsRegional?: (name: string, style: Style) => boolean): Conclusion {
    const { first, last } = this;
    if (first && last) this.judgeEnds({ first, last });
    this.profile(first);
    this.profile(last);
    // A spreadsheet's unused columns have neither a name nor a value.
    const kept = this.profiles.flatMap((profile, index) => {
      if (profile.isEmpty && this.layout.header[index] === '') return [];
      const name = this.names[index] ?? '';
      const staysText = profile.readings.every(
        ({ isRegional, style }) =>
          isRegional && style !== 'boolean' && keepsRegional?.(name, style),
      );
      const reading = staysText ? undefined : this.choose(profile, name);
      const type = reading ? typeOf(reading) : 'VARCHAR';
      return [
        {
          name,
          type,
          index,
          empty: profile.isEmpty,
          odd: profile.odd,
          read: type === 'VARCHAR' ? undefined : reading?.read,
        },
      ];
    });
    return {
      columns: kept.map(({ name, type, empty, odd, index }) => {
        const damage = this.damages[index];
        return { name, type, empty, odd, serial: damage?.serial, doubt: damage?.doubt(name) };
      }),
      normalise: (row) =>
        kept.map(({ index, read }) => {
          const cell = row[index] ?? null;
          return cell !== null && read ? (read(cell.trim()) ?? null) : cell;
        }),
    };
  }

  /** Where a column reads two ways, the file's other columns decide, and then its delimiter. */
  private choose({ readings, doubt, isEmpty }: ColumnProfile, name: string): Reading | undefined {
    const [first, second] = readings;
    if (isEmpty) return undefined;
    if (!first || !second || !doubt) return first;
    const proven = readings.filter(({ style }) =>
      this.profiles.some(
        (other) => other.readings.length === 1 && other.readings[0]?.style === style,
      ),
    );
    if (proven.length === 1) return proven[0];
    const { delimiter } = this.layout;
    const numeric = isNumeric(first);
    if (numeric && (delimiter === ',' || (delimiter !== ';' && !doubt.text.includes(','))))
      return first;
    const [one = '', other = ''] = readings.map(({ read }) => read(doubt.text));
    return this.refuse(
      `"${doubt.text}" in column ${name} is ambiguous: it could be ${one} or ${other}`,
      numeric
        ? 'save the file with commas between values, a decimal point and no thousands separator'
        : 'nothing in the file tells the day from the month, so write dates as YYYY-MM-DD',
      doubt.line,
    );
  }

  private refuse(message: string, hint: string, line: number): never {
    throw new InputError(message, { hint, at: { file: this.file, line } });
  }
}
