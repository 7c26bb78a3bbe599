import type { Unit } from '../../src/time/calendar.js';
import { timestampLiteral } from '../../src/sql-text/quoting.js';
import { analyseQuery, type CombineClaim } from '../../src/analysis/index.js';

// TAPS and FARES grow, and have an event time TS and a load time. ZONES is a dimension.
const NAMES = ['taps', 'fares', 'zones'] as const;
export type Name = (typeof NAMES)[number];

const relation = (name: string) => ({
  database: 'DEV',
  schema: 'PUBLIC',
  name: name.toUpperCase(),
});
export const tableOf = (name: string) => `"DEV"."PUBLIC"."${name.toUpperCase()}"`;

/** Writes each `#name` as `read` says. `#name!` is always the bare table. */
export const fill = (sql: string, read: (name: Name) => string = tableOf) =>
  sql.replace(/#(\w+)(!?)/g, (_, name: Name, whole) => (whole ? tableOf(name) : read(name)));

export const cutTo = (startMs: number, endMs: number) => (name: Name) =>
  name === 'zones'
    ? tableOf(name)
    : `(select * from ${tableOf(name)} where ts >= ${timestampLiteral(startMs)} and ts < ${timestampLiteral(endMs)})`;

export const combineClaim = (sql: string, unit: Unit = 'day'): CombineClaim => ({
  sql: fill(sql, cutTo(0, 86_400_000)),
  eventTime: 'ts',
  unit,
  inputs: NAMES.map((name) => ({
    relation: relation(name),
    eventTime: name === 'zones' ? undefined : 'ts',
  })),
});

/** For each table that can be cut to some keys, the expressions that give the key. */
export async function cutsOf(sql: string, key = ['card']) {
  const found = await analyseQuery({
    sql: fill(sql, (name) => `TIDEMARK_${NAMES.indexOf(name)}.${name}`),
    ...{ views: [], literals: [], unit: 'key', key },
    ...{ isKeyUnique: false, asksWarehouse: false, isPartial: false },
  });
  const { cuts, omitsKey } = 'error' in found ? {} : found;
  const keys = (cuts?.inputs ?? []).map((cut) => [NAMES[Number(cut.input.at(-1))], cut.key]);
  return { keys: Object.fromEntries(keys) as Record<string, string[] | undefined>, omitsKey };
}
