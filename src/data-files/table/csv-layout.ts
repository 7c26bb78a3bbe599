import { parse } from 'csv-parse/sync';
import { refuse } from '../text-file.js';
import type { ReadSettings } from './source.js';

interface Sampled {
  readonly cells: string[];
  /** Where it ends. */
  readonly line: number;
}

const DELIMITERS = [',', ';', '\t', '|'];
const SEP_LINE = /^"?sep=(.)"?[,;\t]*\n/i;

export const isFilled = (cell: string): boolean => cell.trim() !== '';
export const isValue = (cell: string): boolean => /^\s*[+-]?\d[\d.,:/ T-]*$/.test(cell);
const extentOf = ({ cells }: Sampled): number => cells.findLastIndex(isFilled) + 1;

/** Like Python's reader, which dbt uses, it allows a quote inside a value, as in `5" pipe`. */
export function parserOptions(delimiter: string, { quote = '"', escape = quote }: ReadSettings) {
  const relaxed = { relax_column_count: true, relax_quotes: true };
  return { delimiter, quote, escape, record_delimiter: '\n', ...relaxed };
}

/** Finds the delimiter and the header in the start of a file, after the lines to skip. */
export function findLayout(start: string, file: string, settings: ReadSettings) {
  const named = SEP_LINE.exec(start)?.[1];
  const stated = settings.delimiter ?? named;
  const layouts = (stated === undefined ? DELIMITERS : [stated]).map((delimiter) => {
    const all = sample(start, parserOptions(delimiter, settings)).slice(named ? 1 : 0);
    const titles = settings.skip === undefined ? countTitles(all, delimiter) : 0;
    const [header, ...rows] = all.slice(titles);
    const width = header?.cells.length ?? 1;
    const matching = rows.filter(({ cells }) => cells.length === width).length;
    // Of two delimiters that fit, the one that gives more columns is the likelier.
    const score = width < 2 ? 0 : matching + width / (width + 1);
    return { delimiter, all, header, titles, score };
  });
  const [best, second] = layouts.toSorted((a, b) => b.score - a.score);
  if (!best?.header)
    refuse({ file }, 'the file has no header', 'start it with column names, and close every quote');
  // dbt splits at commas and knows no titles. Where that gives a whole table, a seed is that table.
  const [header, ...rows] = layouts[0]?.all ?? [];
  const isWhole = header && rows.every(({ cells }) => cells.length === header.cells.length);
  const hasLoneTitle = best.titles > 0 && best.all[0]?.cells.length === 1;
  if (settings.purpose === 'seed' && stated === undefined && hasLoneTitle && isWhole) {
    const other = `a title, if you set the seed's delimiter to ${JSON.stringify(best.delimiter)}`;
    const doubt = `line ${header.line} could be the header, as in dbt, or ${other}`;
    return { delimiter: ',', header, titles: 0, doubt };
  }
  const both = [best, second].map((it) => JSON.stringify(it?.delimiter)).join(' or ');
  const doubt = best.score > 0 && second?.score === best.score && `the delimiter could be ${both}`;
  if (doubt && settings.purpose === 'load') refuse({ file }, doubt, 'set --delimiter');
  return { ...best, header: best.header, doubt };
}

function sample(start: string, options: ReturnType<typeof parserOptions>): Sampled[] {
  const records: Sampled[] = [];
  const keep = (cells: string[], { lines }: { lines: number }) => {
    if (cells.some(isFilled)) records.push({ cells, line: lines });
    return cells;
  };
  try {
    parse(start, { ...options, to: 60, on_record: keep });
  } catch {
    // The sample may end inside a value. A real fault is reported when the whole file is read.
  }
  return records;
}

/** Rows above the header: they stop short of the table's last column, and something sets them apart. */
function countTitles(all: readonly Sampled[], delimiter: string): number {
  const usual = all.map(({ cells }) => cells.length).sort((a, b) => a - b)[all.length >> 1] ?? 1;
  const width = Math.min(usual, Math.max(...all.map(extentOf)));
  const isPhrase = /\S \S/.test(all[0]?.cells[0] ?? '');
  const count = all.findIndex((row) => extentOf(row) >= width);
  const titles = all.slice(0, Math.max(0, count));
  const [last, header, next] = [titles.at(-1), all[count], all[count + 1]];
  if (!last || !header || !next || header.cells.filter(isFilled).slice(0, 1).some(isValue))
    return 0;
  if (header.line > last.line + 1) return count;
  const isPadded = last.cells.length >= width;
  const isLone = titles.every((row) => extentOf(row) === 1);
  if (isPadded && !isLone) return 0;
  const headsValues = next.cells.some(isValue) && !header.cells.some(isValue);
  // To dbt, a lone cell above rows with another delimiter is the name of the only column.
  const isTitle = isLone && (width > 2 || isPhrase) && (isPadded || delimiter === ',');
  return headsValues || isTitle ? count : 0;
}
