import { quoteName } from '../../sql-text/quoting.js';
import { portable } from '../convert.js';
import type { Cursor } from '../cursor.js';
import { sqlList, unsupported } from '../expr.js';
import { innerScope, type ColumnScope, type Field, type TranslatedQuery } from '../scope.js';
import { isInt } from '../types.js';
import { fromClause } from './from.js';
import { condition, expression } from './grammar.js';
import { endsItems } from './lookahead.js';
import { isStar, star } from './star.js';

/** A query that an ORDER BY or a LIMIT may follow. */
export interface QueryBody extends TranslatedQuery {
  /** What its ORDER BY can see, if more than its own columns. */
  readonly scope?: ColumnScope;
  readonly top?: string;
}

export function select(cursor: Cursor, outer: ColumnScope): QueryBody {
  cursor.expect('SELECT');
  const scope = innerScope(outer);
  const distinct = cursor.takeAny('DISTINCT', 'ALL') === 'DISTINCT' ? 'DISTINCT ' : '';
  const top =
    cursor.peek(1)?.kind === 'number' && cursor.take('TOP') ? cursor.next().text : undefined;

  // The select list is read after FROM, which gives its columns their types.
  const itemsAt = cursor.at;
  skipItems(cursor);
  const itemsEnd = cursor.at;
  const from = cursor.take('FROM') ? ` FROM ${fromClause(cursor, scope)}` : '';
  const restAt = cursor.at;
  scope.grouped = reachesGroupBy(cursor);
  cursor.at = itemsAt;
  const fields: Field[] = [];
  const items: string[] = [];
  const unaggregated: number[] = [];
  do {
    const [position, aggregates] = [fields.length, scope.aggregates];
    items.push(item(cursor, scope, fields));
    if (scope.aggregates === aggregates)
      unaggregated.push(...fields.slice(position).map((_, at) => position + at + 1));
  } while (cursor.take(',') && cursor.at < itemsEnd);
  if (cursor.at !== itemsEnd) cursor.finish();
  cursor.at = restAt;

  let sql = `SELECT ${distinct}${items.join(', ')}${from}`;
  if (cursor.take('WHERE')) sql += ` WHERE ${condition(cursor, scope)}`;
  if (cursor.is('START') || cursor.is('CONNECT')) unsupported('CONNECT BY', 'use a recursive CTE');
  // DuckDB's own GROUP BY ALL cannot be followed by QUALIFY.
  if (cursor.take('GROUP', 'BY', 'ALL')) sql += ` GROUP BY ${unaggregated.join(', ') || '()'}`;
  else if (cursor.take('GROUP', 'BY')) sql += ` GROUP BY ${groups(cursor, scope)}`;
  if (cursor.take('HAVING')) sql += ` HAVING ${condition(cursor, scope)}`;
  if (cursor.take('QUALIFY')) sql += ` QUALIFY ${condition(cursor, scope)}`;
  return { sql, fields, scope, ...(top !== undefined && { top }) };
}

function reachesGroupBy(cursor: Cursor): boolean {
  for (; !cursor.done && !cursor.is('SELECT'); cursor.next()) {
    if (cursor.key() === 'GROUP' && cursor.key(1) === 'BY') return true;
  }
  return false;
}

function skipItems(cursor: Cursor): void {
  for (; !cursor.done; cursor.next()) {
    const before = cursor.key(-1);
    const partOfExpression =
      ['.', ':', 'WITHIN', 'AS'].includes(before) ||
      (before === 'DISTINCT' && ['IS', 'NOT'].includes(cursor.key(-2))) ||
      (cursor.key(-2) === 'NTH_VALUE' && ['FIRST', 'LAST'].includes(cursor.key(1)));
    if (!partOfExpression && endsItems(cursor)) return;
  }
}

function item(cursor: Cursor, scope: ColumnScope, fields: Field[]): string {
  if (isStar(cursor)) {
    const { sql, columns } = star(cursor, scope);
    fields.push(...columns);
    return sql;
  }
  const [from, aggregates] = [cursor.at, scope.aggregates];
  const value = portable(expression(cursor, scope));
  if (value.interval) unsupported('An INTERVAL that is not added to a date or a time');
  const aliased = cursor.take('AS') || (cursor.isName() && !endsItems(cursor));
  const name = aliased ? cursor.name() : (value.column ?? cursor.textSince(from).toUpperCase());
  const field = { name, type: value.type };
  fields.push(field);
  scope.items.set(field, value.sql);
  // Left alone, a small literal would make a 32-bit column.
  const narrow = isInt(value.type) && value.column === undefined;
  const sql = narrow ? `CAST(${value.sql} AS BIGINT)` : value.sql;
  if (aliased)
    scope.aliases.set(name, { sql, type: value.type, aggregated: scope.aggregates > aggregates });
  return `${sql} AS ${quoteName(name)}`;
}

function groups(cursor: Cursor, scope: ColumnScope): string {
  const group = (): string => {
    const word = cursor.take('GROUPING', 'SETS')
      ? 'GROUPING SETS'
      : cursor.key(1) === '(' && cursor.takeAny('ROLLUP', 'CUBE');
    if (word) return `${word} (${cursor.inside((inner) => groups(inner, scope))})`;
    if (cursor.is('(') && cursor.peek()?.children.length === 0) return `${cursor.next().key})`;
    scope.clause = 'group';
    const key = expression(cursor, scope);
    scope.clause = undefined;
    return key.row ? `(${sqlList(key.row)})` : key.sql;
  };
  return cursor.list(group).join(', ');
}
