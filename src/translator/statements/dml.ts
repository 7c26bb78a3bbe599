import { QueryError } from '../../base/errors.js';
import { quoteName } from '../../sql-text/quoting.js';
import { assign, portable } from '../convert.js';
import type { Cursor } from '../cursor.js';
import { unsupported } from '../expr.js';
import type { Translation } from '../plan.js';
import { conform, nameList } from '../rows.js';
import {
  existing,
  fieldNamed,
  innerScope,
  relationAt,
  type ColumnScope,
  type Field,
} from '../scope.js';
import { storedName } from '../storage-names.js';
import { fromClause, readAlias, source } from '../syntax/from.js';
import { condition, expression, query } from '../syntax/grammar.js';
import { isSubquery } from '../syntax/lookahead.js';
import { UNKNOWN } from '../types.js';

function readTarget(cursor: Cursor, { context }: ColumnScope) {
  const object = existing(context, relationAt(context, cursor.path()));
  if (object.kind !== 'table') {
    throw new QueryError(`${object.relation.name} is a view, and cannot be written to`);
  }
  return { object, sql: storedName(object), fields: context.fieldsOf(object) };
}

/** The target of an UPDATE, DELETE or MERGE, which its expressions can see. */
function readVisibleTarget(cursor: Cursor, scope: ColumnScope) {
  const target = readTarget(cursor, scope);
  const alias = readAlias(cursor) ?? target.object.relation.name;
  scope.sources.push({ alias, fields: target.fields });
  return { ...target, sql: `${target.sql} AS ${quoteName(alias)}` };
}

const fieldOr = (fields: readonly Field[], name: string): Field =>
  fieldNamed(fields, name) ?? { name, type: UNKNOWN };

function readColumns(
  cursor: Cursor,
  fields: readonly Field[],
): { sql: string; fields: readonly Field[] } {
  if (!cursor.is('(') || isSubquery(cursor.peek())) return { sql: '', fields };
  const names = cursor.inside((inner) => inner.list(() => inner.path().at(-1) ?? ''));
  return { sql: nameList(names), fields: names.map((name) => fieldOr(fields, name)) };
}

const value = (cursor: Cursor, scope: ColumnScope, field: Field | undefined): string =>
  cursor.takeAny('DEFAULT') ??
  assign(portable(expression(cursor, scope)), field?.type ?? UNKNOWN).sql;

const tuple = (cursor: Cursor, scope: ColumnScope, fields: readonly Field[]): string =>
  `(${cursor.inside((inner) => inner.list((_, at) => value(inner, scope, fields[at]))).join(', ')})`;

const where = (cursor: Cursor, scope: ColumnScope): string =>
  cursor.take('WHERE') ? ` WHERE ${condition(cursor, scope)}` : '';

function assignments(cursor: Cursor, scope: ColumnScope, fields: readonly Field[]): string {
  cursor.expect('SET');
  const assignment = (): string => {
    const field = fieldOr(fields, cursor.path().at(-1) ?? '');
    cursor.expect('=');
    return `${quoteName(field.name)} = ${value(cursor, scope, field)}`;
  };
  return `SET ${cursor.list(assignment).join(', ')}`;
}

export function insert(cursor: Cursor, scope: ColumnScope): Translation {
  const overwrite = cursor.take('OVERWRITE');
  if (cursor.takeAny('ALL', 'FIRST')) unsupported('A multi-table INSERT');
  cursor.expect('INTO');
  const target = readTarget(cursor, scope);
  const columns = readColumns(cursor, target.fields);
  const rows = cursor.take('VALUES')
    ? `VALUES ${cursor.list(() => tuple(cursor, scope, columns.fields)).join(', ')}`
    : `SELECT * FROM (${conform(
        query(cursor, scope),
        columns.fields.map(({ type }) => type),
      )})`;
  const into = `INSERT INTO ${target.sql} ${columns.sql}`;
  if (!overwrite)
    return {
      kind: 'write',
      verb: 'INSERT',
      sql: [`${into} ${rows}`],
      target: target.object,
      locks: false,
    };
  // The new rows may be read from the old ones.
  const sql = [
    `CREATE OR REPLACE TEMP TABLE "$overwrite" AS ${rows}`,
    `DELETE FROM ${target.sql}`,
    `${into} SELECT * FROM "$overwrite"`,
    'DROP TABLE "$overwrite"',
  ];
  return { kind: 'write', verb: 'INSERT', sql, target: target.object, locks: true };
}

