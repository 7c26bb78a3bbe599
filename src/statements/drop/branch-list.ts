import {
  foldName,
  qualified,
  quoteName,
  quoteText,
  type Relation,
} from '../../sql-text/quoting.js';
import { createSchemaSql } from '../ddl/tables.js';
import { receiptsOf } from '../ledger/ledger.js';

// Each branch lists what it builds in a table of its own, so that any machine can drop just that.
// A row with an empty name stands for a schema that the branch created.

export const branchListOf = (database: string, branch: string): Relation => ({
  ...receiptsOf(foldName(database)),
  name: `BRANCH_${branch.toUpperCase()}`,
});

export const readBranchListSql = (list: Relation): string =>
  `select distinct database_name, schema_name, table_name from ${qualified(list)}`;

export function extendBranchListSql(list: Relation, relations: readonly Relation[]): string[] {
  const rows = relations.map(
    ({ database, schema, name }) => `(${[database, schema, name].map(quoteText).join(', ')})`,
  );
  return [
    createSchemaSql(list),
    `create table if not exists ${qualified(list)} (database_name varchar, schema_name varchar, table_name varchar)`,
    `insert into ${qualified(list)} values ${rows.join(', ')}`,
  ];
}

export const countSchemasSql = ({ database, schema }: Relation): string =>
  `select count(*) from ${quoteName(database)}.information_schema.schemata where schema_name = ${quoteText(schema)}`;

export const countObjectsSql = ({ database, schema }: Relation): string =>
  `select count(*) from ${quoteName(database)}.information_schema.tables where table_schema = ${quoteText(schema)}`;

export const dropSchemaSql = ({ database, schema }: Relation): string =>
  `drop schema if exists ${quoteName(database)}.${quoteName(schema)} cascade`;
