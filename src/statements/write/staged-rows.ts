// Rows from a file, which holds a JSON array of texts on each line. They are read as C1, C2 and so on.
import type { Column } from '../../sql-text/catalog.js';
import { quoteText } from '../../sql-text/quoting.js';

const positions = (width: number): number[] => Array.from({ length: width }, (_, at) => at);

/** The embedded warehouse reads the file itself. */
export const fileRowsSql = (path: string, width: number): string =>
  `table(tidemark_rows(${quoteText(path)}, ${width}))`;

/** Any other is sent it piece by piece, into a table with these columns. */
export const stageColumnsSql = (width: number): string =>
  `(piece integer, place integer, ${positions(width)
    .map((at) => `c${at + 1} varchar`)
    .join(', ')})`;

/** One JSON text compiles far faster than as many VALUES. */
export function insertPieceSql(stage: string, width: number, piece: number, lines: string): string {
  const json = quoteText(`[${lines.trimEnd().replaceAll('\n', ',')}]`);
  const cells = positions(width).map((at) => `f.value[${at}]::varchar`);
  return `insert into ${stage} select ${piece}, f.index, ${cells.join(', ')} from table(flatten(input => parse_json(${json}))) f`;
}

export function castCellSql({ type }: Column, at: number): string {
  const cell = `c${at + 1}`;
  return `cast(${/^(variant|object|array)$/i.test(type) ? `parse_json(${cell})` : cell} as ${type})`;
}
