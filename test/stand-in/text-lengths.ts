import { withoutLayout } from '../../src/sql-text/lexer.js';
import { foldName, qualified, quoteName } from '../../src/sql-text/quoting.js';
import type { Account, TableFacts } from './account.js';
import { table, type Answer } from './answers.js';
import type { Running } from './queries.js';
import type { StandInSession } from './sessions.js';
import { compilationError, SqlError } from './sql-error.js';
import { read } from './transactions.js';

const NAME = String.raw`("[^"]+"|\w+)`;
const BOUNDED = String.raw`(?:VARCHAR|STRING|TEXT) \( (\d+) \)`;
const DECLARED = new RegExp(`${NAME} (?:SET DATA TYPE )?${BOUNDED}`, 'gi');
const CAST = new RegExp(String.raw`(?:::|AS) ${BOUNDED}(?: \))? AS ${NAME}`, 'gi');

/** The lengths in a list of column definitions. */
export const declaredLengths = (sql: string): [string, number][] =>
  [...withoutLayout(sql).matchAll(DECLARED)].map(([, name, size]) => [foldName(name), +size]);

/**
 * DuckDB has no lengths, and this infers no types. A column has the length of a cast that is named
 * after it, or else that of its namesake in a table that the query mentions.
 */
export function queryLengths({ tables }: Account, sql: string): Map<string, number> {
  const plain = withoutLayout(sql);
  const words = new Set(plain.split(' ').map(foldName));
  const inherited = [...tables.values()].filter(({ relation }) => words.has(relation.name));
  return new Map([
    ...inherited.flatMap(({ lengths }) => [...lengths]).sort(([, a], [, b]) => a - b),
    ...[...plain.matchAll(CAST)].map(([, size, name]) => [foldName(name), +size] as const),
  ]);
}

export function describeResult({ account, session: { last } }: Running): Answer {
  if (!last) throw compilationError('there is no earlier query');
  const lengths = queryLengths(account, last.sql);
  const spelled = (name: string, type: string) => {
    if (type.startsWith('VARCHAR')) return `VARCHAR(${lengths.get(name) ?? 134_217_728})`;
    return type.startsWith('TIME') ? `${type}(9)` : type;
  };
  const rows = last.answer.columns.map(({ name, type }) => [name, spelled(name, type), 'COLUMN']);
  return table(['name', 'type', 'kind'], rows);
}

export async function checkLengths(session: StandInSession, { relation, lengths }: TableFacts) {
  for (const [name, length] of lengths) {
    const column = quoteName(name);
    const sql = `SELECT ${column} FROM ${qualified(relation)} WHERE LENGTH(${column}) > ${length} LIMIT 1`;
    const [row] = (await read(session, sql)).rows;
    if (!row) continue;
    throw new SqlError('100078', '22000', `String '${row[0]}' is too long and would be truncated`);
  }
}
