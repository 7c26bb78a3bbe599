import { expect, test } from 'vitest';
import { DAY_MS } from '../../src/time/calendar.js';
import { timestampLiteral } from '../../src/sql-text/quoting.js';
import { proveCombinable } from '../../src/analysis/index.js';
import { combineClaim, cutsOf, cutTo, fill, tableOf } from './inputs.js';
import { randomQuery } from './random-query.js';
import { DAYS, FIRST_DAY_MS, useWarehouse } from './warehouse.js';

const { rowsOf } = useWarehouse();
const count = Number(process.env.QUERIES ?? 120);
const seeds = process.env.SEED
  ? [Number(process.env.SEED)]
  : Array.from({ length: count }, (_, n) => n);

/** Holds each proved query to `agrees`. Refused ones must disagree at times, or the data is too tame. */
async function check(
  attempt: (
    seed: number,
  ) => Promise<{ sql: string; proved: boolean; agrees: () => Promise<boolean> }>,
) {
  let [proved, caught] = [0, 0];
  for (const seed of seeds) {
    const each = await attempt(seed);
    if (each.proved) expect(await each.agrees(), `SEED=${seed}: ${each.sql}`).toBe(true);
    else if (caught < 5 && !(await each.agrees())) caught++;
    proved += Number(each.proved);
  }
  if (seeds.length === 1) return;
  expect(proved).toBeGreaterThan(seeds.length / 5);
  expect(caught).toBe(5);
}

test('batches that are proved combinable give the same rows together as one by one', async () => {
  await check(async (seed) => {
    const sql = randomQuery(seed, 'ts');
    const batch = (day: number, days: number) => {
      const [start, end] = [day, day + days].map((n) => FIRST_DAY_MS + n * DAY_MS) as [
        number,
        number,
      ];
      const window = `ts >= ${timestampLiteral(start)} and ts < ${timestampLiteral(end)}`;
      return rowsOf(`select * from (${fill(sql, cutTo(start, end))}) as batch where ${window}`);
    };
    const agrees = async () => {
      const apart: string[] = [];
      for (let day = 0; day < DAYS; day++) apart.push(...(await batch(day, 1)));
      return String(apart.sort()) === String(await batch(0, DAYS));
    };
    return { sql, agrees, proved: (await proveCombinable(combineClaim(sql))).proved };
  });
});

test('where the key is proved local, the input rows of some keys give all their output rows', async () => {
  await check(async (seed) => {
    const sql = randomQuery(seed, 'card');
    const cuts = (await cutsOf(sql)).keys;
    const proved = Object.keys(cuts).length > 0;
    const keyOf = (name: string) => (proved ? cuts[name]?.[0] : 'card');
    // NULL is a key like any other.
    const among = (key: string | undefined, keys: string) => `coalesce(${key}, -1) in (${keys})`;
    const agrees = async () => {
      const parts: string[] = [];
      for (const keys of ['-1, 1, 4', '0, 2']) {
        const cut = (name: string) =>
          keyOf(name) === undefined
            ? tableOf(name)
            : `(select * from ${tableOf(name)} where ${among(keyOf(name), keys)})`;
        parts.push(
          ...(await rowsOf(
            `select * from (${fill(sql, cut)}) as part where ${among('card', keys)}`,
          )),
        );
      }
      const whole = `select * from (${fill(sql)}) as whole where ${among('card', '-1, 0, 1, 2, 4')}`;
      return String(parts.sort()) === String(await rowsOf(whole));
    };
    return { sql, agrees, proved };
  });
});
