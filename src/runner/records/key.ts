import type { StoreName } from '../../base/formats.js';
import { checkStored, parseStoredJson, type Schema, type StoredPlace } from '../../base/schema.js';

/** Names an item, and says what it holds. */
export interface Key<T> {
  readonly partition: string;
  readonly sort: string;
  /** The kind of item, which has its own number in `FORMATS`. */
  readonly store: StoreName;
  readonly schema: Schema<T>;
  /** Gives what an earlier release stored today's shape, before it is checked. */
  readonly upgrade?: (stored: unknown, place: StoredPlace) => unknown;
}

export const describeItem = (partition: string, sort: string): StoredPlace => ({
  what: `the item ${partition} (${sort})`,
  hint: 'delete it, or on a laptop the folder .tidemark/environments/NAME/state: what each table holds is also recorded in the warehouse',
});

/** The value in an item's JSON. */
export function readItem<T>({ schema, upgrade }: Key<T>, json: string, place: StoredPlace): T {
  const stored = parseStoredJson(json, place);
  const value = upgrade ? upgrade(stored, place) : stored;
  checkStored(schema, value, place);
  return value;
}
