import type { QueryResult } from '../../sql-text/catalog.js';
import { parseInstant } from '../../time/time-text.js';
import {
  dateTimeValue,
  dateValue,
  Decimal,
  Dict,
  hostFunction,
  hostObject,
  toRepr,
  toText,
  Tuple,
  type Value,
  variadic,
} from '../../template/index.js';
import { own } from '../lookup.js';
import { tableMethods } from './table-methods.js';
import { constant } from './templates.js';

function cellValue(text: string | null, type: string): Value {
  if (text === null) return null;
  if (type === 'BOOLEAN') return text.toLowerCase() === 'true';
  if (/^(NUMBER|FLOAT)/.test(type)) {
    if (/^-?\d{16,}$/.test(text) && !Number.isSafeInteger(Number(text))) return BigInt(text);
    return (
      (type !== 'FLOAT' && text.includes('.') ? Decimal.parse(text) : undefined) ?? Number(text)
    );
  }
  const ms = /^(DATE|TIMESTAMP)/.test(type) ? parseInstant(text) : undefined;
  if (ms === undefined) return text;
  if (type === 'DATE') return dateValue(ms);
  // A mark cut to milliseconds would read rows again, so finer times stay text.
  if (/\.\d{3}\d*[1-9]/.test(text)) return text;
  return dateTimeValue(ms, { utc: type !== 'TIMESTAMP_NTZ' });
}

/** Values that can be read by position or by name, like agate's rows and columns. */
function sequence(
  typeName: string,
  values: readonly Value[],
  names: readonly string[],
  more: Readonly<Record<string, Value>> = {},
): Value {
  const byName = (name: string) => values[names.indexOf(name)];
  const pairs = () => names.map((name, index) => [name, values[index] ?? null] as const);
  const methods: Readonly<Record<string, () => Value>> = {
    values: () => new Tuple(values),
    keys: () => new Tuple(names),
    items: () => pairs().map((pair) => new Tuple(pair)),
    dict: () => new Dict(pairs()),
  };
  const find = (name: string) => {
    if (name === 'get') {
      return hostFunction(
        name,
        ['key', 'default?'],
        (key, or) => byName(toText(key)) ?? or ?? null,
      );
    }
    const method = own(methods, name);
    return method ? hostFunction(name, [], method) : own(more, name);
  };
  return hostObject(typeName, find, {
    iterate: () => values,
    item: (key) => (typeof key === 'number' ? values.at(key) : byName(toText(key))),
    text: () => toRepr(new Tuple(values)),
  });
}

export const cellsOf = ({ columns, rows }: QueryResult): Value[][] =>
  rows.map((row) => columns.map(({ type }, index) => cellValue(row[index] ?? null, type)));

/** What `run_query` returns: the part of agate's table that macros use. */
export function resultTable(result: QueryResult, say: (text: string) => void): Value {
  const names = result.columns.map(({ name }) => name);
  const cells = cellsOf(result);
  const rows = cells.map((row) => sequence('Row', row, names));
  const columns = names.map((name, index) => {
    const values = cells.map((row) => row[index] ?? null);
    const distinct = () => new Dict(values.map((value) => [value, null])).keys();
    return sequence('Column', values, [], {
      name,
      values_distinct: hostFunction('values_distinct', [], () => new Tuple(distinct())),
      values_without_nulls: constant(
        'values_without_nulls',
        new Tuple(values.filter((value) => value !== null)),
      ),
    });
  });
  const members = {
    ...tableMethods(result, cells, (other) => resultTable(other, say)),
    rows: sequence('Rows', rows, []),
    columns: sequence('Columns', columns, names),
    column_names: new Tuple(names),
    print_table: variadic('print_table', () => {
      say([names, ...result.rows].map((row) => row.join(' | ')).join('\n'));
      return null;
    }),
  };
  return hostObject('Table', members, {
    iterate: () => rows,
    item: (key) => (typeof key === 'number' ? rows.at(key) : undefined),
  });
}
