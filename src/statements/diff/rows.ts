import { hashSql } from '../../sql-text/table-facts.js';
import { nearSql } from '../compare/column-differences.js';
import { type SharedColumn, type Side, SIDES } from './columns.js';

// Each query reads both tables once and gives one row. Rows are named by a hash, and the least and
// greatest hash of each kind of difference are its samples, so that finding them needs no sort.

/** Names are quoted. */
export type Tables = Readonly<Record<Side, string>>;

const idSql = (key: readonly SharedColumn[], side: Side): string =>
  hashSql(key.map((column) => column[side]));

const sampledSql = (condition: string): string =>
  `min(iff(${condition}, id, null)), max(iff(${condition}, id, null))`;

const countsSql = (tables: Tables): string =>
  SIDES.map((side) => `(select count(*) from ${tables[side]})`).join(', ');

/** Whether `key` tells the rows of both tables apart. */
export const isUniqueSql = (tables: Tables, key: readonly SharedColumn[]): string =>
  `select ${SIDES.map((side) => `(select count(*) = count(distinct ${idSql(key, side)}) from ${tables[side]})`).join(' and ')}`;

/**
 * Gives the rows before and after, then a count and two samples each for added rows, removed rows and
 * every column of `values`, then the changed rows and the matched ones.
 */
export function diffByKeySql(
  tables: Tables,
  key: readonly SharedColumn[],
  values: readonly SharedColumn[],
  tolerance: number,
): string {
  const sideSql = (side: Side) => {
    const parts = [...key, ...values].map((column, at) => `${column[side]} as c${at}`);
    return `(select true as present, ${parts.join(', ')} from ${tables[side]}) as tidemark_${side}`;
  };
  const both = (at: number) => [`tidemark_before.c${at}`, `tidemark_after.c${at}`] as const;
  const differs = values.map(({ isFloat }, at) => {
    const pair = both(key.length + at);
    const isFar = isFloat ? ` and not coalesce(${nearSql(...pair, tolerance)}, false)` : '';
    return `tidemark_before.present is not null and tidemark_after.present is not null and ${pair.join(' is distinct from ')}${isFar} as d${at}`;
  });
  const fields = [
    'tidemark_before.present is null as is_added, tidemark_after.present is null as is_removed',
    `${hashSql(key.map((_, at) => `coalesce(${both(at).join(', ')})`))} as id`,
    ...differs,
  ];
  const on = key.map((_, at) => both(at).join(' is not distinct from ')).join(' and ');
  const flags = values.map((_, at) => `d${at}`);
  return (
    `select ${countsSql(tables)}, ` +
    ['is_added', 'is_removed', ...flags]
      .map((flag) => `count_if(${flag}), ${sampledSql(flag)}, `)
      .join('') +
    `count_if(${flags.join(' or ') || 'false'}), count_if(not is_added and not is_removed) ` +
    `from (select ${fields.join(', ')} from ${sideSql('before')} full join ${sideSql('after')} on ${on}) as pairs`
  );
}

/** Without a key, a row is known by all its values. Gives the same as far as the removed rows. */
export function diffWholeRowsSql(tables: Tables, columns: readonly SharedColumn[]): string {
  const sides = `select -1 as side, ${idSql(columns, 'before')} as id from ${tables.before} union all select 1, ${idSql(columns, 'after')} from ${tables.after}`;
  return (
    `select ${countsSql(tables)}, sum(greatest(net, 0)), ${sampledSql('net > 0')}, sum(greatest(-net, 0)), ${sampledSql('net < 0')} ` +
    `from (select id, sum(side) as net from (${sides}) as sides group by id having sum(side) <> 0) as netted`
  );
}

/** One row for each of `ids`: the id, and then the table's own columns. */
export const readSamplesSql = (
  tables: Tables,
  side: Side,
  key: readonly SharedColumn[],
  ids: readonly string[],
): string =>
  `select * from (select ${idSql(key, side)} as tidemark_id, * from ${tables[side]}) as sampled where tidemark_id in (${ids.join(', ')}) ` +
  'qualify row_number() over (partition by tidemark_id order by tidemark_id) = 1';
