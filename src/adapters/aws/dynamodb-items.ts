import { gunzipSync, gzipSync } from 'node:zlib';
import type { AttributeValue } from '@aws-sdk/client-dynamodb';
import { checkFormat, FORMATS } from '../../base/formats.js';
import type { Leased } from '../../runner/ports/store.js';
import type { Key } from '../../runner/records/key.js';

export type Item = Record<string, AttributeValue>;

/** Writes are billed by the kilobyte, and lists of ranges shrink to a tenth. */
const PLAIN_BYTES_MAX = 4096;

export const number = (value: number): AttributeValue => ({ N: String(value) });

export const FORMAT_VALUE = number(FORMATS.item);

export const keyOf = ({ partition, sort }: Key<unknown>): Item => ({
  pk: { S: partition },
  sk: { S: sort },
});

/** JSON as text, or as gzip when it is long. */
export function bodyOf(value: unknown): AttributeValue {
  const json = JSON.stringify(value);
  return json.length > PLAIN_BYTES_MAX ? { B: gzipSync(json, { level: 3 }) } : { S: json };
}

export function valueIn<T>({ upgrade }: Key<T>, item: Item): T | undefined {
  checkFormat('item', `the item ${item.pk?.S ?? ''}`, Number(item.format?.N));
  const json = item.body?.B ? gunzipSync(item.body.B).toString() : item.body?.S;
  if (json === undefined) return undefined;
  return upgrade ? upgrade(JSON.parse(json)) : (JSON.parse(json) as T);
}

export const leasedIn = <T>(key: Key<T>, item: Item | undefined): Leased<T> => ({
  value: item && valueIn(key, item),
  holder:
    item?.holder?.S === undefined
      ? undefined
      : { owner: item.holder.S, expiresAtMs: Number(item.lapsesAtMs?.N) },
  settled: item?.settled?.BOOL ?? false,
});
