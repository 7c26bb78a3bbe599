// The acceptance of a pair of accounts: one story, in order. See docs/deploying.md.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openScratch, type Scratch } from './scratch.js';

const DAY_MS = 86_400_000;
const daysAgo = (days: number) => new Date(Date.now() - days * DAY_MS).toISOString().slice(0, 10);
const STAMPED = "{{ source('raw', 'stamped') }}";
const PLAIN = "{{ source('raw', 'plain') }}";
const NEWER =
  '{% if is_incremental() %} where seen_at > (select max(seen_at) from {{ this }}) {% endif %}';
const incremental = (settings: string, from: string, rest = '') =>
  `{{ config(materialized='incremental', ${settings}) }} select id, n, seen_at from ${from} ${rest}`;

/** Each must hold what the sources do, whichever way it learns of their changes. */
const MIRRORS = {
  merged: incremental("unique_key='id', history='mirror'", PLAIN, NEWER),
  journalled: incremental("unique_key='id', history='mirror'", "{{ ref('merged') }}", NEWER),
  replaced: incremental(
    "incremental_strategy='delete+insert', unique_key='id', history='mirror'",
    PLAIN,
    NEWER,
  ),
  batched: incremental(
    `incremental_strategy='microbatch', event_time='seen_at', batch_size='day', begin='${daysAgo(6)}', history='mirror'`,
    PLAIN,
  ),
  rebuilt: `{{ config(materialized='table') }} select * from ${PLAIN}`,
  viewed: `select * from ${PLAIN}`,
};
const MODELS = {
  ...MIRRORS,
  appended: `{{ config(materialized='incremental', incremental_strategy='append', watermark={'column': 'loaded_at'}) }} select * from ${STAMPED}`,
  by_load_time: incremental("unique_key='id'", STAMPED, NEWER),
};
const TABLES = [
  { name: 'plain', config: { event_time: 'seen_at' } },
  { name: 'stamped', loaded_at_field: 'loaded_at' },
];

const cleanUps: (() => unknown)[] = [];
let it: Scratch;
const rowsOf = (table: string) => it.sql(`select id, n from @.${table} order by id`);
const load = (id: number, days: number) =>
  it.sql(
    `insert into @.plain values (${id}, ${id}0, '${daysAgo(days)}')`,
    `insert into @.stamped select ${id}, ${id}0, '${daysAgo(days)}'::timestamp_ntz, sysdate()`,
  );

beforeAll(async () => {
  it = await openScratch(MODELS, TABLES, cleanUps);
  const columns = 'id number, n number, seen_at timestamp_ntz';
  await it.sql(
    `create table @.plain (${columns})`,
    `create table @.stamped (${columns}, loaded_at timestamp_ntz)`,
  );
  for (const id of [1, 2, 3]) await load(id, 5 - id);
});

afterAll(async () => {
  const faults = [];
  for (const cleanUp of cleanUps.reverse())
    await Promise.resolve()
      .then(cleanUp)
      .catch((error) => faults.push(error));
  expect(faults, 'something was left behind').toEqual([]);
});

test('doctor finds that the fence holds, and that the functions reach Snowflake', async () => {
  const { checks } = await it.tidemark('doctor');
  const passed = checks.filter(({ status }) => status === 'ok').map(({ name }) => name);
  expect(passed).toEqual(expect.arrayContaining(['fence-after-wait', 'function-sign-in']));
});

test('an event starts a run that builds every strategy', async () => {
  expect(await it.tidemark('emit loaded')).toMatchObject({ runs: [{ status: 'succeeded' }] });
  for (const name of Object.keys(MODELS)) expect(await rowsOf(name), name).toBe('1:10 2:20 3:30');
});

test('late, changed and deleted rows come by a shadow, a journal and a load time', async () => {
  await load(4, 5);
  await it.sql('update @.plain set n = 21 where id = 2', 'delete from @.plain where id = 1');
  await it.tidemark('emit loaded');
  for (const name of Object.keys(MIRRORS)) expect(await rowsOf(name), name).toBe('2:21 3:30 4:40');
  expect(await rowsOf('by_load_time')).toBe('1:10 2:20 3:30 4:40');
});

test('runs that race for one table add each row once', async () => {
  await load(5, 1);
  await Promise.all([1, 2, 3].map(() => it.tidemark('run --select appended')));
  expect(await rowsOf('appended')).toBe('1:10 2:20 3:30 4:40 5:50');
});

test('a full refresh is published, and every table then equals its recomputation', async () => {
  await it.tidemark('run --select merged --full-refresh --yes');
  await it.tidemark('run');
  await it.tidemark('verify');
  expect(await rowsOf('journalled')).toBe('2:21 3:30 4:40 5:50');
});
