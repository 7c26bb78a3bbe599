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

const CALLS_AT_ONCE = 25;

/** Counts the loads of one asset in one write, but for those that have been counted before. */
export async function recordUpdates(
  ports: Ports,
  asset: string,
  updates: readonly AssetUpdate[],
): Promise<void> {
  const { store, clock } = ports;
  const nowMs = clock.nowMs();
  const loads = [...new Map(updates.map((each) => [hash(each.id, 24), each]))];
  let fresh = loads;
  await update(ports, keys.asset(asset), async (known): Promise<AssetState | undefined> => {
    const recent = new Set(known?.recentLoads);
    const isCounted = await inTurns(
      loads,
      async ([load]) =>
        known !== undefined && (recent.has(load) || !!(await store.read(keys.load(asset, load)))),
    );
    fresh = loads.filter((_load, at) => !isCounted[at]);
    if (fresh.length === 0) return undefined;
    // A marker says that its load was counted, so this write's own loads all stay in the item.
    const recentLoads = [...recent, ...fresh.map(([load]) => load)];
    const keptCount = Math.max(RECENT_LOADS_MAX, fresh.length);
    // The marker comes first, so that at no moment is the id in neither place.
    await inTurns(recentLoads.splice(0, recentLoads.length - keptCount), (evicted) =>
      store.write(keys.load(asset, evicted), true, undefined, nowMs + LOAD_RETENTION_MS),
    );
    const version = (known?.version ?? 0) + fresh.length;
    // An event that is replayed keeps its age, and one stamped ahead does not gain any.
    const timesMs = fresh.map(([, { atMs = nowMs }]) => Math.min(atMs, nowMs));
    const ranges = fresh.flatMap(([, { range }]) => range ?? []);
    return {
      asset,
      birth: known?.birth ?? ports.newId(),
      version,
      recentLoads,
      updatedAtMs: Math.max(known?.updatedAtMs ?? -Infinity, ...timesMs),
      changes: logChange(known?.changes ?? [], version, ranges),
    };
  });
  const counted = new Set(fresh.map(([, each]) => each));
  for (const each of updates)
    ports.log({ event: 'update', asset, id: each.id, repeated: !counted.has(each) });
}

async function inTurns<T, R>(items: readonly T[], call: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let at = 0; at < items.length; at += CALLS_AT_ONCE)
    results.push(...(await Promise.all(items.slice(at, at + CALLS_AT_ONCE).map(call))));
  return results;
}
