import type { Parser } from './parser.js';
import { fieldsOf, isSet, listOf, nameOf, namesOf, open, type Raw, unknownFields } from './raw.js';
import { readExpression } from './read-expression.js';
import { readFrom } from './read-from.js';
import type { Cte, Expr, SelectItem, Query, Select } from './syntax.js';

export interface Parsed {
  readonly sql: string;
  readonly raw: Raw;
  readonly query: Query;
}

export function parseQuery(parser: Parser, sql: string): Parsed | { readonly error: string } {
  const result = parser.parse(sql);
  return 'error' in result ? result : { ...result, query: readQuery(result.raw) };
}

export function parseExpression(parser: Parser, text: string): Expr | undefined {
  const parsed = parseQuery(parser, `select (${text}\n)`);
  if ('error' in parsed || parsed.query.kind !== 'select') return undefined;
  const [item, ...others] = parsed.query.items;
  return item?.kind === 'value' && others.length === 0 ? item.expr : undefined;
}

const WORDS: Readonly<Record<string, string>> = {
  table_sample: 'SAMPLE',
  when: 'time travel',
  connect: 'CONNECT BY',
  recursive: 'a recursive CTE',
  lateral: 'a LATERAL subquery',
  windows: 'a named window',
  comma_join: 'a RIGHT or FULL join after a comma',
};
const inWords = (name: string): string => WORDS[name] ?? name.toUpperCase();

const expression = (node: unknown): Expr => readExpression(node, readQuery);
const clause = (value: unknown) => (isSet(value) ? expression(fieldsOf(value).this) : undefined);

function readQuery(node: unknown): Query {
  const [tag, fields] = open(node);
  const around = (known: readonly string[]) => ({
    raw: fields,
    ctes: listOf(fieldsOf(fields.with).ctes).map(readCte),
    sorted: isSet(fields.order_by),
    foreign: [
      ...unknownFields(fields, [...known, 'with', 'order_by']),
      ...unknownFields(fieldsOf(fields.with), ['ctes']),
    ].map(inWords),
  });
  if (tag === 'subquery' || tag === 'paren' || tag === 'annotated') {
    const inner = readQuery(fields.this);
    const { ctes, foreign } = around(['this', 'alias', 'column_aliases', 'modifiers_inside']);
    return { ...inner, ctes: [...ctes, ...inner.ctes], foreign: [...foreign, ...inner.foreign] };
  }
  if (tag === 'union' || tag === 'intersect' || tag === 'except') {
    const operators = { union: 'UNION', intersect: 'INTERSECT', except: 'EXCEPT' } as const;
    return {
      kind: 'set',
      operator: tag === 'union' && isSet(fields.all) ? 'UNION ALL' : operators[tag],
      byName: isSet(fields.by_name),
      left: readQuery(fields.left),
      right: readQuery(fields.right),
      ...around(['left', 'right', 'all', 'distinct', 'by_name']),
    };
  }
  if (tag !== 'select') return { ...readSelect({}, []), ...around([]), foreign: [inWords(tag)] };
  const base = around([
    ...['expressions', 'from', 'joins', 'where_clause'],
    ...['group_by', 'having', 'qualify', 'distinct'],
  ]);
  return { ...readSelect(fields, base.foreign), ...base };
}

function readCte(cte: unknown): Cte {
  const { alias, columns, this: body } = fieldsOf(cte);
  return { name: nameOf(alias) ?? '', columnAliases: namesOf(columns), query: readQuery(body) };
}

function readSelect(
  fields: Raw,
  foreign: string[],
): Omit<Select, 'raw' | 'ctes' | 'sorted' | 'foreign'> {
  const note = (names: readonly string[]) => void foreign.push(...names.map(inWords));
  const sources = listOf(fieldsOf(fields.from).expressions);
  const group = fieldsOf(fields.group_by);
  note(unknownFields(group, ['expressions', 'all']));
  const keys = isSet(group.all) ? 'all' : listOf(group.expressions).map(expression);
  return {
    kind: 'select',
    items: listOf(fields.expressions).map((item) => readItem(item, note)),
    from: isSet(sources)
      ? readFrom(sources, listOf(fields.joins), { query: readQuery, expression, foreign: note })
      : undefined,
    where: clause(fields.where_clause),
    groupBy: isSet(fields.group_by) ? keys : undefined,
    having: clause(fields.having),
    qualify: clause(fields.qualify),
    distinct: isSet(fields.distinct),
  };
}

function readItem(node: unknown, note: (names: readonly string[]) => void): SelectItem {
  const [tag, fields] = open(node);
  if (tag === 'annotated') return readItem(fields.this, note);
  if (tag === 'alias') {
    return { kind: 'value', expr: expression(fields.this), alias: nameOf(fields.alias) };
  }
  if (tag !== 'star') return { kind: 'value', expr: expression(node), alias: undefined };
  note(unknownFields(fields, ['table', 'except', 'replace', 'rename']));
  return {
    kind: 'star',
    table: nameOf(fields.table),
    exclude: namesOf(fields.except),
    replace: listOf(fields.replace)
      .map(fieldsOf)
      .map((each) => ({ name: nameOf(each.alias) ?? '', expr: expression(each.this) })),
    rename: listOf(fields.rename)
      .map(namesOf)
      .map(([from = '', to = '']) => ({ from, to })),
  };
}
