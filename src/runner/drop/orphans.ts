import { InputError } from '../../base/errors.js';
import type { Manifest } from '../../manifest/manifest.js';
import { qualified, type Relation } from '../../sql-text/quoting.js';
import type { Ports } from '../ports/ports.js';
import type { Store } from '../ports/store.js';
import { withSession } from '../ports/warehouse.js';
import { type BuiltTable, builtTableKey } from '../records/built-tables.js';
import { keys } from '../records/keys.js';
import { dropModelTable } from './drop-table.js';

const LEASE_MS = 5 * 60_000;

/**
 * What this environment has built, and no model builds now. A table that has become a source is none,
 * and nor is one that some model reads by its bare name.
 */
export async function findOrphans(
  store: Store,
  { models, sources }: Manifest,
): Promise<BuiltTable[]> {
  const stored = models.filter(({ build }) => build.kind !== 'ephemeral');
  const used = new Set([...stored, ...sources].map(({ relation }) => qualified(relation)));
  const bareNames = new Set(
    models
      .flatMap(({ traits }) => traits.unwatched)
      .map((name) => name.split('.').at(-1)?.toUpperCase()),
  );
  return (await store.list(builtTableKey())).filter(
    ({ relation }) => !used.has(qualified(relation)) && !bareNames.has(relation.name.toUpperCase()),
  );
}

/** Drops those of `tables` that are orphans by this home's own models, each under its lease. */
export async function dropOrphans(ports: Ports, tables: readonly Relation[]): Promise<void> {
  const { store, clock, manifest, warehouse } = ports;
  const orphans = new Set(
    (await findOrphans(store, manifest)).map(({ relation }) => qualified(relation)),
  );
  await withSession(warehouse, { tag: { kind: 'drop' } }, async (session) => {
    for (const relation of tables.filter((table) => orphans.has(qualified(table)))) {
      const key = keys.model(relation);
      const { lease, before } = await store.acquire(
        key,
        'drop',
        clock.nowMs(),
        clock.nowMs() + LEASE_MS,
      );
      if (!lease) {
        throw new InputError(
          `run ${before.holder?.owner ?? ''} is writing ${qualified(relation)}`,
          {
            hint: 'wait for it, or cancel it first',
          },
        );
      }
      try {
        await dropModelTable(session, relation);
        await store.remove(builtTableKey(relation));
      } finally {
        await store.record(key, lease, {}, { release: true, settled: false });
      }
    }
  });
}
