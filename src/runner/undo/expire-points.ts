import * as z from 'zod/mini';
import { number, texts } from '../../base/schema.js';
import { isTransparent } from '../../manifest/graph.js';
import { listPointTables } from '../../planning/undo-points.js';
import { dropTableSql } from '../../statements/ddl/tables.js';
import { ledgerOf } from '../../statements/ledger/ledger.js';
import { HOUR_MS } from '../../time/calendar.js';
import type { Ports } from '../ports/ports.js';
import { withSession } from '../ports/warehouse.js';
import type { Key } from '../records/key.js';
import { keys } from '../records/keys.js';

const LOOK_EVERY_MS = 6 * HOUR_MS;
const READS_AT_ONCE = 25;
/** So that a sweep stays short. The next one goes on. */
const POINTS_PER_SWEEP_MAX = 20;

/** Points that expired up to this time have been dropped, as have those that are named. */
const SWEPT: Key<{ readonly untilMs: number; readonly dropped: readonly string[] }> = {
  partition: 'undo',
  sort: 'swept',
  store: 'undoSweep',
  schema: z.lazy(() => z.object({ untilMs: number, dropped: texts })),
};

/**
 * Drops the tables of expired undo points. A model's next commit would too, but it may have none.
 * No run can go back to an expired point, so this needs neither lease nor fence.
 */
export async function expireUndoPoints({
  store,
  clock,
  manifest,
  warehouse,
}: Ports): Promise<void> {
  const nowMs = clock.nowMs();
  const stored = await store.read(SWEPT);
  const { untilMs, dropped } = stored?.value ?? { untilMs: 0, dropped: [] };
  if (Math.abs(nowMs - untilMs) < LOOK_EVERY_MS) return;
  const models = manifest.models.filter((model) => !isTransparent(model));
  const expired = [];
  for (let at = 0; at < models.length; at += READS_AT_ONCE) {
    const some = models.slice(at, at + READS_AT_ONCE).map(async ({ relation }) => {
      const points = (await store.readLeased(keys.model(relation))).value?.state?.points ?? [];
      return points.map((point) => ({ point, place: ledgerOf(relation).sideTables }));
    });
    expired.push(
      ...(await Promise.all(some))
        .flat()
        .filter(({ point }) => point.untilMs > untilMs && point.untilMs <= nowMs)
        .filter(({ point }) => !dropped.includes(point.table)),
    );
  }
  const due = expired.slice(0, POINTS_PER_SWEEP_MAX);
  if (due.length > 0) {
    await withSession(warehouse, { tag: { kind: 'sweep' } }, async (session) => {
      for (const { point, place } of due)
        for (const name of listPointTables(point))
          await session.query(dropTableSql({ ...place, name }));
    });
  }
  const next =
    due.length === expired.length
      ? { untilMs: nowMs, dropped: [] }
      : { untilMs, dropped: [...dropped, ...due.map(({ point }) => point.table)] };
  await store.write(SWEPT, next, stored?.revision);
}
