import { qualified, quoteName, quoteText, type Relation } from './quoting.js';

// SQL by which a script learns about a table. The embedded warehouse answers each of these too.

/** An expression for `CatalogEntry.token`. It moves at a commit, and fails if the table is missing. */
export const tokenSql = (table: Relation): string =>
  `to_varchar(system$last_change_commit_time(${quoteText(qualified(table))}))`;

/** An expression for `CatalogEntry.identity`. It is NULL if the table is missing. */
export const identitySql = ({ database, schema, name }: Relation): string =>
  `(select to_varchar(date_part(epoch_millisecond, max(created))) from ${quoteName(database)}.information_schema.tables ` +
  `where table_schema = ${quoteText(schema)} and table_name = ${quoteText(name)})`;

/** The first argument of a hash whose value matters only to Tidemark, so any engine's will do. */
export const OWN_HASH_MARK = 'tidemark';

/** A 64-bit integer that is equal for equal values, NULLs included. */
export const hashSql = (values: readonly string[]): string =>
  `hash(${[quoteText(OWN_HASH_MARK), ...values].join(', ')})`;
