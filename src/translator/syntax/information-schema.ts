import { quoteName, type Relation } from '../../sql-text/quoting.js';
import { duckText, unsupported } from '../expr.js';
import type { TranslatedTable } from '../rows.js';
import type { SessionContext } from '../scope.js';
import { INSTANT, INT, TEXT, type Type } from '../types.js';

type Columns = Record<string, string | readonly [string, Type]>;

const DATABASE = "split_part(schema_name, '.', 1)";
const SCHEMA = "substr(schema_name, strpos(schema_name, '.') + 1)";
const PLACE = { TABLE_CATALOG: DATABASE, TABLE_SCHEMA: SCHEMA, TABLE_NAME: 'table_name' };
const VIEWS = '(SELECT schema_name, view_name AS table_name, comment FROM duckdb_views())';
const DATA_TYPE =
  "CASE data_type WHEN 'VARCHAR' THEN 'TEXT' WHEN 'DOUBLE' THEN 'FLOAT' WHEN 'BLOB' THEN 'BINARY' " +
  "WHEN 'JSON' THEN 'VARIANT' WHEN 'TIMESTAMP' THEN 'TIMESTAMP_NTZ' " +
  "WHEN 'TIMESTAMP WITH TIME ZONE' THEN 'TIMESTAMP_LTZ' " +
  "ELSE CASE WHEN regexp_matches(data_type, 'INT|DECIMAL') THEN 'NUMBER' ELSE data_type END END";

const CATALOG = new Map<string, readonly [string, Columns]>([
  ['SCHEMATA', ['duckdb_schemas()', { CATALOG_NAME: DATABASE, SCHEMA_NAME: SCHEMA }]],
  ['VIEWS', [VIEWS, { ...PLACE, VIEW_DEFINITION: "comment ->> '$.view.text'" }]],
  [
    'TABLES',
    [
      `(SELECT schema_name, table_name, comment, 'BASE TABLE' AS kind FROM duckdb_tables() UNION ALL SELECT *, 'VIEW' FROM ${VIEWS})`,
      {
        ...PLACE,
        TABLE_TYPE:
          "CASE WHEN (comment ->> 'kind') = 'dynamic_table' THEN 'BASE TABLE' ELSE kind END",
        CREATED: [
          "make_timestamptz(COALESCE(CAST(comment ->> 'createdMs' AS BIGINT), 0) * 1000)",
          INSTANT,
        ],
        COMMENT: "comment ->> 'comment'",
        IS_TRANSIENT: "CASE WHEN (comment ->> 'transient') = 'true' THEN 'YES' ELSE 'NO' END",
        IS_ICEBERG: "CASE WHEN (comment ->> 'iceberg') = 'true' THEN 'YES' ELSE 'NO' END",
        IS_DYNAMIC: "CASE WHEN (comment ->> 'kind') = 'dynamic_table' THEN 'YES' ELSE 'NO' END",
      },
    ],
  ],
  [
    'COLUMNS',
    [
      'duckdb_columns()',
      {
        ...PLACE,
        COLUMN_NAME: 'column_name',
        ORDINAL_POSITION: ['column_index::BIGINT', INT],
        IS_NULLABLE: "CASE WHEN is_nullable THEN 'YES' ELSE 'NO' END",
        DATA_TYPE,
        COMMENT: 'comment',
        CHARACTER_MAXIMUM_LENGTH: [
          "CASE WHEN data_type = 'VARCHAR' THEN 16777216::BIGINT END",
          INT,
        ],
        NUMERIC_PRECISION: [
          "CASE WHEN data_type LIKE 'DECIMAL%' THEN numeric_precision WHEN data_type LIKE '%INT%' THEN 38::BIGINT END",
          INT,
        ],
        NUMERIC_SCALE: ["CASE WHEN data_type <> 'DOUBLE' THEN numeric_scale::BIGINT END", INT],
      },
    ],
  ],
]);

/** DuckDB's own figure counts deleted rows, so each table is counted. */
function rowCountSql(context: SessionContext, within: string): string {
  const own = `format('"{}"."{}"', replace(schema_name, '"', '""'), replace(table_name, '"', '""'))`;
  const names = context.values(`SELECT ${own} FROM duckdb_tables() WHERE ${within}`);
  const counts = names.map(
    (name) => `WHEN ${duckText(name ?? '')} THEN (SELECT count(*) FROM ${name ?? ''})`,
  );
  return counts.length > 0 ? `CASE ${own} ${counts.join(' ')} END` : 'NULL::BIGINT';
}

/** `counts` is whether the statement names ROW_COUNT, which costs a scan of every table. */
export function informationSchema(
  { database, name }: Relation,
  context: SessionContext,
  counts: boolean,
): TranslatedTable {
  const [from, columns] =
    CATALOG.get(name.toUpperCase()) ?? unsupported(`INFORMATION_SCHEMA.${name}`);
  const fields = Object.entries(columns).map(([column, value]) => {
    const [sql, type] = typeof value === 'string' ? [value, TEXT] : value;
    return { name: column, type, sql: `${sql} AS ${quoteName(column)}` };
  });
  const within = `starts_with(upper(schema_name), ${duckText(`${database.toUpperCase()}.`)})`;
  if (counts && name.toUpperCase() === 'TABLES') {
    if (context.isStored) unsupported('ROW_COUNT of INFORMATION_SCHEMA.TABLES in a view');
    fields.push({
      name: 'ROW_COUNT',
      type: INT,
      sql: `${rowCountSql(context, within)} AS "ROW_COUNT"`,
    });
  }
  const items = fields.map(({ sql }) => sql).join(', ');
  return { sql: `(SELECT ${items} FROM ${from} WHERE ${within})`, fields, name };
}
