import type { SharedColumn, Side } from '../../statements/diff/columns.js';
import { readSamplesSql, type Tables } from '../../statements/diff/rows.js';
import type { Session } from '../ports/warehouse.js';
import type { ChangedColumn, SampleRow } from './model-diff.js';

/** How many rows differ in one way, and the ids of one or two of them. */
export interface Tally {
  readonly count: number;
  readonly ids: readonly string[];
}

const VALUE_LENGTH_MAX = 200;

const shorten = (value: string | null | undefined): string | null =>
  value && value.length > VALUE_LENGTH_MAX
    ? `${value.slice(0, VALUE_LENGTH_MAX)}...`
    : (value ?? null);

/** Fetches the rows that the tallies name. One that has gone since it was counted is left out. */
export async function readSamples(
  session: Session,
  tables: Tables,
  key: readonly SharedColumn[],
  tallies: readonly Tally[],
) {
  const wanted = [...new Set(tallies.flatMap(({ ids }) => ids))];
  const read = async (side: Side) => {
    if (wanted.length === 0) return new Map<string, SampleRow>();
    const { columns, rows } = await session.query(readSamplesSql(tables, side, key, wanted));
    const named = (values: readonly (string | null)[]) =>
      Object.fromEntries(columns.slice(1).map(({ name }, at) => [name, shorten(values[at])]));
    return new Map(rows.map(([id, ...values]) => [id ?? '', named(values)]));
  };
  const found = { before: await read('before'), after: await read('after') };
  return {
    rows: (side: Side, ids: readonly string[]): SampleRow[] =>
      ids.map((id) => found[side].get(id)).filter((row) => row !== undefined),
    pairs: (column: string, ids: readonly string[]): ChangedColumn['samples'] =>
      ids.flatMap((id) => {
        const [before, after] = [found.before.get(id), found.after.get(id)];
        if (!before || !after) return [];
        const own = Object.fromEntries(key.map(({ name }) => [name, after[name] ?? null]));
        return { key: own, before: before[column] ?? null, after: after[column] ?? null };
      }),
  };
}
