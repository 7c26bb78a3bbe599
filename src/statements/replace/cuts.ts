import type { Column } from '../../sql-text/catalog.js';
import { keyNames, keyOf, namedKey, sameKey } from '../../sql-text/columns.js';

// Cutting a model's inputs to the keys in scope spares the warehouse the rest. Analysis has proved
// that it cannot change those keys' rows.

const [FIRST_PART = ''] = keyNames(['']);

const inRangeOf = (keys: string, first: string): string =>
  `(${first}) >= (select min(${FIRST_PART}) from ${keys}) and (${first}) <= (select max(${FIRST_PART}) from ${keys})`;

/**
 * One row: how many keys changed, how many of them hold a NULL, how many the table has, and, if
 * `ranged`, how many of those lie between the least and the greatest that changed.
 */
export function keyCountsSql(
  key: readonly string[],
  columns: readonly Column[],
  table: string,
  { changed, ranged }: { readonly changed: string; readonly ranged: boolean },
): string {
  const stored = `select count(*) from (select distinct ${namedKey(keyOf(key, columns))} from ${table}) as stored`;
  const within = `${stored} where ${inRangeOf('tidemark_changed', `stored.${FIRST_PART}`)}`;
  const hasNull = keyNames(key)
    .map((name) => `${name} is null`)
    .join(' or ');
  return `with tidemark_changed as (${changed})\nselect count(*), count_if(${hasNull}), (${stored})${ranged ? `, (${within})` : ''} from tidemark_changed`;
}

/** How the keys in scope lie, where that has been counted. */
export interface KeySpread {
  readonly hasNulls: boolean;
  /** Few other keys lie between the least and the greatest. */
  readonly isNarrow: boolean;
}

/** The rows of `from` with a key in `keys`. */
export function cutToKeysSql(
  from: string,
  key: readonly string[],
  keys: string,
  { hasNulls, isNarrow }: KeySpread,
): string {
  const names = keyNames(key).join(', ');
  // IN lets the warehouse prune, but never matches a NULL.
  if (hasNulls)
    return `(select * exclude (${names}) from ${from} join (select ${names} from ${keys}) as tidemark_cut on ${sameKey(key, keyNames(key))})`;
  // A scan applies a range before it decodes the other columns, which it does not do for IN on text.
  const near = isNarrow ? `(select * from ${from} where ${inRangeOf(keys, key[0] ?? '')})` : from;
  return `(select * from ${near} where (${key.join(', ')}) in (select ${names} from ${keys}))`;
}

export const NULL_KEYS = 'null-keys';

/** Refuses a script if a NULL key has arrived since the keys were counted. */
export const nullKeysSql = (key: readonly string[], keys: string): string =>
  `select to_varchar(nullif(count(*), 0)) from ${keys} where ${keyNames(key)
    .map((name) => `${name} is null`)
    .join(' or ')}`;
