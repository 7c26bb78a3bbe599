import { qualified, type Relation } from '../../src/sql-text/quoting.js';
import type { Account } from './account.js';
import { SUCCESS, table, type Answer } from './answers.js';
import type { Running } from './queries.js';
import type { Reader } from './reader.js';
import { resolveName } from './sessions.js';
import { factsOf } from './tables.js';

const streams = new WeakMap<Account['engine'], Relation[]>();

const usedOf = (stream: Relation) => qualified({ ...stream, name: `${stream.name}$USED` });

/** What moves the offset of each stream that a statement reads. It must commit with that statement. */
export const consumingSql = ({ account }: Running, sql: string): string[] =>
  (streams.get(account.engine) ?? [])
    .filter(({ schema, name }) =>
      new RegExp(`\\b${schema}"?\\."?${name}\\b`, 'i').test(sql.replace(/'(?:[^']|'')*'/g, '')),
    )
    .map((stream) => `INSERT INTO ${usedOf(stream)} SELECT * FROM ${qualified(stream)}`);

/** A stream here gives the rows of its table that it has not given to a committed statement. */
export async function createStream(running: Running, reader: Reader): Promise<Answer> {
  const { account, session } = running;
  const relation = resolveName(session, reader.dottedName());
  reader.expect('ON TABLE');
  const source = factsOf(running, reader.dottedName()).relation;
  reader.expectEnd();
  const all = `SELECT * FROM ${qualified(source)}`;
  await session.engine.query(`CREATE TABLE ${usedOf(relation)} AS ${all} LIMIT 0`);
  await session.engine.query(
    `CREATE VIEW ${qualified(relation)} AS ${all} EXCEPT SELECT * FROM ${usedOf(relation)}`,
  );
  streams.set(account.engine, [...(streams.get(account.engine) ?? []), relation]);
  return SUCCESS;
}

export function showStreams({ account }: Running, reader: Reader): Answer {
  const wanted = reader.name();
  reader.expectEnd();
  return table(
    ['name', 'database_name', 'schema_name'],
    (streams.get(account.engine) ?? [])
      .filter(({ database }) => database === wanted)
      .map(({ database, schema, name }) => [name, database, schema]),
  );
}
