import { quoteName } from '../../sql-text/quoting.js';
import type { Cursor } from '../cursor.js';
import { duckText } from '../expr.js';
import { markSql } from '../marks.js';
import { NO_CHANGE, type Translation } from '../plan.js';
import { type ColumnScope, relationAt, type StoredObject } from '../scope.js';
import { storedName } from '../storage-names.js';

/** A comment changes no row, so the table keeps its token. */
const commenting = (sql: readonly string[]): Translation => ({ kind: 'define', sql, changes: [] });

const columnCommentSql = (object: StoredObject, column: string, text: string): string =>
  `COMMENT ON COLUMN ${storedName(object)}.${quoteName(column)} IS ${duckText(text)}`;

/** What follows `ALTER TABLE name`, if it sets comments. */
export function alterComments(cursor: Cursor, object: StoredObject): Translation | undefined {
  if (cursor.take('SET', 'COMMENT', '=')) {
    const sql = markSql(object, cursor.string());
    cursor.skipRest();
    return commenting(sql);
  }
  const isComment = cursor.key(cursor.key(1) === 'COLUMN' ? 3 : 2) === 'COMMENT';
  if (!isComment || !cursor.takeAny('ALTER', 'MODIFY')) return undefined;
  const sql: string[] = [];
  do {
    cursor.take('COLUMN');
    const column = cursor.name();
    cursor.expect('COMMENT');
    sql.push(columnCommentSql(object, column, cursor.string()));
  } while (cursor.take(','));
  return commenting(sql);
}

/** Only those on tables, views and columns are kept. */
export function commentOn(cursor: Cursor, { context }: ColumnScope): Translation {
  cursor.take('IF', 'EXISTS');
  cursor.expect('ON');
  const what = cursor.takeAny('TABLE', 'VIEW', 'COLUMN');
  const path = what === undefined ? [] : [...cursor.path()];
  const column = what === 'COLUMN' ? path.pop() : undefined;
  const object = path.length > 0 ? context.find(relationAt(context, path)) : undefined;
  if (!object) {
    cursor.skipRest();
    return NO_CHANGE;
  }
  cursor.expect('IS');
  const text = cursor.string();
  return commenting(
    column === undefined ? markSql(object, text) : [columnCommentSql(object, column, text)],
  );
}
