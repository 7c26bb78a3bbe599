import { QueryError } from '../../base/errors.js';
import { quoteName } from '../../sql-text/quoting.js';
import { assign, unify } from '../convert.js';
import type { Cursor, Node } from './cursor.js';
import { expr, sqlList, type Expr } from '../expr.js';
import { operand } from './expression.js';
import {
  fieldNamed,
  innerScope,
  type CommonTable,
  type Field,
  type ColumnScope,
} from '../scope.js';
import { select } from './select.js';
import { type Type } from '../types.js';
import { orderBy } from './window.js';

export interface TranslatedQuery {
  readonly sql: string;
  readonly fields: readonly Field[];
}

/** A query that an ORDER BY or a LIMIT may follow. */
export interface Body extends TranslatedQuery {
  /** What its ORDER BY can see, if more than its own columns. */
  readonly scope?: ColumnScope;
  readonly top?: string;
}

type OnAnchor = (fields: readonly Field[]) => void;

const AFTER_QUERY = new Set(['UNION', 'EXCEPT', 'MINUS', 'INTERSECT', 'ORDER', 'LIMIT']);

export const startsQuery = (node: Node | undefined): boolean =>
  node?.key === 'SELECT' || node?.key === 'WITH' || isSubquery(node);

export function isSubquery(node: Node | undefined): boolean {
  if (node?.key !== '(') return false;
  const [first, second] = node.children;
  return startsQuery(first) && (first?.key !== '(' || !second || AFTER_QUERY.has(second.key));
}

/** `onAnchor` learns the columns of a UNION's first branch before the others are read. */
export function query(cursor: Cursor, outer: ColumnScope, onAnchor?: OnAnchor): TranslatedQuery {
  const scope = cursor.take('WITH') ? withClause(cursor, outer) : outer;
  const body = union(cursor, scope, onAnchor);
  let sql = (scope === outer ? '' : scope.withSql) + body.sql;
  if (cursor.is('ORDER')) {
    const visible = body.scope ?? over(body.fields, scope);
    visible.clause = 'order';
    sql += ` ORDER BY ${sqlList(orderBy(cursor, visible, body.fields))}`;
  }
  return { sql: sql + limits(cursor, scope, body.top), fields: body.fields };
}

function limits(cursor: Cursor, scope: ColumnScope, top: string | undefined): string {
  const count = (): string => operand(cursor, scope).sql.replace(/^''$/, 'NULL');
  let limit = cursor.take('LIMIT') ? count() : top;
  const offset = cursor.take('OFFSET') ? ` OFFSET ${count()}` : '';
  cursor.takeAny('ROW', 'ROWS');
  if (cursor.take('FETCH')) {
    cursor.takeAny('FIRST', 'NEXT');
    limit = count();
    cursor.takeAny('ROW', 'ROWS');
    cursor.take('ONLY');
  }
  return (limit === undefined ? '' : ` LIMIT ${limit}`) + offset;
}

/** In Snowflake the word RECURSIVE is optional: a table that reads itself after a UNION recurses. */
function withClause(cursor: Cursor, outer: ColumnScope): ColumnScope {
  const scope = innerScope(outer);
  const definitions: string[] = [];
  let recursive = false;
  cursor.take('RECURSIVE');
  do {
    const name = cursor.name();
    const names = cursor.is('(') ? cursor.names() : [];
    cursor.expect('AS');
    let itself: CommonTable | undefined;
    const { sql, fields } = cursor.inside((inner) =>
      query(inner, scope, (anchor) => {
        itself = { fields: renamed(anchor, names), used: false };
        scope.commonTables.set(name, itself);
      }),
    );
    recursive ||= itself?.used === true;
    scope.commonTables.set(name, { fields: renamed(fields, names), used: false });
    definitions.push(`${quoteName(name)}${nameList(names)} AS (${sql})`);
    scope.withSql = `WITH ${recursive ? 'RECURSIVE ' : ''}${definitions.join(', ')} `;
  } while (cursor.take(',') && !cursor.is('SELECT'));
  return scope;
}

