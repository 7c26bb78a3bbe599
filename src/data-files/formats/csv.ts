import { parse } from 'csv-parse/sync';
import type { Column } from '../../sql-text/catalog.js';
import type { Place } from '../../base/errors.js';
import type { Style } from './column-profile.js';
import { csvFailure, findLayout, parserOptions } from './layout.js';
import { TableReader } from './table-reader.js';

export interface TableOptions {
  /** Without it, the delimiter is worked out from the text. */
  readonly delimiter?: string | undefined;
  /** Picks columns, by exact name, whose values stay text just as they are written. */
  readonly keepsText?: ((name: string) => boolean) | undefined;
  /** Picks columns whose decimal commas, or dates other than ISO's, stay text too. */
  readonly keepsRegional?: ((name: string, style: Style) => boolean) | undefined;
  /** Whether a row may lack its last few values. */
  readonly padsRows?: boolean | undefined;
  /** Told of padded rows, and of values that a spreadsheet seems to have changed. */
  readonly warn?: ((at: Place, text: string) => void) | undefined;
}

export interface CsvTable {
  /** A plain name is folded to upper case, and any other is kept as written. */
  readonly columns: Column[];
  /** Spelt so that a Snowflake cast to the column's type reads them. */
  readonly rows: (string | null)[][];
}

/** Reads delimited text as people save it, and infers the type of each column. */
export function parseTable(text: string, file: string, options: TableOptions = {}): CsvTable {
  const clean = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const layout = findLayout(clean, file, options.delimiter);
  const shortLines: number[] = [];
  const onShortRow = options.padsRows ? (line: number) => void shortLines.push(line) : undefined;
  const reader = new TableReader(layout, file, options.keepsText, onShortRow);
  let records: string[][];
  try {
    records = parse(clean, parserOptions(layout));
  } catch (error) {
    throw csvFailure(error, file);
  }
  const rows = records.map((record) => reader.observe(record)).filter((row) => row !== undefined);
  const { columns, normalise } = reader.conclude(options.keepsRegional);
  const [line, ...later] = shortLines;
  if (line !== undefined) {
    const rows = later.length === 0 ? 'this row has' : `this row and ${later.length} more have`;
    options.warn?.(
      { file, line },
      `${rows} fewer values than the header, so the last columns are NULL`,
    );
  }
  for (const { doubt } of columns)
    if (doubt) options.warn?.({ file, line: doubt.line }, doubt.text);
  return { columns: columns.map(({ name, type }) => ({ name, type })), rows: rows.map(normalise) };
}
