import { roleOf } from '../../sql-text/functions.js';
import {
  fieldsOf,
  isCosmetic,
  isNode,
  isSet,
  listOf,
  nameOf,
  open,
  type Raw,
  spanOf,
  textOf,
  unknownFields,
} from './raw.js';
import type { Expr, Query } from './syntax.js';

type ReadQuery = (node: unknown) => Query;

export const isQueryTag = (tag: string): boolean =>
  ['select', 'union', 'intersect', 'except', 'subquery'].includes(tag);

export function readExpression(node: unknown, readQuery: ReadQuery): Expr {
  const raw = fieldsOf(node);
  const [tag, fields] = open(node);
  const read = (part: unknown) => readExpression(part, readQuery);
  if (isQueryTag(tag)) return { kind: 'subquery', query: readQuery(node), raw };
  switch (tag) {
    case 'paren':
    case 'annotated':
      return read(fields.this);
    case 'literal':
      return {
        kind: 'literal',
        type: textOf(fields.literal_type),
        value: textOf(fields.value),
        raw,
      };
    case 'boolean':
    case 'null':
      return { kind: 'literal', type: tag, value: String(fields.value === true), raw };
    case 'var':
      return { kind: 'literal', type: 'word', value: textOf(fields.this).toLowerCase(), raw };
    case 'column': {
      const [table, name = ''] = [nameOf(fields.table), nameOf(fields.name)];
      if (isSet(fields.join_mark)) return readCall('(+)', {}, raw, read);
      if (name === 'NEXTVAL') return readCall('nextval', {}, raw, read);
      return { kind: 'column', table, name, span: spanOf(fields), raw };
    }
    case 'window_function': {
      const over = fieldsOf(fields.over);
      const foreign = [
        ...unknownFields(fields, ['this', 'over']),
        ...unknownFields(over, ['partition_by', 'order_by', 'frame']),
      ];
      if (foreign.length > 0) return readCall('a named window', {}, raw, read);
      return {
        kind: 'window',
        call: read(fields.this),
        partitionBy: listOf(over.partition_by).map(read),
        orderBy: listOf(over.order_by).map((ordered) => read(fieldsOf(ordered).this)),
        raw,
      };
    }
    case 'function':
    case 'aggregate_function': {
      const name = textOf(fields.name);
      return readCall(isSet(fields.quoted) ? `"${name}"` : name.toUpperCase(), fields, raw, read);
    }
    case 'method_call':
      return readCall(`the function ${nameOf(fields.method) ?? ''}`, fields, raw, read);
    default:
      return readCall(tag, fields, raw, read);
  }
}

/** Finds the arguments wherever they sit, so that no field can hide a subquery or an aggregate. */
function readCall(name: string, fields: Raw, raw: Raw, read: (part: unknown) => Expr): Expr {
  const args: Expr[] = [];
  const outline = (value: unknown): unknown => {
    if (isNode(value)) return args.push(read(value));
    if (Array.isArray(value)) return value.map(outline);
    if (typeof value !== 'object' || value === null) return value;
    return outlineFields(fieldsOf(value));
  };
  const outlineFields = (record: Raw): Raw =>
    Object.fromEntries(
      Object.entries(record)
        .filter(([field, part]) => isSet(part) && !isCosmetic(field))
        .map(([field, part]) => [field, outline(part)]),
    );
  const options = outlineFields({ ...fields, name: undefined });
  return {
    kind: 'call',
    name,
    role: roleOf(name),
    args,
    options,
    detail: JSON.stringify(options),
    raw,
  };
}
