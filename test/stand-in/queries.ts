import { randomUUID } from 'node:crypto';
import type { QueryResult } from '../../src/sql-text/catalog.js';
import type { Account, StatementRecord } from './account.js';
import { takeFault } from './faults.js';
import { checkTag, type StandInSession } from './sessions.js';
import { asSqlError, type SqlError } from './sql-error.js';
import { runStatement } from './statements.js';

export interface Query {
  readonly record: StatementRecord;
  readonly cancel: AbortController;
  readonly statusesFirst: string[];
  /** Never rejects. */
  ended: Promise<void>;
  result?: QueryResult;
  error?: SqlError;
}

export interface Running {
  readonly account: Account;
  readonly session: StandInSession;
  readonly query: Query;
}

export function startQuery(
  account: Account,
  session: StandInSession,
  { sql, describeOnly, tag }: { sql: string; describeOnly?: boolean; tag?: string | undefined },
): Query {
  const record: StatementRecord = {
    queryId: randomUUID(),
    session: session.record.id,
    sql,
    setUp: session.requests.size === 0 && sql.startsWith('ALTER SESSION'),
    tag: tag ?? session.record.parameters.QUERY_TAG ?? '',
    warehouse: session.record.warehouse,
    executed: [],
    status: 'RUNNING',
  };
  const statusesFirst = [...(takeFault(account.faults, 'statuses', sql)?.statuses ?? [])];
  const cancel = new AbortController();
  const query: Query = { record, cancel, statusesFirst, ended: Promise.resolve() };
  account.statements.push(record);
  account.queries.set(record.queryId, query);

  async function run(): Promise<void> {
    try {
      checkTag(record.tag);
      query.result = describeOnly
        ? { columns: await session.engine.describe(sql), rows: [] }
        : await runStatement({ account, session, query }, sql);
      record.status = 'SUCCESS';
    } catch (error) {
      query.error = asSqlError(error);
      record.status = 'FAILED_WITH_ERROR';
    }
  }
  query.ended = run();
  return query;
}
