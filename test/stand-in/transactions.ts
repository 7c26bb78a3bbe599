import type { QueryResult } from '../../src/sql-text/catalog.js';
import type { Account } from './account.js';
import { releaseLocks } from './locks.js';
import type { StandInSession } from './sessions.js';
import { SqlError } from './sql-error.js';

/**
 * DuckDB keeps one snapshot for a whole transaction and gives it up at the first error. Snowflake
 * does neither, so the transaction's writes are kept here, to be run again on a new snapshot.
 */
export interface Transaction {
  readonly writes: string[];
  /** Whether the engine holds a transaction with all of `writes` in it. */
  applied: boolean;
  aborted: boolean;
}

export function beginTransaction(session: StandInSession): void {
  session.transaction ??= { writes: [], applied: false, aborted: false };
}

export async function dropSnapshot({ engine, transaction }: StandInSession): Promise<void> {
  if (!transaction?.applied) return;
  transaction.applied = false;
  await engine.query('ROLLBACK');
}

/** A failed statement undoes only itself, and leaves the transaction open. */
export async function noteFailure(session: StandInSession): Promise<void> {
  if (!session.transaction) return;
  session.transaction.aborted ||= session.record.parameters.TRANSACTION_ABORT_ON_ERROR === 'true';
  await dropSnapshot(session);
}

async function apply({ engine }: StandInSession, transaction: Transaction): Promise<void> {
  if (transaction.aborted) {
    throw new SqlError('000670', '57014', 'The transaction is aborted, and must be closed.');
  }
  if (transaction.applied) return;
  await engine.query('BEGIN');
  transaction.applied = true;
  for (const sql of transaction.writes) await engine.query(sql);
}

export async function read(session: StandInSession, sql: string): Promise<QueryResult> {
  if (session.transaction) await apply(session, session.transaction);
  return session.engine.query(sql);
}

export async function endTransaction(
  account: Account,
  session: StandInSession,
  how: 'COMMIT' | 'ROLLBACK',
): Promise<void> {
  const { transaction } = session;
  try {
    if (how === 'ROLLBACK' || !transaction || transaction.aborted) {
      await dropSnapshot(session);
      return;
    }
    await apply(session, transaction);
    await session.engine.query('COMMIT');
  } finally {
    session.transaction = undefined;
    releaseLocks(account, session);
  }
}
