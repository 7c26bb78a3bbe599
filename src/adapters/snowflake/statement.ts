import type { RowStatement, StatementCallback } from 'snowflake-sdk';
import type { QueryResult } from '../../sql-text/catalog.js';
import { wireType } from './column-types.js';
import { exactText } from './values.js';

/**
 * With `streamResult` the driver reports a failed request as it is. Without, it sends the request
 * again, and hides the failure of an asynchronous one.
 */
export const completion = (
  start: (options: { complete: StatementCallback; streamResult: true }) => unknown,
): Promise<RowStatement> =>
  new Promise((resolve, reject) => {
    start({
      streamResult: true,
      complete(error, statement) {
        if (error) reject(error);
        else resolve(statement);
      },
    });
  });

/** A statement that has ended meanwhile is no error. */
export const cancelStatement = (statement: RowStatement | undefined): Promise<void> =>
  new Promise((resolve) => {
    if (!statement) resolve();
    statement?.cancel(() => {
      resolve();
    });
  });

/**
 * Only `fetchRows` gives the values as sent: every other way cuts timestamps to milliseconds. The
 * driver's types misdescribe it, and say that version 4 will drop it.
 */
interface SentRows {
  fetchRows(reader: {
    each(row: { values: readonly (string | null)[] }): void;
    end(error: Error | null | undefined): void;
  }): void;
}

export function resultOf(statement: RowStatement): Promise<QueryResult> {
  const columns = (statement.getColumns() ?? []).map((column) => ({
    name: column.getName(),
    type: wireType(column.getType(), column.getPrecision(), column.getScale()),
  }));
  const sent: (readonly (string | null)[])[] = [];
  return new Promise<void>((resolve, reject) => {
    (statement as unknown as SentRows).fetchRows({
      each(row) {
        sent.push(row.values);
      },
      end(error) {
        if (error) reject(error);
        else resolve();
      },
    });
  }).then(() => ({
    columns,
    rows: sent.map((row) => columns.map(({ type }, at) => exactText(type, row[at] ?? null))),
  }));
}
