// Puts the lineage of the views that a query reads into its own.
import { hash } from '../../../base/hash.js';
import { type ColumnLineage, type Computation, STAR } from '../../../manifest/column-lineage.js';
import type { Traced, TracedQuery } from './ask.js';

/** The lineage of a table that is a view. */
export type FindView = (table: string) => ColumnLineage | undefined;

const HASH_LENGTH = 12;

export function combine(own: unknown, parts: readonly Computation[]): Computation {
  const reads = new Map<string, string[]>();
  for (const [model, columns] of parts.flatMap((part) => Object.entries(part.reads ?? {})))
    reads.set(model, [...new Set([...(reads.get(model) ?? []), ...columns])]);
  return {
    hash: hash(JSON.stringify([own, parts.map((part) => part.hash)]), HASH_LENGTH),
    ...(reads.size > 0 && { reads: Object.fromEntries(reads) }),
  };
}

/** Reading a column of a stored table. How a parent computes it is the parent's own affair. */
export const readStored = (table: string, column: string): Computation =>
  table.startsWith('model:')
    ? { hash: '', reads: { [table.slice('model:'.length)]: [column] } }
    : { hash: '' };

const through = (view: string, column: string, { hash, reads }: Computation): Computation => ({
  hash,
  reads: { ...reads, ...readStored(view, column).reads },
});

/** What a view gives under this name, or under all names. */
function readView({ columns }: ColumnLineage, name: string): Computation[] {
  if (name === STAR)
    return Object.entries(columns).map(([each, column]) => combine(each, [column]));
  const [named, star] = [Object.hasOwn(columns, name) ? columns[name] : undefined, columns[STAR]];
  if (named || !star) return named ? [named] : [];
  const reads = Object.keys(star.reads ?? {}).map((model) => [model, [name]] as const);
  return [{ hash: star.hash, reads: Object.fromEntries(reads) }];
}

/** `decidesRows` names the output columns by which rows are matched, and `settings` is all else that decides them. */
export function composeLineage(
  query: TracedQuery,
  findView: FindView,
  { decidesRows, settings }: { decidesRows: (name: string) => boolean; settings: unknown },
): Omit<ColumnLineage, 'views'> {
  const compute = (traced: Traced): Computation => {
    const values = traced.sources.flatMap(([table, column]) => {
      const view = findView(table);
      return view
        ? readView(view, column).map((it) => through(table, column, it))
        : readStored(table, column);
    });
    // A subquery may read a view that the rows do not.
    const tables = traced.parameters.filter(
      (it) => traced === query.rows || !query.rows.parameters.includes(it),
    );
    const rows = tables.flatMap((table) => findView(table)?.rows ?? []);
    return combine([traced.shape, traced.parameters], [...values, ...rows]);
  };
  const columns = new Map<string, Computation>();
  const deciding = [compute(query.rows)];
  const add = (name: string, computation: Computation) => {
    const earlier = columns.get(name);
    columns.set(name, earlier ? combine('both', [earlier, computation]) : computation);
    if (decidesRows(name)) deciding.push(computation);
  };
  for (const column of query.columns) {
    const { name, except, sources, shape, parameters } = column;
    const table = sources[0]?.[0] ?? '';
    const view = except && sources.length === 1 ? findView(table) : undefined;
    // A union of stars matches columns by position, and an expression with no alias has no known name.
    if (name === null || (except && sources.length !== 1)) deciding.push(compute(column));
    if (name !== null && !view) add(name, compute(column));
    for (const [each, computation] of Object.entries(view?.columns ?? {}))
      if (!except?.includes(each))
        add(each, combine([shape, parameters], [through(table, each, computation)]));
  }
  return { rows: combine(settings, deciding), columns: Object.fromEntries(columns) };
}
