import type { Column } from '../sql-text/catalog.js';
import { quoteName, quoteText } from '../sql-text/quoting.js';

/** Snowflake limits the rows of one VALUES clause. */
const ROWS_PER_CLAUSE = 10_000;
export const SEMI_STRUCTURED = /^(variant|object|array)$/i;

/** A query that gives exactly these rows. Values are text that a cast to the column's type reads. */
export function valuesQuery(
  columns: readonly Column[],
  rows: readonly (readonly (string | null)[])[],
): string {
  const list = columns.map(({ name, type }, index) => {
    const text = `cast(column${index + 1} as varchar)`;
    const value = SEMI_STRUCTURED.test(type) ? `parse_json(${text})` : text;
    return `cast(${value} as ${type}) as ${quoteName(name)}`;
  });
  const select = (some: typeof rows) => {
    const tuples = some.map((row) => row.map((cell) => (cell === null ? 'null' : quoteText(cell))));
    return `select ${list.join(', ')}\nfrom (values\n(${tuples.map(String).join('),\n(')}))`;
  };
  if (rows.length === 0) return `${select([columns.map(() => null)])} where false`;
  return Array.from({ length: Math.ceil(rows.length / ROWS_PER_CLAUSE) }, (_, index) =>
    select(rows.slice(index * ROWS_PER_CLAUSE, (index + 1) * ROWS_PER_CLAUSE)),
  ).join('\nunion all\n');
}
