import { expect, test } from 'vitest';
import { chooser, randomQuery } from '../../analysis/random-query.js';
import { tableOf } from '../../analysis/inputs.js';
import { useWarehouse } from '../../analysis/warehouse.js';
import { compileShop, modelFile, printReach } from './shop.js';

const { session, rowsOf } = useWarehouse();
const TABLES = ['taps', 'fares', 'zones'];
const count = Number(process.env.QUERIES ?? 100);
const seeds = process.env.SEED
  ? [Number(process.env.SEED)]
  : Array.from({ length: count }, (_, n) => n);

const KEYS = [
  ['card'],
  ['ts'],
  ['card', 'zone'],
  ["coalesce(card, 9) || '-' || coalesce(zone, 9)"],
];

/** Forms that the random queries lack. */
const WRITTEN = [
  'select * from #taps union all select * from #fares',
  'select a.ts, f.value::int as card, f.index as zone, a.v from #taps a, lateral flatten(input => array_construct(a.card, a.v)) f',
  'select a.ts, a.card, b.zone, b.v from #taps a, #zones b where a.zone is not distinct from b.card',
  'select ts, card, zone, iff(v in (select v from #zones), 1, 0) as v from #taps',
  'select * from #taps where (card, zone) in (select zone, v from #fares)',
  'select a.ts, c.card, b.zone, a.v from #taps a left join #fares b on b.v = a.v left join #zones c on c.zone = b.zone',
];

/** `name_new` is the table after some inserts, updates and deletes. */
async function changeTables(seed: number): Promise<void> {
  const { below, pick } = chooser(seed + 1000);
  const value = () => pick('null', ...'0123401234');
  for (const name of TABLES) {
    const table = `${name}_new`;
    await session().query(`create or replace table ${table} as select * from ${tableOf(name)}`);
    const some = () => `card = ${below(5)} and v ${pick('<', '>')} ${below(6)}`;
    for (let changes = below(3); changes > 0; changes--) {
      const change = pick(
        `insert into ${table} values ('2031-01-3${below(2)} 10:00', ${value()}, ${value()}, ${value()})`,
        `update ${table} set ${pick('card', 'zone', 'v')} = ${value()} where ${some()}`,
        `delete from ${table} where ${some()}`,
      );
      await session().query(change);
    }
  }
}

const differing = (a: string, b: string) =>
  `(select * from ${a} except all select * from ${b}) union all (select * from ${b} except all select * from ${a})`;

test('the reach queries give every key whose rows differ', { timeout: 600_000 }, async () => {
  const cases = seeds.map((seed) => {
    const key = KEYS[seed % KEYS.length] ?? [];
    const written = seed < 3 * WRITTEN.length ? WRITTEN[Math.floor(seed / 3)] : undefined;
    return { seed, key, sql: written ?? randomQuery(seed, key[0] === 'ts' ? 'ts' : 'card') };
  });
  const { model } = await compileShop({
    'models/sources.yml': `sources: [{ name: raw, tables: [${TABLES.map((name) => `{ name: ${name} }`).join()}] }]`,
    ...Object.fromEntries(
      cases.flatMap(({ seed, key, sql }) => {
        const config = `materialized='incremental', incremental_strategy='delete+insert', history='mirror', unique_key=${JSON.stringify(key)}`;
        return [
          [`models/v${seed}.sql`, modelFile('', sql)],
          [`models/m${seed}.sql`, modelFile(config, seed % 2 ? sql : `select * from @@v${seed}`)],
        ];
      }),
    ),
  });
  let [followed, changed] = [0, 0];
  for (const { seed, key, sql } of cases) {
    if (seed % 5 === 0 || seeds.length === 1) await changeTables(Math.floor(seed / 5));
    const { inputs } = model(`m${seed}`).traits;
    const reaches = inputs.flatMap(({ readings }) => readings.map(({ reach }) => reach));
    if (reaches.some(({ kind }) => kind === 'all')) continue;
    // Each input offers only its links, and a row has changed only if a column that is read has.
    const read = (table: string, rows: string) => {
      const { links = [], reads = [] } = inputs.find(({ name }) => name.endsWith(table)) ?? {};
      const columns = ['TS', 'CARD', 'ZONE', 'V'].filter(
        (it) => reads === 'all' || reads.some((name) => name === it),
      );
      const [before, after] = [tableOf(table), `${table}_new`].map(
        (from) => `(select ${[...columns, '0 as nothing'].join()} from ${from})`,
      ) as [string, string];
      const all = rows === 'all' ? `select * from ${before} union all select * from ${after}` : '';
      return `(select ${[...links, '1 as tidemark_effect'].join()} from (${all || differing(before, after)}))`;
    };
    const names = key.map((_, index) => `tidemark_key_${index}`).join();
    const reached = new Set<string>();
    for (const reach of reaches) {
      const query = `select ${names} from (${printReach(reach, read)}) where tidemark_effect = 1`;
      for (const row of await rowsOf(query)) reached.add(row);
    }
    const before = `(${sql.replace(/#(\w+)/g, (_, name: string) => tableOf(name))})`;
    const after = `(${sql.replace(/#(\w+)/g, '$1_new')})`;
    const keys = await rowsOf(`select distinct ${key.join()} from (${differing(before, after)})`);
    expect(
      keys.filter((row) => !reached.has(row)),
      `SEED=${seed}: ${sql}`,
    ).toEqual([]);
    followed++;
    changed += Number(keys.length > 0);
  }
  if (seeds.length === 1) return;
  expect(followed).toBeGreaterThan(seeds.length / 2);
  expect(changed).toBeGreaterThan(followed / 3);
});
