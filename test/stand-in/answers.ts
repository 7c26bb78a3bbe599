import type { QueryResult } from '../../src/sql-text/catalog.js';

export interface Answer extends QueryResult {
  /** The rows that DML changed. Absent for any other statement. */
  readonly changed?: number | undefined;
}

export const table = (names: readonly string[], rows: QueryResult['rows']): Answer => ({
  columns: names.map((name) => ({ name, type: 'VARCHAR' })),
  rows,
});

export const SUCCESS = table(['status'], [['Statement executed successfully.']]);