export const nameList = (names: readonly string[]): string =>
  names.length === 0 ? '' : `(${names.map(quoteName).join(', ')})`;

export const renamed = (fields: readonly Field[], names: readonly string[]): Field[] =>
  fields.map((field, index) => ({ ...field, name: names[index] ?? field.name }));

function union(cursor: Cursor, scope: ColumnScope, onAnchor?: OnAnchor): Body {
  const first = intersection(cursor, scope);
  if (cursor.is('UNION', 'ALL')) onAnchor?.(first.fields);
  const branches = [first];
  const operators: string[] = [];
  for (let word; (word = cursor.takeAny('UNION', 'EXCEPT', 'MINUS'));) {
    const all = cursor.takeAny('ALL', 'DISTINCT') === 'ALL' ? ' ALL' : '';
    const byName = cursor.take('BY', 'NAME') ? ' BY NAME' : '';
    operators.push((word === 'MINUS' ? 'EXCEPT' : word) + all + byName);
    branches.push(intersection(cursor, scope));
  }
  return operators.length === 0 ? first : combine(branches, operators);
}

function intersection(cursor: Cursor, scope: ColumnScope): Body {
  let body = branch(cursor, scope);
  while (cursor.take('INTERSECT')) body = combine([body, branch(cursor, scope)], ['INTERSECT']);
  return body;
}

function branch(cursor: Cursor, scope: ColumnScope): Body {
  if (!cursor.is('(')) return select(cursor, scope);
  const { sql, fields } = cursor.inside((inner) => query(inner, scope));
  const clausesFollow = ['ORDER', 'LIMIT', 'FETCH'].includes(cursor.key());
  const nested = clausesFollow || scope.withSql !== '';
  return { sql: nested ? `SELECT * FROM (${sql})` : `(${sql})`, fields };
}

function over(fields: readonly Field[], outer: ColumnScope): ColumnScope {
  const scope = innerScope(outer);
  scope.sources.push({ alias: '', fields });
  return scope;
}

function combine(branches: readonly Body[], operators: readonly string[]): Body {
  const byName = operators.some((operator) => operator.endsWith('NAME'));
  const heads = [...(branches[0]?.fields ?? [])];
  for (const { fields } of branches) {
    if (byName) heads.push(...fields.filter(({ name }) => !fieldNamed(heads, name)));
    else if (fields.length !== heads.length) {
      throw new QueryError(
        `Binder Error: The branches of a set operation have ${heads.length} and ${fields.length} columns`,
      );
    }
  }
  const fields = heads.map(({ name }, index) => {
    const met = branches.flatMap(
      (b) => (byName ? fieldNamed(b.fields, name) : b.fields[index]) ?? [],
    );
    return { name, type: unify(met.map(({ type }) => expr('', type))).type };
  });
  const texts = branches.map((body, index) => {
    const wanted = byName ? body.fields.map((own) => fieldNamed(fields, own.name) ?? own) : fields;
    const sql = body.top === undefined ? body.sql : `${body.sql} LIMIT ${body.top}`;
    const conformed = conform(
      { ...body, sql },
      wanted.map(({ type }) => type),
    );
    return `${operators[index - 1] ?? ''} (${conformed})`;
  });
  return { sql: texts.join(' '), fields };
}

/** The query's SQL, with its columns converted to `types` where DuckDB's own rules would differ. */
export function conform(
  { sql, fields }: TranslatedQuery,
  types: readonly Type[],
  convert: (value: Expr, to: Type) => Expr = assign,
): string {
  const names = fields.map((_, index) => `$${index + 1}`);
  const originals = fields.map(({ type }, index) => expr(quoteName(`$${index + 1}`), type));
  const converted = originals.map((value, index) => convert(value, types[index] ?? value.type));
  if (converted.every((value, index) => value === originals[index])) return sql;
  const items = fields.map(
    ({ name }, index) => `${converted[index]?.sql ?? ''} AS ${quoteName(name)}`,
  );
  return `SELECT ${items.join(', ')} FROM (${sql}) AS "$rows"${nameList(names)}`;
}
