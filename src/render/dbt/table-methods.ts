import type { QueryResult } from '../../sql-text/catalog.js';
import {
  asDict,
  Dict,
  fail,
  hostFunction,
  isTruthy,
  iterate,
  sorted,
  toText,
  Tuple,
  type Value,
} from '../../template/index.js';
import { isAbsent } from './templates.js';

/** agate's methods that make one table from another. `cells` are the rows of `result` as template values. */
export function tableMethods(
  { columns, rows }: QueryResult,
  cells: readonly (readonly Value[])[],
  make: (result: QueryResult) => Value,
): Record<string, Value> {
  const all = [...columns.keys()];
  const placeOf = (key: Value): number => {
    const at =
      typeof key === 'number' ? key : columns.findIndex(({ name }) => name === toText(key));
    const known = columns.map(({ name }) => name).join(', ');
    return all.includes(at)
      ? at
      : fail(`the result has no column "${toText(key)}"`, `it has ${known}`);
  };
  const placesOf = (keys: Value) =>
    (typeof keys === 'object' ? iterate(keys) : [keys]).map(placeOf);
  const withColumns = (places: readonly number[]) =>
    make({
      columns: places.flatMap((at) => columns[at] ?? []),
      rows: rows.map((row) => places.map((at) => row[at] ?? null)),
    });
  const withRows = (places: readonly Value[]) =>
    make({ columns, rows: places.map((at) => rows[Number(at)] ?? []) });
  const groupsBy = (places: readonly number[]) => {
    const groups = new Map<string, number[]>();
    for (const [at, row] of rows.entries()) {
      const key = JSON.stringify(places.map((place) => row[place]));
      (groups.get(key) ?? groups.set(key, []).get(key))?.push(at);
    }
    return [...groups.values()];
  };
  return {
    rename: hostFunction('rename', ['column_names?'], (names) => {
      const byName = asDict(names);
      const listed = byName || isAbsent(names) ? [] : iterate(names);
      const renamed = columns.map(({ name, type }, at) => ({
        name: toText(byName?.get(name) ?? listed[at] ?? name),
        type,
      }));
      return make({ columns: renamed, rows });
    }),
    select: hostFunction('select', ['key'], (keys) => withColumns(placesOf(keys))),
    exclude: hostFunction('exclude', ['key'], (keys) =>
      withColumns(all.filter((at) => !placesOf(keys).includes(at))),
    ),
    limit: hostFunction('limit', ['start_or_stop', 'stop?'], (first, stop) =>
      withRows(
        isAbsent(stop)
          ? [...rows.keys()].slice(0, Number(first))
          : [...rows.keys()].slice(Number(first), Number(stop)),
      ),
    ),
    distinct: hostFunction('distinct', ['key?'], (keys) =>
      withRows(
        groupsBy(isAbsent(keys) ? all : placesOf(keys)).flatMap((group) => group.slice(0, 1)),
      ),
    ),
    order_by: hostFunction('order_by', ['key', 'reverse?'], (keys, reverse = false) => {
      const places = placesOf(keys);
      // NULL sorts last.
      const keyOf = (at: Value) =>
        new Tuple(
          places
            .map((place) => cells[Number(at)]?.[place] ?? null)
            .flatMap((cell) => [cell === null, cell]),
        );
      return withRows(sorted([...rows.keys()], keyOf, isTruthy(reverse)));
    }),
    group_by: hostFunction('group_by', ['key'], (key) => {
      const place = placeOf(key);
      return new Dict(
        groupsBy([place]).map((group) => [cells[group[0] ?? 0]?.[place] ?? null, withRows(group)]),
      );
    }),
  };
}
