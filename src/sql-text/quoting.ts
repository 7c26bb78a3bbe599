/** Exact names, as the warehouse stores them: an unquoted name is already folded to upper case. */
export interface Relation {
  readonly database: string;
  readonly schema: string;
  readonly name: string;
}

export const quoteName = (name: string): string => `"${name.replaceAll('"', '""')}"`;

export const quoteText = (text: string): string =>
  `'${text.replaceAll('\\', '\\\\').replaceAll("'", "''")}'`;

export const qualified = ({ database, schema, name }: Relation): string =>
  [database, schema, name].map(quoteName).join('.');

/** The exact name that a user means: `"userId"` keeps its case, and `user_id` is `USER_ID`. */
export function foldName(written: string): string {
  const text = written.trim();
  return /^"(?:[^"]|"")+"$/.test(text)
    ? text.slice(1, -1).replaceAll('""', '"')
    : text.toUpperCase();
}

/** Users' SQL goes on lines of its own, in case it ends in a comment. */
export const parenthesized = (sql: string): string => `(\n${sql}\n)`;

/** Sessions run in UTC, so this compares rightly with dates and with every kind of timestamp. */
export const timestampLiteral = (ms: number): string =>
  `'${new Date(ms)
    .toISOString()
    .replace('T', ' ')
    .replace(/(\.000)?Z$/, '')}'::timestamp_ntz`;
export const selectFrom = (query: string, rest = ''): string =>
  `select * from ${parenthesized(query)} as tidemark_model ${rest}`.trimEnd();
