import { QueryError } from '../../base/errors.js';
import { quoteName } from '../../sql-text/quoting.js';
import type { Cursor } from '../cursor.js';
import { columnOf, fieldNamed, sameName, type ColumnScope, type Field } from '../scope.js';
import { expression } from './grammar.js';

type StarColumn = Field & { readonly sql: string };

export function isStar(cursor: Cursor): boolean {
  let ahead = 0;
  while (cursor.isName(ahead) && cursor.key(ahead + 1) === '.') ahead += 2;
  return cursor.key(ahead) === '*';
}

/** Reads `[table.]*` with its ILIKE, EXCLUDE, REPLACE and RENAME. */
export function star(cursor: Cursor, scope: ColumnScope): { sql: string; columns: StarColumn[] } {
  const table = cursor.is('*') ? undefined : cursor.path().at(-1);
  cursor.take('.');
  cursor.expect('*');
  const sources = scope.sources.filter(
    ({ alias }) => table === undefined || sameName(alias, table),
  );
  const shared = table === undefined ? scope.shared : [];
  let columns: StarColumn[] = [
    ...shared.map((field) => ({ ...field, sql: quoteName(field.name) })),
    ...sources.flatMap((source) =>
      source.fields
        .filter(({ name }) => !fieldNamed(shared, name))
        .map((field) => ({ ...field, sql: columnOf(source, field).sql })),
    ),
  ];
  const plainUpTo = cursor.at;
  const known = (name: string): string => {
    if (fieldNamed(columns, name)) return name;
    throw new QueryError(`Binder Error: Column "${name}" does not exist`);
  };
  const each = (read: (inner: Cursor) => void): void => {
    if (cursor.is('(')) cursor.inside((inner) => inner.list(read));
    else read(cursor);
  };
  const change = (name: string, to: Partial<StarColumn>): void => {
    columns = columns.map((column) =>
      sameName(column.name, name) ? { ...column, ...to } : column,
    );
  };
  if (cursor.take('ILIKE')) {
    const escaped = cursor.string().replace(/[^\w%]/g, '\\$&');
    const pattern = new RegExp(`^${escaped.replaceAll('_', '.').replaceAll('%', '.*')}$`, 'i');
    columns = columns.filter(({ name }) => pattern.test(name));
  }
  if (cursor.take('EXCLUDE')) {
    each((inner) => {
      const excluded = known(inner.path().at(-1) ?? '');
      columns = columns.filter(({ name }) => !sameName(name, excluded));
    });
  }
  if (cursor.take('REPLACE')) {
    each((inner) => {
      const { sql, type } = expression(inner, scope);
      inner.expect('AS');
      change(known(inner.name()), { sql, type });
    });
  }
  if (cursor.take('RENAME')) {
    each((inner) => {
      const old = known(inner.name());
      inner.take('AS');
      change(old, { name: inner.name() });
    });
  }
  // A plain star stays one, so that a view follows its table's columns.
  const sql =
    cursor.at === plainUpTo && shared.length === 0
      ? `${table === undefined ? '' : `${quoteName(table)}.`}*`
      : columns.map((column) => `${column.sql} AS ${quoteName(column.name)}`).join(', ');
  return { sql, columns };
}
