import type { Column, QueryResult } from '../../sql-text/catalog.js';
import { parenthesized } from '../../sql-text/quoting.js';
import { executeImmediate } from './block.js';
import { catalogType } from './column-types.js';

/** The driver's `describeOnly` drops the length of a text, and widening a column needs it. */
export const describeStatement = (sql: string): string =>
  executeImmediate(`DECLARE
tidemark_columns RESULTSET;
BEGIN
SELECT * FROM ${parenthesized(sql)} LIMIT 0;
DESCRIBE RESULT LAST_QUERY_ID();
tidemark_columns := (SELECT "name", "type" FROM TABLE(RESULT_SCAN(LAST_QUERY_ID())));
RETURN TABLE(tidemark_columns);
END;`);

export const describedColumns = ({ rows }: QueryResult): Column[] =>
  rows.map(([name, type]) => {
    const collation = /^VARCHAR\S* COLLATE '([^']+)'/i.exec(type ?? '')?.[1];
    return { name: name ?? '', type: catalogType(type ?? ''), ...(collation && { collation }) };
  });