export function update(cursor: Cursor, outer: ColumnScope): Translation {
  const scope = innerScope(outer);
  const target = readVisibleTarget(cursor, scope);
  const setAt = cursor.at;
  while (!cursor.done && !(cursor.is('FROM') && cursor.key(-1) !== 'DISTINCT')) cursor.next();
  const from = cursor.take('FROM') ? ` FROM ${fromClause(cursor, scope)}` : '';
  const fromEnd = cursor.at;
  cursor.at = setAt;
  const set = assignments(cursor, scope, target.fields);
  if (cursor.is('FROM')) cursor.at = fromEnd;
  const sql = [`UPDATE ${target.sql} ${set}${from}${where(cursor, scope)}`];
  return { kind: 'write', verb: 'UPDATE', sql, target: target.object, locks: true };
}

export function remove(cursor: Cursor, outer: ColumnScope): Translation {
  const scope = innerScope(outer);
  cursor.expect('FROM');
  const target = readVisibleTarget(cursor, scope);
  const using = cursor.take('USING') ? ` USING ${fromClause(cursor, scope)}` : '';
  const sql = [`DELETE FROM ${target.sql}${using}${where(cursor, scope)}`];
  return { kind: 'write', verb: 'DELETE', sql, target: target.object, locks: true };
}

export function truncate(cursor: Cursor, scope: ColumnScope): Translation {
  cursor.take('TABLE');
  const optional = cursor.take('IF', 'EXISTS');
  const nameAt = cursor.at;
  const found = scope.context.find(relationAt(scope.context, cursor.path()));
  if (optional && !found) return { kind: 'nothing' };
  cursor.at = nameAt;
  const { sql, object } = readTarget(cursor, scope);
  return {
    kind: 'write',
    verb: 'DELETE',
    sql: [`DELETE FROM ${sql}`],
    target: object,
    locks: true,
  };
}

export function merge(cursor: Cursor, outer: ColumnScope): Translation {
  const scope = innerScope(outer);
  cursor.expect('INTO');
  const target = readVisibleTarget(cursor, scope);
  cursor.expect('USING');
  let sql = `MERGE INTO ${target.sql} USING ${source(cursor, scope)}`;
  cursor.expect('ON');
  sql += ` ON ${condition(cursor, scope)}`;
  const sourceOnly = innerScope(outer);
  sourceOnly.sources.push(...scope.sources.slice(1));
  while (cursor.take('WHEN')) {
    const matched = !cursor.take('NOT');
    const visible = matched ? scope : sourceOnly;
    cursor.expect('MATCHED');
    sql += matched ? ' WHEN MATCHED' : ' WHEN NOT MATCHED';
    if (cursor.take('AND')) sql += ` AND ${condition(cursor, visible)}`;
    cursor.expect('THEN');
    sql += ` THEN ${mergeAction(cursor, visible, target.fields)}`;
  }
  return { kind: 'write', verb: 'MERGE', sql: [sql], target: target.object, locks: true };
}

function mergeAction(cursor: Cursor, scope: ColumnScope, fields: readonly Field[]): string {
  if (cursor.take('DELETE')) return 'DELETE';
  if (cursor.take('UPDATE')) return `UPDATE ${assignments(cursor, scope, fields)}`;
  cursor.expect('INSERT');
  const columns = readColumns(cursor, fields);
  cursor.expect('VALUES');
  return `INSERT ${columns.sql} VALUES ${tuple(cursor, scope, columns.fields)}`;
}
