import { isQueryTag } from './read-expression.js';
import { fieldsOf, isSet, listOf, nameOf, namesOf, open, textOf, unknownFields } from './raw.js';
import type { Expr, From, Named, Query } from './syntax.js';

export interface FromReader {
  readonly query: (node: unknown) => Query;
  readonly expression: (node: unknown) => Expr;
  /** Notes the parser's names for what is not understood. */
  readonly foreign: (names: readonly string[]) => void;
}

const JOIN_TYPES: Readonly<Record<string, Extract<From, { kind: 'join' }>['type']>> = {
  Inner: 'inner',
  Cross: 'inner',
  Implicit: 'inner',
  Left: 'left',
  Right: 'right',
  Full: 'full',
  AsOf: 'asof',
};

/** Those that turn each row into rows of its own, and the columns that they give. */
const TABLE_FUNCTIONS: Readonly<Record<string, readonly string[]>> = {
  FLATTEN: ['SEQ', 'KEY', 'PATH', 'INDEX', 'VALUE', 'THIS'],
  SPLIT_TO_TABLE: ['SEQ', 'INDEX', 'VALUE'],
  STRTOK_SPLIT_TO_TABLE: ['SEQ', 'INDEX', 'VALUE'],
};

export function readFrom(
  sources: readonly unknown[],
  joins: readonly unknown[],
  reader: FromReader,
): From {
  let left = readSource(sources[0], reader);
  let afterComma = false;
  const commas = sources.slice(1).map((source) => ({ this: source, kind: 'Implicit' }));
  for (const raw of [...commas, ...joins].map(fieldsOf)) {
    const kind = textOf(raw.kind);
    const type = JOIN_TYPES[kind];
    if (!type) reader.foreign([`${kind} join`]);
    // A comma binds more loosely than JOIN, which only these two kinds can tell.
    if (afterComma && (type === 'right' || type === 'full')) reader.foreign(['comma_join']);
    afterComma ||= kind === 'Implicit';
    const known = ['this', 'on', 'using', 'kind', 'match_condition', 'nesting_group'];
    reader.foreign(unknownFields(raw, known));
    const match = isSet(raw.match_condition) ? [reader.expression(raw.match_condition)] : [];
    const on = [...(isSet(raw.on) ? [reader.expression(raw.on)] : []), ...match];
    left = {
      kind: 'join',
      type: type ?? 'inner',
      left,
      right: readSource(raw.this, reader),
      on:
        on.length > 1
          ? { kind: 'call', name: 'and', role: 'scalar', args: on, options: {}, detail: '', raw }
          : on[0],
      using: namesOf(raw.using),
      raw,
    };
  }
  return left;
}

function readSource(node: unknown, reader: FromReader, outer?: Named): From {
  const raw = fieldsOf(node);
  const [tag, fields] = open(node);
  const own = isSet(fields.alias_quoted) ? textOf(fields.alias) : nameOf(fields.alias);
  const named = outer ?? { alias: own, columnAliases: namesOf(fields.column_aliases) };
  if (tag === 'table') {
    reader.foreign(unknownFields(fields, ['name', 'schema', 'catalog', 'alias', 'column_aliases']));
    const path = [fields.catalog, fields.schema, fields.name].flatMap((part) => nameOf(part) ?? []);
    return { kind: 'table', path, ...named, raw };
  }
  if (tag === 'alias' || tag === 'lateral') {
    reader.foreign(unknownFields(fields, ['this', 'alias', 'alias_quoted', 'column_aliases']));
    if (tag === 'lateral' && open(fields.this)[0] !== 'function') reader.foreign(['lateral']);
    return readSource(fields.this, reader, named);
  }
  if (tag === 'paren') return readSource(fields.this, reader, outer);
  if (tag === 'joined_table' && !isSet(fields.alias) && !outer) {
    reader.foreign(unknownFields(fields, ['left', 'joins']));
    return readFrom([fields.left], listOf(fields.joins), reader);
  }
  if (tag === 'subquery' && open(fields.this)[0] === 'values') {
    reader.foreign(unknownFields(fields, ['this', 'alias', 'column_aliases']));
    return readSource(fields.this, reader, named);
  }
  if (isQueryTag(tag)) return { kind: 'derived', query: reader.query(node), ...named, raw };
  if (tag === 'values') {
    const rows = listOf(fields.expressions).map((row) => listOf(fieldsOf(row).expressions));
    const columns = (rows[0] ?? []).map((_, index) => `COLUMN${index + 1}`);
    return { kind: 'rows', args: rows.flat().map(reader.expression), columns, ...named, raw };
  }
  const name = tag === 'function' ? textOf(fields.name).toUpperCase() : tag;
  if (name === 'TABLE') return readSource(listOf(fields.args)[0], reader, named);
  const columns = TABLE_FUNCTIONS[name];
  if (columns) {
    return {
      kind: 'rows',
      args: listOf(fields.args).map(reader.expression),
      columns,
      ...named,
      raw,
    };
  }
  reader.foreign([name]);
  // PIVOT, SAMPLE and their kind wrap a source, which advice still wants to see.
  if (isSet(fields.this)) return readSource(fields.this, reader);
  return { kind: 'rows', args: [], columns: [], ...named, raw };
}
