import type { Options } from 'csv-parse';
import { CsvError, parse } from 'csv-parse/sync';
import { InputError } from '../../base/errors.js';

export interface Layout {
  readonly delimiter: string;
  /** The header's cells. An empty one has no name. */
  readonly header: readonly string[];
  /** The line on which the header ends. */
  readonly headerLine: number;
  /** A space follows every delimiter, and is no part of the value. */
  readonly spaced: boolean;
}

interface SampleRecord {
  readonly cells: string[];
  readonly line: number;
}

const DELIMITERS = [',', ';', '\t', '|'];
const SAMPLE_RECORDS = 200;
const SEP_LINE = /^"?sep=(.)"?[,;\t]*\n/i;

const isFilled = (cell: string): boolean => cell.trim() !== '';
const isValue = (cell: string): boolean => /^\s*[+-]?\d[\d.,:/ T-]*$/.test(cell);

const isName = (cell: string): boolean => /^\s*[\p{L}_][\p{L}\d_ ]*$/u.test(cell);

const BASE = { relax_column_count: true, relax_quotes: true, record_delimiter: '\n' };

/** Reads the records below the header, blank ones included, so that lines can be counted. */
export const parserOptions = ({ delimiter, headerLine, spaced }: Layout): Options => ({
  ...BASE,
  delimiter,
  from_line: headerLine + 1,
  ltrim: spaced,
});

export function csvFailure(error: unknown, file: string): unknown {
  if (!(error instanceof CsvError)) return error;
  const unclosed = error.code === 'CSV_QUOTE_NOT_CLOSED';
  return new InputError(unclosed ? 'a quoted value is never closed' : error.message, {
    hint: 'close the quote, and write a quote inside a value twice',
    at: { file, line: Number(error.lines) },
    cause: error,
  });
}

/** Finds the delimiter and the header in the start of a text whose lines end in `\n`. */
export function findLayout(text: string, file: string, given?: string): Layout {
  const declared = SEP_LINE.exec(text)?.[1];
  const chosen = given ?? declared;
  const readings = (chosen === undefined ? DELIMITERS : [chosen])
    .map((delimiter) => reading(sample(text, delimiter, declared ? 2 : 1), delimiter))
    .sort((a, b) => b.score - a.score);
  const [best, second] = readings;
  const header = best?.records[0];
  if (!best || !header) {
    throw new InputError('the file has no header', {
      hint: 'start it with a line of column names, and close every quote',
      at: { file },
    });
  }
  const at = { file, line: header.line };
  if (best.score > 0 && second?.score === best.score) {
    const [one, other] = [best, second].map(({ delimiter }) => JSON.stringify(delimiter));
    throw new InputError(`the delimiter could be ${one ?? ''} or ${other ?? ''}`, {
      hint: `add a first line such as sep=${second.delimiter}`,
      at,
    });
  }
  if (header.cells.filter(isFilled).every(isValue)) {
    throw new InputError(
      `the first row holds values, not names: ${header.cells.join(best.delimiter)}`,
      {
        hint: 'start the file with a line of column names',
        at,
      },
    );
  }
  // With one column, a decimal comma must not split a value.
  const delimiter = best.score === 0 && chosen === undefined ? '\x1f' : best.delimiter;
  const later = header.cells.slice(1);
  const spaced =
    delimiter !== '\t' && later.length > 0 && later.every((cell) => cell.startsWith(' '));
  const names = header.cells.map((cell) => cell.trim().replace(/^"(.*)"$/, '$1'));
  return { delimiter, header: names, headerLine: header.line, spaced };
}

function sample(text: string, delimiter: string, firstLine: number): SampleRecord[] {
  const records: SampleRecord[] = [];
  const keep = (cells: string[], { lines }: { lines: number }): string[] => {
    if (cells.some(isFilled)) records.push({ cells, line: lines });
    return cells;
  };
  try {
    parse(text.slice(0, 1 << 20), {
      ...BASE,
      delimiter,
      from_line: firstLine,
      to: SAMPLE_RECORDS,
      on_record: keep,
    });
  } catch {
    // The sample may end inside a value. A real fault is reported when the whole text is read.
  }
  return records;
}

/** The records from the header on, and how well the delimiter explains them: 0 for one column. */
function reading(all: SampleRecord[], delimiter: string) {
  const widths = all.map(({ cells }) => cells.length).sort((a, b) => a - b);
  const width = widths[widths.length >> 1] ?? 1;
  const filled = ({ cells }: SampleRecord): number => cells.filter(isFilled).length;
  const fullest = Math.min(width, Math.max(0, ...all.map(filled)));
  const isTitle = (record: SampleRecord, index: number): boolean => {
    const below = all[index + 1];
    if (!below) return false;
    // A title with a delimiter in it is told from a header by the blank line, or the names, under it.
    if (
      (below.line > record.line + 1 || below.cells.every(isName)) &&
      record.cells.length < width &&
      record.cells.some((cell) => /\S \S/.test(cell)) &&
      !below.cells.some(isValue)
    )
      return true;
    return filled(record) * 2 <= fullest && (filled(record) === 1 || filled(record) * 2 < fullest);
  };
  let start = Math.max(
    0,
    all.findIndex((record, index) => !isTitle(record, index)),
  );
  // What looked like a title was the header, if the row below it holds values.
  if (start > 0 && all[start]?.cells.some(isValue) && all[start - 1]?.cells.length === width)
    start--;
  else if (start > 0 && all[start]?.cells.filter(isFilled).every(isValue)) start--;
  if (width === 1 && isSingleTitle(all)) start = 1;
  const records = all.slice(start);
  const columns = records[0]?.cells.length ?? 1;
  const matching = records.filter(({ cells }) => cells.length === columns).length;
  // Of two delimiters that fit, the one that gives more columns is the likelier.
  return { delimiter, records, score: columns < 2 ? 0 : matching + columns / (columns + 1) };
}

/** Above a single column, a title is a phrase with a blank line and then a name under it. */
function isSingleTitle([first, second, third]: SampleRecord[]): boolean {
  if (!first || !second || !third || second.line === first.line + 1) return false;
  return /\S \S/.test(first.cells[0] ?? '') && /^[\p{L}_]\w*$/u.test(second.cells[0] ?? '');
}
