import { randomUUID } from 'node:crypto';
import { quoteName, type Relation } from '../../src/sql-text/quoting.js';
import type { Session } from '../../src/runner/ports/warehouse.js';
import type { Account, Place, SessionRecord } from './account.js';
import { SUCCESS, table, type Answer } from './answers.js';
import type { Query, Running } from './queries.js';
import type { Reader } from './reader.js';
import { compilationError } from './sql-error.js';
import { endTransaction, type Transaction } from './transactions.js';

export interface StandInSession {
  readonly record: SessionRecord;
  readonly engine: Session;
  /** By the client's request id. */
  readonly requests: Map<string, Query>;
  token: string;
  place: Place;
  transaction?: Transaction | undefined;
  /** What `LAST_QUERY_ID()` refers to. */
  last?: { readonly sql: string; readonly answer: Answer };
}

const TAG_LENGTH_MAX = 2000;

export async function openSession(
  account: Account,
  who: Pick<SessionRecord, 'user' | 'role' | 'warehouse'>,
): Promise<StandInSession> {
  const record = { id: account.sessions.length + 1, ...who, parameters: { ...account.defaults } };
  account.sessions.push(record);
  const engine = await account.engine.open({ tag: { kind: 'stand-in' } });
  return { record, engine, requests: new Map(), token: randomUUID(), place: account.place };
}

export const resolveName = ({ place }: StandInSession, parts: readonly string[]): Relation => ({
  database: parts.at(-3) ?? place.database,
  schema: parts.at(-2) ?? place.schema,
  name: parts.at(-1) ?? '',
});

export async function useSchema(
  session: StandInSession,
  parts: readonly string[],
): Promise<Answer> {
  const { database, schema } = resolveName(session, [...parts, '']);
  await session.engine.query(`USE SCHEMA ${quoteName(database)}.${quoteName(schema)}`);
  session.place = { database, schema };
  return SUCCESS;
}

/** However a session ends, its running queries are cancelled and its transaction is rolled back. */
export async function endSession(
  account: Account,
  session: StandInSession,
  how: 'logged out' | 'expired',
): Promise<void> {
  if (session.record.ended) return;
  session.record.ended = how;
  for (const query of session.requests.values()) query.cancel.abort();
  await Promise.all([...session.requests.values()].map(({ ended }) => ended));
  await endTransaction(account, session, 'ROLLBACK');
  await session.engine.close();
}

export function checkTag(tag: string): void {
  if (tag.length > TAG_LENGTH_MAX) throw compilationError("invalid value for 'QUERY_TAG'");
}

export function alterSession({ session }: Running, reader: Reader): Answer {
  const { parameters } = session.record;
  const changes: Record<string, string> = {};
  do {
    const name = reader.name();
    if (!(name in parameters)) throw compilationError(`invalid parameter '${name}'`);
    reader.expect('=');
    changes[name] = reader.takesOneOf('TRUE', 'FALSE')?.toLowerCase() ?? reader.value();
  } while (reader.takes(',') || !reader.done);
  checkTag(changes.QUERY_TAG ?? '');
  Object.assign(parameters, changes);
  return SUCCESS;
}

export function showParameters({ account, session }: Running, reader: Reader): Answer {
  const only = reader.takes('LIKE') ? reader.text().toUpperCase() : undefined;
  const level = reader.takesOneOf('IN SESSION', 'IN ACCOUNT');
  reader.expectEnd();
  const all = Object.entries(level === 'IN ACCOUNT' ? account.defaults : session.record.parameters);
  return table(
    ['key', 'value'],
    all.filter(([key]) => only === undefined || key === only),
  );
}
