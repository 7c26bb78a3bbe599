import { QueryError } from '../../base/errors.js';
import { quoteName } from '../../sql-text/quoting.js';
import type { Cursor } from '../cursor.js';
import { unsupported } from '../expr.js';
import { NO_CHANGE, type CatalogChange, type Translation } from '../plan.js';
import type { TranslationContext } from '../scope.js';
import { storedSchema } from '../storage-names.js';

type What = 'SCHEMA' | 'DATABASE';

/** The schema that is named, or PUBLIC of the database that is; and those of them that exist. */
function readPlace(cursor: Cursor, context: TranslationContext, what: What) {
  const [last = '', first = context.database] = cursor.path().reverse();
  const [database, schema] = what === 'DATABASE' ? [last, 'PUBLIC'] : [first, last];
  const own = context.hasSchema(database, schema) ? [schema] : [];
  const title = what === 'DATABASE' ? `Database '${database}'` : `Schema '${database}.${schema}'`;
  return {
    database,
    schema,
    title,
    found: what === 'DATABASE' ? context.schemasOf(database) : own,
  };
}

function changing(changes: readonly Extract<CatalogChange, { schema: string }>[]): Translation {
  const sql = changes.map(({ kind, database, schema }) => {
    const name = quoteName(storedSchema(database, schema));
    return kind === 'put-schema'
      ? `CREATE SCHEMA IF NOT EXISTS ${name}`
      : `DROP SCHEMA IF EXISTS ${name} CASCADE`;
  });
  return { kind: 'define', sql, changes };
}

const dropping = (database: string, schemas: readonly string[]) =>
  schemas.map((schema) => ({ kind: 'drop-schema', database, schema }) as const);

/** A database exists once it has a schema. */
export function createSchema(
  cursor: Cursor,
  context: TranslationContext,
  { what, replace, optional }: { what: What; replace: boolean; optional: boolean },
): Translation {
  const { database, schema, title, found } = readPlace(cursor, context, what);
  if (cursor.is('CLONE')) unsupported(`CREATE ${what} … CLONE`);
  cursor.skipRest();
  if (found.length > 0 && optional) return NO_CHANGE;
  if (found.length > 0 && !replace) throw new QueryError(`Catalog Error: ${title} already exists`);
  return changing([...dropping(database, found), { kind: 'put-schema', database, schema }]);
}

export function dropSchema(
  cursor: Cursor,
  context: TranslationContext,
  what: What,
  optional: boolean,
): Translation {
  const { database, title, found } = readPlace(cursor, context, what);
  cursor.takeAny('CASCADE', 'RESTRICT');
  if (found.length === 0 && !optional)
    throw new QueryError(`Catalog Error: ${title} does not exist`);
  return changing(dropping(database, found));
}

export function use(cursor: Cursor, context: TranslationContext): Translation {
  if (cursor.takeAny('WAREHOUSE', 'ROLE', 'SECONDARY')) {
    cursor.skipRest();
    return { kind: 'nothing' };
  }
  const word = cursor.takeAny('SCHEMA', 'DATABASE');
  const what = word === 'SCHEMA' || cursor.key(1) === '.' ? 'SCHEMA' : 'DATABASE';
  const { database, schema, title, found } = readPlace(cursor, context, what);
  if (found.length === 0) throw new QueryError(`Catalog Error: ${title} does not exist`);
  return { kind: 'use', database, schema };
}
