import type { AssetUpdate } from '../../triggers/assets.js';
import { DAY_MS } from '../../time/calendar.js';
import { logChange } from '../../time/change-log.js';
import { hash } from '../../base/hash.js';
import type { AssetState } from '../../triggers/conditions.js';
import type { Ports } from '../ports/ports.js';
import { keys } from '../records/keys.js';
import { update } from '../ports/store.js';

const RECENT_LOADS_MAX = 20;
/** How long a load's id is remembered after it has left its asset's item. */
export const LOAD_RETENTION_MS = 30 * DAY_MS;

/** Counts the load, unless it has been counted before. */
export async function recordUpdate(
  ports: Ports,
  { asset, id, atMs, range }: AssetUpdate,
): Promise<void> {
  const { store, clock } = ports;
  const load = hash(id, 24);
  const nowMs = clock.nowMs();
  let repeated = false;
  await update(ports, keys.asset(asset), async (known): Promise<AssetState | undefined> => {
    repeated =
      known !== undefined &&
      (known.recentLoads.includes(load) ||
        (await store.read(keys.load(asset, load))) !== undefined);
    if (repeated) return undefined;
    const recentLoads = [...(known?.recentLoads ?? []), load];
    // The marker comes first, so that at no moment is the id in neither place.
    for (const evicted of recentLoads.splice(0, recentLoads.length - RECENT_LOADS_MAX)) {
      await store.write(keys.load(asset, evicted), true, undefined, nowMs + LOAD_RETENTION_MS);
    }
    const version = (known?.version ?? 0) + 1;
    return {
      asset,
      birth: known?.birth ?? ports.newId(),
      version,
      recentLoads,
      // An event that is replayed keeps its age, and one stamped ahead does not gain any.
      updatedAtMs: Math.max(known?.updatedAtMs ?? -Infinity, Math.min(atMs ?? nowMs, nowMs)),
      changes: logChange(known?.changes ?? [], version, range ? [range] : []),
    };
  });
  ports.log({ event: 'update', asset, id, repeated });
}
