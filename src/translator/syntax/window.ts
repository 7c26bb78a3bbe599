import { quoteName } from '../../sql-text/quoting.js';
import { sortKey } from '../comparisons.js';
import type { Cursor } from '../cursor.js';
import { expr, sqlList } from '../expr.js';
import type { OrderTerm } from '../functions/definition.js';
import { fieldNamed, type ColumnScope, type Field } from '../scope.js';
import { UNKNOWN } from '../types.js';
import { expression, expressions, operand } from './grammar.js';

/** Reads ORDER BY. In a query's own, a bare name or a number means one of its `outputs`. */
export function orderBy(
  cursor: Cursor,
  scope: ColumnScope,
  outputs: readonly Field[] = [],
): OrderTerm[] {
  cursor.expect('ORDER', 'BY');
  return cursor.list(() => {
    const from = cursor.at;
    let value = cursor.take('ALL') ? undefined : expression(cursor, scope);
    if (value && cursor.at === from + 1) {
      const output =
        value.column === undefined
          ? outputs[Number(value.literal) - 1]
          : fieldNamed(outputs, value.column);
      // A VARIANT sorts by an expression, in which an input's column would hide the output's name.
      if (output?.type.kind === 'variant')
        value = expr(scope.items.get(output) ?? quoteName(output.name), output.type);
      else if (output)
        value = expr(value.column === undefined ? value.sql : quoteName(output.name), output.type);
    }
    let direction = cursor.takeAny('ASC', 'DESC') ?? 'ASC';
    if (cursor.take('NULLS')) {
      direction += ` NULLS ${cursor.takeAny('FIRST', 'LAST') ?? cursor.fail('expected FIRST or LAST')}`;
    }
    value ??= expr('ALL', UNKNOWN);
    return { sql: `${sortKey(value)} ${direction}`, value, direction };
  });
}

/** Reads what is inside OVER (…), and gives the whole clause. */
export function windowClause(cursor: Cursor, scope: ColumnScope, wholePartition: boolean): string {
  const parts: string[] = [];
  if (cursor.take('PARTITION', 'BY')) {
    const keys = expressions(cursor, scope).flatMap((key) => key.row ?? [key]);
    parts.push(`PARTITION BY ${sqlList(keys)}`);
  }
  if (cursor.is('ORDER')) parts.push(`ORDER BY ${sqlList(orderBy(cursor, scope))}`);
  const unit = cursor.takeAny('ROWS', 'RANGE');
  if (unit && cursor.take('BETWEEN')) {
    parts.push(unit, 'BETWEEN', bound(cursor, scope));
    cursor.expect('AND');
    parts.push('AND', bound(cursor, scope));
  } else if (unit) parts.push(unit, bound(cursor, scope));
  else if (wholePartition) parts.push('ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING');
  return ` OVER (${parts.join(' ')})`;
}

function bound(cursor: Cursor, scope: ColumnScope): string {
  if (cursor.take('CURRENT', 'ROW')) return 'CURRENT ROW';
  const distance = cursor.takeAny('UNBOUNDED') ?? operand(cursor, scope).sql;
  const side = cursor.takeAny('PRECEDING', 'FOLLOWING');
  return `${distance} ${side ?? cursor.fail('expected PRECEDING or FOLLOWING')}`;
}
