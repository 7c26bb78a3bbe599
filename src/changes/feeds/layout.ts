import type { Column } from '../../sql-text/catalog.js';
import { quoteName } from '../../sql-text/quoting.js';
import { familyOf, roomyType } from '../../sql-text/columns.js';
import { hashSql } from '../../sql-text/table-facts.js';
import type { ColumnNeeds } from '../../manifest/traits.js';
import type { Layout } from '../position.js';

const CANDIDATES_MAX = 3;

const isNamedLikeId = (name: string): boolean => /(^|_)(ID|UUID|PK|CODE)$|KEY$/i.test(name);

const canIdentify = (column: Column): boolean =>
  /^(NUMBER|VARCHAR|DATE|TIMESTAMP|BINARY)/.test(familyOf(column));

/** The columns that are likeliest to tell rows apart: those named like an id, then the first ones. */
export function findIdentityCandidates(all: readonly Column[], read: readonly Column[]): string[] {
  const named = all.filter((column) => canIdentify(column) && isNamedLikeId(column.name));
  const first = read.filter(canIdentify).slice(0, 2);
  return [...new Set([...named, ...first].map(({ name }) => name))].slice(0, CANDIDATES_MAX);
}

/** What to keep of a table with these columns. `identity` is what the project says tells its rows apart. */
export function chooseLayout(
  columns: readonly Column[],
  { links, reads }: ColumnNeeds,
  identity: readonly string[] | undefined,
): Layout {
  const has = (name: string) => columns.some((column) => column.name === name);
  // A name that the table lacks was a guess, so the columns that are read are not known either.
  const isKnown = reads !== 'all' && reads.every(has);
  const read = isKnown ? columns.filter(({ name }) => reads.includes(name)) : columns;
  const declared = identity !== undefined && identity.length > 0 && identity.every(has);
  const candidates = declared ? identity : findIdentityCandidates(columns, read);
  const prefixes = candidates.slice(1).map((_, at) => candidates.slice(0, at + 2));
  const kept = columns.filter(({ name }) => links.includes(name) || candidates.includes(name));
  return {
    kept: kept.map(({ name, type }) => ({ name, type: roomyType(type) })),
    hashed: columns.filter((it) => read.includes(it) || kept.includes(it)).map(({ name }) => name),
    identities: declared ? [identity] : [...candidates.map((name) => [name]), ...prefixes],
    declared,
  };
}

/** Whether a table with these columns can still be read as `layout` says. */
export const fitsLayout = ({ kept, hashed }: Layout, columns: readonly Column[]): boolean =>
  hashed.every((name) => columns.some((column) => column.name === name)) &&
  kept.every(({ name, type }) =>
    columns.some((column) => column.name === name && roomyType(column.type) === type),
  );

/** Whether `layout` keeps each of `links` that the table has. */
export const keepsLinks = (
  { kept }: Layout,
  links: readonly string[],
  columns: readonly Column[],
): boolean =>
  columns.every(({ name }) => !links.includes(name) || kept.some((it) => it.name === name));

export const isSameLayout = (a: Layout, b: Layout): boolean =>
  JSON.stringify(a) === JSON.stringify(b);

/** A value that HASH takes, which a shape is not. */
export const hashable = (column: Column | undefined, value: string): string =>
  column?.type.startsWith('GEO') ? `st_aswkb(${value})` : value;

/** The select list that makes a row's image from the table's own columns. */
export function imageSql({ kept, hashed }: Layout, columns: readonly Column[]): string {
  const values = hashed.map((name) =>
    hashable(
      columns.find((it) => it.name === name),
      quoteName(name),
    ),
  );
  return [
    `${hashSql(values)} as tidemark_hash`,
    // A stored image must hold whatever the column is later widened to.
    ...kept.map(({ name, type }) => {
      const isRoomy = columns.some((it) => it.name === name && it.type === type);
      return isRoomy ? quoteName(name) : `${quoteName(name)}::${type} as ${quoteName(name)}`;
    }),
  ].join(', ');
}

/** The columns of a stored image. */
export const imageColumns = ({ kept }: Layout): string =>
  ['tidemark_hash', ...kept.map(({ name }) => quoteName(name))].join(', ');

/** The columns of an image, in a query that groups by its hash. */
export const groupedImageColumns = ({ kept }: Layout): string =>
  [
    'tidemark_hash',
    ...kept.map(({ name }) => `any_value(${quoteName(name)}) as ${quoteName(name)}`),
  ].join(', ');
