import type { Lineage } from './lineage.js';
import type { Past } from './past.js';
import type { Model } from './project.js';
import {
  FLEETING_ID,
  groupRows,
  type Row,
  rowText,
  subtractRows,
  sumOf,
  type Tables,
  withoutIdsOf,
} from './rows.js';

export interface Passage {
  readonly before: Tables;
  readonly after: Tables;
  readonly nowMs: number;
  /** Of the last run that built every model. */
  readonly lastRunMs: number;
  readonly seesDeletes: boolean;
}

/** The stored rows of a model under `keep` or `own` that a command removed, shrank or repriced. */
export function findLosses(model: Model, past: Past, lineage: Lineage, passage: Passage): Row[] {
  const { before, after, nowMs, lastRunMs, seesDeletes } = passage;
  const [stored, left] = [before[model.name], after[model.name]];
  const { kind, reads } = model.write;
  // Neither statement has a way to remove a row.
  if (kind === 'merge' || kind === 'append') {
    const removed = withoutIdsOf(stored, left).filter(({ id }) => id < FLEETING_ID);
    if (removed.length > 0) return removed;
  }
  if (!seesDeletes || past.isEdited || kind === 'append') return [];

  const input = lineage.inputOf(model, after);
  const isReadAgain = (row: Row) => {
    const current = model.query.key ? [] : input.filter(({ id }) => id === row.id);
    return [row, ...current].some((each) => reads?.(each, { stored, input, lastRunMs }));
  };
  const unforgotten = { ...after };
  for (const [name, rows] of Object.entries(past.forgotten))
    unforgotten[name] = [...after[name], ...withoutIdsOf(rows, after[name])];
  const byId = (rows: readonly Row[]) => groupRows(rows, ({ id }) => id);
  const [kept, due] = [byId(left), byId(lineage.rebuild(model, unforgotten, nowMs))];

  // An update may lower a sum, but never below what it would be had the source deleted nothing.
  const shrunk = [...byId(stored)].flatMap(([id, rows]) =>
    sumOf(kept.get(id) ?? []) < Math.min(sumOf(rows), sumOf(due.get(id) ?? [])) ? rows : [],
  );
  const unpriced = (row: Row) => rowText({ ...row, rate: null });
  const unchanged = new Set(model.query.other === 'dimension' ? input.map(unpriced) : []);
  const survivors = new Set(left.map(rowText));
  const repriced = stored.filter(
    (row) => row.rate !== null && unchanged.has(unpriced(row)) && !survivors.has(rowText(row)),
  );
  return [...new Set([...shrunk, ...repriced])].filter((row) => !isReadAgain(row));
}

/** The forgotten rows that may still count in the table. The model's own query may have dropped others. */
export function findStillHeld(
  model: Model,
  past: Past,
  lineage: Lineage,
  tables: Tables,
  nowMs: number,
): Past['forgotten'] {
  const rebuild = lineage.rebuild(model, tables, nowMs);
  const differing = new Set(subtractRows(tables[model.name], rebuild).map(({ id }) => id));
  const counts = (name: string, row: Row) =>
    subtractRows(
      lineage.rebuild(model, { ...tables, [name]: [...tables[name], row] }, nowMs),
      rebuild,
    ).some(({ id }) => differing.has(id));
  return Object.fromEntries(
    Object.entries(past.forgotten).map(([name, rows]) => [
      name,
      rows.filter((row) => counts(name, row)),
    ]),
  );
}
