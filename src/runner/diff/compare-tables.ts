import type { Manifest, Model } from '../../manifest/manifest.js';
import type { CatalogEntry } from '../../sql-text/catalog.js';
import { findColumn } from '../../sql-text/columns.js';
import { qualified } from '../../sql-text/quoting.js';
import { unrepeatableColumns } from '../../statements/compare/basis.js';
import {
  compareColumns,
  listSharedColumns,
  type SharedColumn,
  type Side,
} from '../../statements/diff/columns.js';
import {
  diffByKeySql,
  diffWholeRowsSql,
  isUniqueSql,
  type Tables,
} from '../../statements/diff/rows.js';
import type { Session } from '../ports/warehouse.js';
import { type KeyCandidate, listKeyCandidates } from './keys.js';
import type { Differences, RowChanges } from './model-diff.js';
import { readSamples, type Tally } from './samples.js';

/** What the warehouse has counted. `key` is all columns when rows could not be matched. */
interface Counted {
  readonly key: readonly SharedColumn[];
  readonly isKeyed: boolean;
  readonly rows: RowChanges;
  readonly added: Tally;
  readonly removed: Tally;
  readonly columns: readonly (Tally & { readonly name: string })[];
}

/** No more than counts and a few sample rows leave the warehouse. */
export async function compareTables(
  session: Session,
  manifest: Manifest,
  model: Model,
  { before, after, withSamples }: Record<Side, CatalogEntry> & { withSamples: boolean },
): Promise<Differences> {
  const tables = { before: qualified(before.relation), after: qualified(after.relation) };
  const ignored = [
    ...model.verify.ignoreColumns.flatMap((name) => findColumn(name, after.columns) ?? []),
    ...unrepeatableColumns(model),
  ].map(({ name }) => name);
  const all = listSharedColumns(before.columns, after.columns);
  const shared = all.filter(({ name }) => !ignored.includes(name));
  let counted: Counted | undefined;
  for (const candidate of listKeyCandidates(manifest, model, after.columns, shared))
    counted ??= await countByKey(session, tables, candidate, shared, model.verify.tolerance);
  counted ??= await countWholeRows(session, tables, shared);

  const { key, rows, added, removed } = counted;
  const changed = counted.columns.filter(({ count }) => count > 0);
  const samples = await readSamples(
    session,
    tables,
    key,
    withSamples ? [added, removed, ...changed] : [],
  );
  return {
    key: counted.isKeyed ? key.map(({ name }) => name) : null,
    rows,
    columns: {
      ...compareColumns(before.columns, after.columns),
      changed: changed.map(({ name, count, ids }) => ({
        name,
        rows: count,
        share: count / (rows.after - rows.added),
        samples: samples.pairs(name, ids),
      })),
      ignored: all.filter((column) => !shared.includes(column)).map(({ name }) => name),
    },
    samples: {
      added: samples.rows('after', added.ids),
      removed: samples.rows('before', removed.ids),
    },
  };
}

async function queryCounts(session: Session, sql: string) {
  const [cells = []] = (await session.query(sql)).rows;
  const tally = (index: number): Tally => {
    const [count, ...ids] = cells.slice(2 + 3 * index, 5 + 3 * index);
    return { count: Number(count ?? 0), ids: [...new Set(ids.flatMap((id) => id ?? []))] };
  };
  const [added, removed] = [tally(0), tally(1)];
  const [before = 0, after = 0] = cells.map(Number);
  const rows = { before, after, added: added.count, removed: removed.count, changed: 0 };
  return { rows, added, removed, tally, last: cells.slice(-2).map(Number) };
}

/** Absent if the key repeats. */
async function countByKey(
  session: Session,
  tables: Tables,
  { key, isEnforced }: KeyCandidate,
  shared: readonly SharedColumn[],
  tolerance: number,
): Promise<Counted | undefined> {
  if (!isEnforced && (await session.query(isUniqueSql(tables, key))).rows[0]?.[0] !== 'true')
    return undefined;
  const values = shared.filter((column) => !key.includes(column));
  const sql = diffByKeySql(tables, key, values, tolerance);
  const { rows, added, removed, tally, last } = await queryCounts(session, sql);
  const [changed = 0, matched = 0] = last;
  if (matched + rows.added !== rows.after || matched + rows.removed !== rows.before)
    return undefined;
  const columns = values.map(({ name }, at) => ({ name, ...tally(2 + at) }));
  return { key, isKeyed: true, rows: { ...rows, changed }, added, removed, columns };
}

async function countWholeRows(
  session: Session,
  tables: Tables,
  shared: readonly SharedColumn[],
): Promise<Counted> {
  const { rows, added, removed } = await queryCounts(session, diffWholeRowsSql(tables, shared));
  return { key: shared, isKeyed: false, rows, added, removed, columns: [] };
}
