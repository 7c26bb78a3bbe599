import type { DuckDBConnection, DuckDBResult, DuckDBType, DuckDBValue } from '@duckdb/node-api';
import type { Column, QueryResult } from '../../sql-text/catalog.js';
import type { Field } from '../../translator/scope.js';
import * as types from '../../translator/types.js';

const BY_NAME: readonly (readonly [RegExp, types.Type])[] = [
  [/\[\d*\]$|^(STRUCT|MAP|VARIANT)/, types.VARIANT],
  [/^(U?HUGEINT|UBIGINT)$/, types.WIDE_INT],
  [/INT(EGER)?$/, types.INT],
  [/^(DOUBLE|FLOAT)$/, types.FLOAT],
  [/^BOOLEAN$/, types.BOOLEAN],
  [/^DATE$/, types.DATE],
  [/^TIMESTAMP.*(TZ|ZONE)/, types.INSTANT],
  [/^TIMESTAMP/, types.TIMESTAMP],
  [/^TIME/, types.TIME],
  [/^BLOB$/, types.BINARY],
];

function typeOf(type: DuckDBType): types.Type {
  if (type.alias === 'JSON') return types.VARIANT;
  if ('scale' in type) return types.decimal(type.width, type.scale);
  const name = type.toString();
  return BY_NAME.find(([pattern]) => pattern.test(name))?.[1] ?? types.TEXT;
}

type Shaped = Pick<DuckDBResult, 'columnCount' | 'columnName' | 'columnType'>;

const fieldsIn = (shaped: Shaped): Field[] =>
  Array.from({ length: shaped.columnCount }, (_, index) => ({
    name: shaped.columnName(index),
    type: typeOf(shaped.columnType(index)),
  }));

export const columnsOf = (fields: readonly Field[]): Column[] =>
  fields.map(({ name, type }) => ({ name, type: types.snowflakeType(type) }));

/** The columns of a DuckDB query, which is bound but not run. */
export async function bind(connection: DuckDBConnection, sql: string): Promise<Field[]> {
  const prepared = await connection.prepare(sql);
  try {
    return fieldsIn(prepared);
  } finally {
    prepared.destroySync();
  }
}

export async function readResult(result: DuckDBResult): Promise<QueryResult> {
  const rows = await result.getRows();
  const fields = fieldsIn(result);
  return {
    columns: columnsOf(fields),
    rows: rows.map((row) => row.map((value, index) => textOf(value, fields[index]?.type))),
  };
}

function textOf(value: DuckDBValue, type: types.Type | undefined): string | null {
  if (value === null) return null;
  if (typeof value !== 'object') return String(value);
  if ('bytes' in value) return Buffer.from(value.bytes).toString('hex').toUpperCase();
  // The driver would print an instant in the machine's zone.
  if ('micros' in value && type?.kind === 'instant') {
    const micros = ((value.micros % 1_000_000n) + 1_000_000n) % 1_000_000n;
    const second = new Date(Number((value.micros - micros) / 1000n)).toISOString().slice(0, -5);
    const fraction = `.${String(micros).padStart(6, '0')}`.replace(/\.?0*$/, '');
    return `${second.replace('T', ' ')}${fraction}+00:00`;
  }
  return 'scale' in value ? value.toString().replace(/^(-?)\./, '$10.') : value.toString();
}
