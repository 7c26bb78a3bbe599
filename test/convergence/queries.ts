import { DAY_MS } from '../../src/time/calendar.js';
import { BEGIN, BEGIN_MS, COLUMNS, dayOf, groupRows, maxOf, type Row, sumOf } from './rows.js';

/** What a model selects: as SQL for Tidemark, and by hand for the oracle. */
export interface Query {
  /** `where` gives the clause that cuts a driving input, whose alias is `o`. */
  sql(parts: { from: string; other: string; where: string; plus: string }): string;
  rows(input: readonly Row[], other: readonly Row[]): readonly Row[];
  /** The second relation that it reads. */
  readonly other?: 'dimension' | 'refunds';
  /** The column that tells its rows apart, if that is not `id`. */
  readonly key?: 'ts' | 'shop';
  /** It reads the log of versions, in which a later version has a higher amount. */
  readonly readsVersions?: boolean;
  /** Each row comes from one input row. */
  readonly isRowByRow?: boolean;
  /** Its ids are unique, even if those of its input are not. */
  readonly makesUnique?: boolean;
}

const list = (changed: Record<string, string>) =>
  COLUMNS.map((name) => (changed[name] ? `${changed[name]} as ${name}` : `o.${name}`)).join(', ');
const amount = (plus: string) => (plus ? { amount: `o.amount${plus}` } : {});
const plain = ({ from, where, plus }) => `select ${list(amount(plus))} from ${from} o${where}`;

const totals = (plus: string) => ({
  amount: `sum(o.amount)${plus}`,
  rate: 'max(o.rate)',
  deleted: 'min(o.deleted)',
  updated_at: 'max(o.updated_at)',
  loaded_at: 'max(o.loaded_at)',
});

const lowest = (values: (number | null)[]) =>
  values.some((value) => value !== null)
    ? Math.min(...values.filter((value) => value !== null))
    : null;

const total = (group: Row[]) => ({
  amount: sumOf(group),
  rate: group.some(({ rate }) => rate !== null) ? maxOf(group, 'rate') : null,
  deleted: lowest(group.map(({ deleted }) => deleted)),
  updated_at: maxOf(group, 'updated_at'),
  loaded_at: maxOf(group, 'loaded_at'),
});

const join = (kind: 'left' | 'inner'): Query => ({
  other: 'dimension',
  sql: ({ from, other, where, plus }) =>
    `select ${list({ ...amount(plus), rate: 'd.rate' })} from ${from} o ${kind} join ${other} d on d.shop = o.shop${where}`,
  rows: (input, shops) =>
    input.flatMap((row) => {
      const match = shops.find(({ shop }) => shop === row.shop);
      return match || kind === 'left' ? [{ ...row, rate: match?.rate ?? null }] : [];
    }),
});

const highestPerId = (input: readonly Row[]) =>
  [...groupRows(input, ({ id }) => id).values()].map((group) =>
    group.reduce((best, row) => (row.amount > best.amount ? row : best)),
  );

const DAY = "date_trunc('day', o.ts)";
const DAY_ID = 7000;

export const QUERIES = {
  plain: { isRowByRow: true, sql: plain, rows: (input) => input },
  live: {
    isRowByRow: true,
    sql: (parts) => plain({ ...parts, from: `(select * from ${parts.from} where deleted = 0)` }),
    rows: (input) => input.filter(({ deleted }) => deleted === 0),
  },
  leftJoin: join('left'),
  innerJoin: join('inner'),
  union: {
    other: 'refunds',
    sql: (parts) => `${plain(parts)} union all ${plain({ ...parts, from: parts.other })}`,
    rows: (input, refunds) => [...input, ...refunds],
  },
  // `version_column` picks the row.
  everyVersion: { readsVersions: true, makesUnique: true, sql: plain, rows: highestPerId },
  latest: {
    readsVersions: true,
    makesUnique: true,
    sql: (parts) =>
      `${plain(parts)} qualify row_number() over (partition by o.id order by o.updated_at desc) = 1`,
    rows: highestPerId,
  },
  shopTotalOnEachRow: {
    sql: ({ from, where, plus }) =>
      `select ${list({ amount: `sum(o.amount) over (partition by o.shop)${plus}` })} from ${from} o${where}`,
    rows: (input) =>
      input.map((row) => ({
        ...row,
        amount: sumOf(input.filter(({ shop }) => shop === row.shop)),
      })),
  },
  byDay: {
    key: 'ts',
    makesUnique: true,
    sql: ({ from, where, plus }) =>
      `select ${list({ ...totals(plus), id: `${DAY_ID} + datediff(day, '${BEGIN}'::date, min(o.ts))`, shop: 'min(o.shop)', ts: DAY })} from ${from} o${where} group by ${DAY}`,
    rows: (input) =>
      [...groupRows(input, ({ ts }) => dayOf(ts))].map(([ts, group]) => ({
        ...total(group),
        id: DAY_ID + (ts - BEGIN_MS) / DAY_MS,
        shop: lowest(group.map(({ shop }) => shop)),
        ts,
      })),
  },
  byShop: {
    key: 'shop',
    makesUnique: true,
    sql: ({ from, where, plus }) =>
      `select ${list({ ...totals(plus), id: '8000 + o.shop', ts: 'max(o.ts)' })} from ${from} o${where} group by o.shop`,
    rows: (input) =>
      [...groupRows(input, ({ shop }) => shop)].map(([shop, group]) => ({
        ...total(group),
        id: shop === null ? null : 8000 + shop,
        shop,
        ts: maxOf(group, 'ts'),
      })),
  },
} satisfies Record<string, Query>;

export type QueryName = keyof typeof QUERIES;
