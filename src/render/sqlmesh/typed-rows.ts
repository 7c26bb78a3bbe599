import type { TypedColumn } from '../../manifest/code.js';
import { foldName } from '../../sql-text/quoting.js';
import { valuesQuery } from '../values-query.js';

/** A query that gives these rows, under columns as the user wrote them. */
export const rowsQuery = (
  columns: readonly TypedColumn[],
  rows: readonly (readonly (string | null)[])[],
): string =>
  valuesQuery(
    columns.map(({ name, type }) => ({ name: foldName(name), type })),
    rows,
  );

/** The query with exactly these columns, in this order and of these types. Its lines do not move. */
export const withColumns = (columns: readonly TypedColumn[], sql: string): string =>
  `SELECT ${columns.map(({ name, type }) => `CAST(${name} AS ${type}) AS ${name}`).join(', ')} FROM (${sql}\n) AS tidemark_typed`;
