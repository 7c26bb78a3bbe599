import { qualified } from '../../src/sql-text/quoting.js';
import { SUCCESS, table, type Answer } from './answers.js';
import type { Running } from './queries.js';
import type { Reader } from './reader.js';
import { factsOf } from './tables.js';

const KINDS = ['TABLE', 'VIEW', 'DYNAMIC TABLE', 'ICEBERG TABLE'];

/** Grants on tables and views are kept, and never enforced. */
export function grant(running: Running, reader: Reader): Answer {
  const granting = reader.takesOneOf('GRANT', 'REVOKE') === 'GRANT';
  const privileges = reader.list(() => reader.until(',', 'ON').toUpperCase());
  reader.expect('ON');
  reader.takesOneOf(...KINDS);
  const { grants } = factsOf(running, reader.dottedName());
  reader.expect(granting ? 'TO' : 'FROM');
  reader.takes('ROLE');
  // One role: Snowflake takes no list here.
  const role = reader.name();
  reader.expectEnd();
  for (const privilege of privileges)
    grants[granting ? 'add' : 'delete'](`${privilege} TO ${role}`);
  return SUCCESS;
}

export function showGrants(running: Running, reader: Reader): Answer {
  const kind = reader.takesOneOf(...KINDS) ?? 'TABLE';
  const { relation, grants } = factsOf(running, reader.dottedName());
  reader.expectEnd();
  const owner = `OWNERSHIP TO ${running.session.record.role?.toUpperCase() ?? 'PUBLIC'}`;
  return table(
    ['created_on', 'privilege', 'granted_on', 'name', 'granted_to', 'grantee_name'],
    [owner, ...grants].map((each) => {
      const [privilege, role] = each.split(' TO ');
      return [null, privilege, kind, qualified(relation), 'ROLE', role];
    }),
  );
}
