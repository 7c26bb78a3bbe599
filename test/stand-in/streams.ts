import { qualified, type Relation } from '../../src/sql-text/quoting.js';
import type { Account } from './account.js';
import { SUCCESS, table, type Answer } from './answers.js';
import type { Running } from './queries.js';
import type { Reader } from './reader.js';
import { resolveName } from './sessions.js';
import { factsOf } from './tables.js';

const streams = new WeakMap<Account['engine'], Relation[]>();

/** A stream here has no offset: it always gives its table's rows. */
export async function createStream(running: Running, reader: Reader): Promise<Answer> {
  const { account, session } = running;
  const relation = resolveName(session, reader.dottedName());
  reader.expect('ON TABLE');
  const source = factsOf(running, reader.dottedName()).relation;
  reader.expectEnd();
  await session.engine.query(
    `CREATE VIEW ${qualified(relation)} AS SELECT * FROM ${qualified(source)}`,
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
