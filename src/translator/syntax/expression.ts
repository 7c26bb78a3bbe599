import { concatenate, negate, operate } from '../arithmetic.js';
import { cast, coerce } from '../convert.js';
import type { Cursor } from './cursor.js';
import { duckText, expr, type Expr } from '../expr.js';
import { predicate } from './predicates.js';
import { primary } from './primary.js';
import type { ColumnScope } from '../scope.js';
import { BOOLEAN, readType, TEXT, VARIANT } from '../types.js';

export const expression = (cursor: Cursor, scope: ColumnScope): Expr =>
  joined(cursor, 'OR', () => joined(cursor, 'AND', () => negation(cursor, scope)));

export const condition = (cursor: Cursor, scope: ColumnScope): string =>
  coerce(expression(cursor, scope), BOOLEAN).sql;

export const expressions = (cursor: Cursor, scope: ColumnScope): Expr[] =>
  cursor.done ? [] : cursor.list(() => expression(cursor, scope));

function joined(cursor: Cursor, word: string, read: () => Expr): Expr {
  const first = read();
  if (cursor.key() !== word) return first;
  const terms = [first];
  while (cursor.take(word)) terms.push(read());
  return expr(`(${terms.map((term) => coerce(term, BOOLEAN).sql).join(` ${word} `)})`, BOOLEAN);
}

function negation(cursor: Cursor, scope: ColumnScope): Expr {
  if (cursor.take('NOT')) {
    return expr(`(NOT ${coerce(negation(cursor, scope), BOOLEAN).sql})`, BOOLEAN);
  }
  let value = operand(cursor, scope);
  for (;;) {
    const tested = predicate(cursor, scope, value);
    if (!tested) return value;
    value = tested;
  }
}

/** An expression without comparisons or logic. */
export function operand(cursor: Cursor, scope: ColumnScope): Expr {
  const first = sum(cursor, scope);
  if (cursor.key() !== '||') return first;
  const parts = [first];
  while (cursor.take('||')) parts.push(sum(cursor, scope));
  return concatenate(parts);
}

function sum(cursor: Cursor, scope: ColumnScope): Expr {
  let value = product(cursor, scope);
  for (let sign; (sign = cursor.takeAny('+', '-'));) {
    value = operate(sign, value, product(cursor, scope));
  }
  return value;
}

function product(cursor: Cursor, scope: ColumnScope): Expr {
  let value = signed(cursor, scope);
  for (let sign; (sign = cursor.takeAny('*', '/', '%'));) {
    value = operate(sign, value, signed(cursor, scope));
  }
  return value;
}

function signed(cursor: Cursor, scope: ColumnScope): Expr {
  if (cursor.take('-')) return negate(signed(cursor, scope));
  if (cursor.take('+')) return signed(cursor, scope);
  let value = primary(cursor, scope);
  for (let inPath = false; ;) {
    if (cursor.take('::')) {
      value = castAs(cursor, value, false);
    } else if (cursor.take(':') || (inPath && cursor.take('.'))) {
      const written = cursor.peek();
      const name = cursor.name();
      value = member(value, written?.kind === 'word' ? written.text : name);
      inPath = true;
    } else if (cursor.is('[')) {
      value = element(
        value,
        cursor.inside((inner) => expression(inner, scope), '['),
      );
      inPath = true;
    } else return value;
  }
}

/** Reads a type, and casts to it. */
export function castAs(cursor: Cursor, value: Expr, lenient: boolean): Expr {
  const asArray = cursor.is('ARRAY');
  const result = cast(value, readType(cursor), lenient);
  return asArray ? toArray(result) : result;
}

export function toArray({ sql }: Expr): Expr {
  const wrapped = `CASE WHEN json_type(${sql}) = 'ARRAY' THEN ${sql} WHEN json_type(${sql}) <> 'NULL' THEN json_array(${sql}) END`;
  return expr(wrapped, VARIANT);
}

function member(value: Expr, key: string): Expr {
  const path = duckText(`$."${key.replace(/["\\]/g, '\\$&')}"`);
  return expr(`json_extract(${coerce(value, VARIANT).sql}, ${path})`, VARIANT);
}

/** `value[index]`, where a number picks from an array and a text from an object. */
export function element(value: Expr, index: Expr): Expr {
  if (index.type.kind === 'text' && index.literal !== undefined)
    return member(value, index.literal);
  const key = cast(index, TEXT).sql;
  const path =
    index.type.kind === 'number' || index.type.kind === 'float'
      ? `'$[' || CAST(${index.sql} AS UBIGINT) || ']'`
      : `'/' || replace(replace(${key}, '~', '~0'), '/', '~1')`;
  return expr(`json_extract(${coerce(value, VARIANT).sql}, ${path})`, VARIANT);
}
