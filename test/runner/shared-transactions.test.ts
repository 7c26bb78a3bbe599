import { expect, test } from 'vitest';
import { ALONE_FIRST, batchesToShare } from '../../src/runner/model/scripts/shared-transaction.js';
import { modelIn, rangesIn, world } from '../support/world.js';

const DAYS = 30;
const READINGS = "{{ source('raw', 'readings') }}";
const PLACE = `select id, taken_at, row_number() over (order by id) as n from ${READINGS}`;

/** Runs a model over three readings a day in April, on a clock by which every batch is short. */
async function built(query: string, config = '', more = {}) {
  const site = await world(
    {
      'models/sources.yml':
        'sources: [{ name: raw, tables: [{ name: readings, config: { event_time: taken_at } }] }]',
      'models/m.sql': `{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='taken_at', batch_size='day', begin='2031-04-01'${config}) }}\n${query}`,
      ...more,
    },
    '2031-04-30T23:00Z',
  );
  site.clock.elapsedMs = () => 0;
  await site.sql(`create schema raw; create table raw.readings as
    select seq4() as id, dateadd(hour, 8 * seq4(), '2031-04-01'::timestamp_ntz) as taken_at from table(generator(rowcount => ${3 * DAYS}))`);
  const run = await site.run();
  const [commits] = await site.sql("select count(*) from tidemark.receipts where task = 'slice'");
  return { run, commits: Number(commits), rows: await site.sql('select id, n from m order by id') };
}

const numbered = (n: (id: number, day: number) => number, without = -1) =>
  Array.from({ length: 3 * DAYS }, (_, id) => [id, Math.floor(id / 3)])
    .filter(([, day]) => day !== without)
    .map(([id, day]) => `${id}|${n(id, day)}`);

test.each([
  { what: 'a window over the batch', query: PLACE, n: (id) => (id % 3) + 1, shares: true },
  {
    what: 'a count of the rows before it',
    query: `select id, taken_at, {% if is_incremental() %}(select count(*) from {{ this }}){% else %}0{% endif %} as n from ${READINGS}`,
    n: (_id, day) => 3 * day,
    shares: true,
  },
  {
    what: 'the same count, asked by the template',
    query: `select id, taken_at, {{ run_query('select count(*) from ' ~ this).rows[0][0] if is_incremental() else 0 }} as n from ${READINGS}`,
    n: (_id, day) => 3 * day,
    shares: false,
  },
  {
    what: 'sharing turned off',
    query: PLACE,
    config: ', max_combined_batches=1',
    n: (id) => (id % 3) + 1,
    shares: false,
  },
])('each batch gives its own rows with $what', async ({ query, config, n, shares }) => {
  const { run, rows, commits } = await built(query, config);
  expect(rows).toEqual(numbered(n));
  expect(modelIn(run, 'm')).toMatchObject({ status: 'succeeded', rows: 3 * DAYS });
  expect(commits).toBe(shares ? ALONE_FIRST + 4 : DAYS);
});

test.each([
  { by: 'the warehouse', query: `select * from (${PLACE}) where 1 / (id - 66) is not null` },
  {
    by: 'a test',
    query: PLACE,
    more: {
      'models/m.yml':
        'models: [{ name: m, columns: [{ name: n, tests: [{ accepted_values: { values: [0], config: { where: "id = 66" } } }] }] }]',
    },
  },
])('a batch that is refused by $by takes no other with it', async ({ query, more }) => {
  const { run, rows, commits } = await built(query, '', more);
  expect(rangesIn(run, 'm', 'failed')).toEqual(['2031-04-23/2031-04-24']);
  expect(rows).toEqual(numbered((id) => (id % 3) + 1, 22));
  expect(commits).toBeLessThan(DAYS - 1);
});

test.each([
  { batches: 1, tookMs: 10, next: 2 },
  { batches: 32, tookMs: 10, next: 32 },
  { batches: 8, tookMs: 10_000, next: 4 },
  { batches: 1, tookMs: 60_000, next: 1 },
])('after $batches batches in $tookMs ms, $next may share', ({ next, ...last }) => {
  expect(batchesToShare({ workMs: 20_000, pollMs: 1000 }, last)).toBe(next);
});
