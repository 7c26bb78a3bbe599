import { gunzipSync, gzipSync } from 'node:zlib';
import type { AttributeValue } from '@aws-sdk/client-dynamodb';
import { checkFormat, FORMATS } from '../../base/formats.js';
import { describeDamage, type StoredPlace } from '../../base/schema.js';
import type { Leased } from '../../runner/ports/store.js';
import { describeItem, type Key, readItem } from '../../runner/records/key.js';

export type Item = Record<string, AttributeValue>;

/** Writes are billed by the kilobyte, and lists of ranges shrink to a tenth. */
const PLAIN_BYTES_MAX = 4096;

export const number = (value: number): AttributeValue => ({ N: String(value) });

export const formatOf = ({ store }: Key<unknown>): AttributeValue => number(FORMATS[store]);

export const keyOf = ({ partition, sort }: Key<unknown>): Item => ({
  pk: { S: partition },
  sk: { S: sort },
});

/** JSON as text, or as gzip when it is long. */
export function bodyOf(value: unknown): AttributeValue {
  const json = JSON.stringify(value);
  return json.length > PLAIN_BYTES_MAX ? { B: gzipSync(json, { level: 3 }) } : { S: json };
}

function unzip(body: Uint8Array, place: StoredPlace): string {
  try {
    return gunzipSync(body).toString();
  } catch {
    throw describeDamage(place, 'it cannot be unzipped');
  }
}

function checkItem(key: Key<unknown>, item: Item): StoredPlace {
  const place = describeItem(item.pk?.S ?? '', item.sk?.S ?? '');
  checkFormat(key.store, place.what, Number(item.format?.N));
  return place;
}

export function valueIn<T>(key: Key<T>, item: Item): T {
  const place = checkItem(key, item);
  const json = item.body?.B ? unzip(item.body.B, place) : item.body?.S;
  if (json === undefined) throw describeDamage(place, 'it has no body');
  return readItem(key, json, place);
}

/** A lease may be taken before there is any value. */
function leasedValueIn<T>(key: Key<T>, item: Item): T | undefined {
  if (item.body) return valueIn(key, item);
  checkItem(key, item);
  return undefined;
}

export const leasedIn = <T>(key: Key<T>, item: Item | undefined): Leased<T> => ({
  value: item && leasedValueIn(key, item),
  holder:
    item?.holder?.S === undefined
      ? undefined
      : { owner: item.holder.S, expiresAtMs: Number(item.lapsesAtMs?.N) },
  settled: item?.settled?.BOOL ?? false,
});
