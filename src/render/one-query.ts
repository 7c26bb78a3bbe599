import { InputError } from '../base/errors.js';
import { isCode, splitStatements, tokenize } from '../sql-text/lexer.js';

/** The one statement in `sql`, without its semicolon. */
export function oneQuery(written: string, file: string): string {
  const sql = withPlainSpaces(written);
  if (!sql.includes(';')) return sql.trim();
  const [first = '', second] = splitStatements(sql);
  if (second === undefined) return first;
  const start = second.split('\n', 1).join('').slice(0, 60);
  throw new InputError(`there is more than one statement; the second starts "${start}"`, {
    hint: 'keep one query in the file, and move other statements to pre_hook or post_hook',
    at: { file },
  });
}

/** SQL pasted from a web page has no-break spaces between its words. Those in strings stay. */
const withPlainSpaces = (sql: string): string =>
  sql.includes('\u00a0')
    ? tokenize(sql)
        .map(({ kind, text }) => (kind === 'space' ? text.replaceAll('\u00a0', ' ') : text))
        .join('')
    : sql;

/** Puts common table expressions before those that `sql` has, leaving its own text as it is. */
export function withLeading(expressions: readonly string[], sql: string): string {
  if (expressions.length === 0) return sql;
  const list = expressions.join(',\n');
  const [first, second] = tokenize(sql).filter(isCode);
  if (first?.text.toLowerCase() !== 'with') return `with ${list}\n${sql}`;
  const last = second?.text.toLowerCase() === 'recursive' ? second : first;
  const end = last.offset + last.text.length;
  return `${sql.slice(0, end)} ${list},\n${sql.slice(end)}`;
}
