import { quoteName, type Relation } from '../sql-text/quoting.js';
import { unsupported } from './expr.js';

/**
 * Every database lives in one DuckDB file, as schemas named `DATABASE.SCHEMA`, because a DuckDB
 * transaction can write to only one file and a Snowflake transaction to any database.
 */
export function storedSchema(database: string, schema: string): string {
  if (database.includes('.')) unsupported(`A dot in the name of a database (${database})`);
  return `${database}.${schema}`;
}

export function splitStoredSchema(stored: string): { database: string; schema: string } {
  const dot = stored.indexOf('.');
  return { database: stored.slice(0, dot), schema: stored.slice(dot + 1) };
}

/** DuckDB keeps all temporary tables in one schema, so their names hold the whole path. */
export function storedName(object: { relation: Relation; temporary: boolean }): string {
  const { database, schema, name } = object.relation;
  const home = storedSchema(database, schema);
  return object.temporary
    ? `temp.main.${quoteName(`${home}.${name}`)}`
    : `${quoteName(home)}.${quoteName(name)}`;
}

/** DuckDB ignores letter case in names, so keys do too. */
export const keyOf = ({ database, schema, name }: Relation): string =>
  `${database}.${schema}\0${name}`.toUpperCase();

/** The `$` keeps a user's function from hiding one of DuckDB's. */
export const storedFunction = (relation: Relation): string =>
  storedName({ relation: { ...relation, name: `$${relation.name}` }, temporary: false });
