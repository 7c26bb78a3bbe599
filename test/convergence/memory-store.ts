import type { Leased, Store } from '../../src/runner/ports/store.js';
import { describeItem, type Key, readItem } from '../../src/runner/records/key.js';

interface Item {
  json?: string;
  revision?: string;
  holder?: Leased<unknown>['holder'];
  epoch?: number;
  settled?: boolean;
}

const valueIn = <T>(key: Key<T>, item?: Item) =>
  item?.json === undefined
    ? undefined
    : readItem(key, item.json, describeItem(key.partition, key.sort));
const leasedIn = <T>(key: Key<T>, item?: Item) => ({
  value: valueIn(key, item),
  holder: item?.holder,
  settled: item?.settled ?? false,
});

/** The state table's contract without DynamoDB's protocol, which a long sweep cannot afford. */
export function memoryStore(): Store & { empty(): void } {
  const items = new Map<string, Item>();
  const nameOf = ({ partition, sort }: Key<unknown>) => `${partition}\n${sort}`;
  const get = (key: Key<unknown>) => items.get(nameOf(key));
  let counter = 0;
  return {
    empty: () => items.clear(),
    read: async (key) =>
      get(key) && { value: valueIn(key, get(key)), revision: get(key).revision ?? '' },
    async write(key, value, read) {
      if (get(key)?.revision !== read) return undefined;
      const revision = String(++counter);
      items.set(nameOf(key), { json: JSON.stringify(value), revision });
      return revision;
    },
    remove: async (key) => void items.delete(nameOf(key)),
    async list(key, { newestFirst = false, limit = Infinity } = {}) {
      const names = [...items.keys()].filter((name) => name.startsWith(nameOf(key))).sort();
      if (newestFirst) names.reverse();
      return names.slice(0, limit).map((name) => valueIn(key, items.get(name)));
    },
    readLeased: async (key) => leasedIn(key, get(key)),
    async acquire(key, owner, nowMs, expiresAtMs) {
      const before = leasedIn(key, get(key));
      const { holder } = before;
      if (holder && holder.owner !== owner && holder.expiresAtMs >= nowMs)
        return { lease: undefined, before };
      const epoch = ++counter;
      items.set(nameOf(key), {
        ...get(key),
        holder: { owner, expiresAtMs },
        epoch,
        settled: false,
      });
      return { lease: { owner, epoch }, before };
    },
    async record(key, { owner, epoch }, value, { release, settled }) {
      const item = get(key);
      if (item?.holder?.owner !== owner || item.epoch !== epoch) return false;
      Object.assign(
        item,
        { json: JSON.stringify(value), settled },
        release && { holder: undefined },
      );
      return true;
    },
    async revoke(key, owner) {
      if (get(key)?.holder?.owner === owner) get(key).holder = undefined;
    },
  };
}
