import { quoteName, quoteText } from '../../sql-text/quoting.js';
import { cursorOver, type Cursor } from '../cursor.js';
import { unsupported } from '../expr.js';
import type { Translation } from '../plan.js';
import { existing, relationAt, type ColumnScope } from '../scope.js';
import { query } from '../syntax/grammar.js';
import { storedTable } from '../syntax/views.js';
import { snowflakeType } from '../types.js';

const asQuery = (sql: string, scope: ColumnScope): Translation => ({
  kind: 'query',
  ...query(cursorOver(sql), scope),
});

const KINDS = new Map([
  ['TABLES', "table_type = 'BASE TABLE'"],
  ['VIEWS', "table_type = 'VIEW'"],
  ['OBJECTS', 'true'],
]);

/** SHOW TABLES, VIEWS, OBJECTS and SCHEMAS, with the columns that mean something locally. */
export function show(cursor: Cursor, scope: ColumnScope): Translation {
  cursor.take('TERSE');
  const what = cursor.name();
  const kind = what === 'SCHEMAS' ? '' : (KINDS.get(what) ?? unsupported(`SHOW ${what}`));
  const pattern = quoteText(cursor.take('LIKE') ? cursor.string() : '%');
  const within = cursor.take('IN') ? cursor.takeAny('DATABASE', 'SCHEMA') : undefined;
  const path = cursor.done ? [] : cursor.path();
  const wholeDatabase = within === 'DATABASE' || what === 'SCHEMAS';
  const { database, schema } = relationAt(scope.context, [
    ...path,
    ...(wholeDatabase ? ['', ''] : ['']),
  ]);
  const catalog = `${quoteName(database)}.information_schema`;
  const sql =
    what === 'SCHEMAS'
      ? `select schema_name "name", catalog_name "database_name" from ${catalog}.schemata where schema_name ilike ${pattern}`
      : `select table_name "name", table_catalog "database_name", table_schema "schema_name", replace(table_type, 'BASE ') "kind"
         from ${catalog}.tables where ${kind} and table_name ilike ${pattern}
         ${wholeDatabase ? '' : `and table_schema = ${quoteText(schema)}`}`;
  return asQuery(`${sql} order by 1`, scope);
}

export function describe(cursor: Cursor, scope: ColumnScope): Translation {
  if (!cursor.takeAny('TABLE', 'VIEW')) unsupported(`DESCRIBE ${cursor.key()}`);
  const { context } = scope;
  const { fields } = storedTable(context, existing(context, relationAt(context, cursor.path())));
  const rows = fields.map(({ name, type }) => `(${quoteText(name)}, '${snowflakeType(type)}')`);
  return asQuery(
    `select column1 "name", column2 "type", 'COLUMN' "kind" from values ${rows.join(', ')}`,
    scope,
  );
}
