import { quoteName } from '../../sql-text/quoting.js';
import { assign } from '../convert.js';
import type { Cursor } from '../cursor.js';
import { unsupported } from '../expr.js';
import type { ColumnScope, Field } from '../scope.js';
import { operand } from '../syntax/grammar.js';
import { duckType, readType, typeNamed, UNKNOWN } from '../types.js';

export interface ColumnDefinition extends Field {
  readonly sql: string;
  /** The statement that makes the counter behind an AUTOINCREMENT. */
  readonly sequence?: string;
}

const CONSTRAINTS = new Set(['CONSTRAINT', 'PRIMARY', 'UNIQUE', 'FOREIGN']);

/** Snowflake enforces no key, so keys are read and left out. */
export function columnDefinitions(cursor: Cursor, scope: ColumnScope): ColumnDefinition[] {
  const read = (): ColumnDefinition[] => {
    const isKey = CONSTRAINTS.has(cursor.key()) && !typeNamed(cursor.key(1));
    if (!isKey) return [columnDefinition(cursor, scope)];
    while (!cursor.done && !cursor.is(',')) cursor.next();
    return [];
  };
  return cursor.list(read).flat();
}

export function columnDefinition(cursor: Cursor, scope: ColumnScope): ColumnDefinition {
  const name = cursor.name();
  const untyped = cursor.done || cursor.is(',') || cursor.is('COMMENT');
  const type = untyped ? UNKNOWN : readType(cursor);
  let sql = `${quoteName(name)} ${duckType(type)}`;
  let sequence: string | undefined;
  while (!cursor.done && !cursor.is(',')) {
    if (cursor.take('NOT', 'NULL')) sql += ' NOT NULL';
    else if (cursor.take('DEFAULT')) sql += ` DEFAULT ${assign(operand(cursor, scope), type).sql}`;
    else if (cursor.takeAny('AUTOINCREMENT', 'IDENTITY')) {
      const counter = `main.counter_${crypto.randomUUID().replaceAll('-', '')}`;
      sequence = `CREATE SEQUENCE ${counter} ${counting(cursor)}`;
      sql += ` DEFAULT nextval('${counter}')`;
    } else if (['COLLATE', 'AS', 'MASKING', 'CHECK'].includes(cursor.key())) {
      unsupported(`${cursor.key()} in the definition of column ${name}`);
    } else cursor.next();
  }
  return { name, type, sql, ...(sequence !== undefined && { sequence }) };
}

function counting(cursor: Cursor): string {
  let [start = 1, step = 1] = cursor.is('(') ? cursor.inside((c) => c.list(() => c.integer())) : [];
  for (let word; (word = cursor.takeAny('START', 'INCREMENT'));) {
    cursor.takeAny('WITH', 'BY', '=');
    if (word === 'START') start = cursor.integer();
    else step = cursor.integer();
  }
  return `INCREMENT BY ${step} MINVALUE 0 START WITH ${start}`;
}
