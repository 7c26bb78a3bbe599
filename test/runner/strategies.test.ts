import { expect, test } from 'vitest';
import { modelIn, world } from '../support/world.js';

const incremental = (config, sql = 'select * from feed') =>
  `{{ config(materialized='incremental', ${config}) }}\n${sql}`;

async function fed(config, more = {}) {
  const w = await world({ 'models/pets.sql': incremental(config), ...more });
  await w.sql(`create table feed (tag integer, pet varchar, home varchar, seen date);
    insert into feed values (1, 'ant', 'north', '2031-01-01'), (null, 'bee', 'south', '2031-02-01')`);
  const feed = (rows) => w.sql(`delete from feed; insert into feed values ${rows}`);
  const pets = async () => (await w.sql('select tag, pet, home from pets order by 1, 2')).join(' ');
  return { ...w, feed, pets };
}

const SECOND =
  "(1, 'cow', 'east', '2031-03-01'), (null, 'doe', 'west', '2031-01-15'), (2, 'elk', 'north', '2031-03-01')";

test.each([
  [
    "incremental_strategy='append'",
    '1|ant|north 1|cow|east 2|elk|north NULL|bee|south NULL|doe|west',
  ],
  ["unique_key='tag'", '1|cow|east 2|elk|north NULL|doe|west'],
  ["unique_key='tag', merge_update_columns=['home']", '1|ant|east 2|elk|north NULL|bee|west'],
  ["unique_key='tag', merge_exclude_columns=['Home']", '1|cow|north 2|elk|north NULL|doe|south'],
  ["unique_key='tag', version_column='seen'", '1|cow|east 2|elk|north NULL|bee|south'],
  ["unique_key='coalesce(tag, 0)'", '1|cow|east 2|elk|north NULL|doe|west'],
  [
    "unique_key='home', incremental_strategy='delete+insert'",
    '1|cow|east 2|elk|north NULL|bee|south NULL|doe|west',
  ],
  ["incremental_strategy='insert_overwrite'", '1|cow|east 2|elk|north NULL|doe|west'],
  // The new row is inside the range and the stored one is not, which the new row alone cannot show.
  [
    `unique_key='tag', incremental_predicates=["DBT_INTERNAL_DEST.seen > '2031-01-10'"]`,
    '1|cow|east 2|elk|north NULL|doe|west',
  ],
  [
    `unique_key='tag', incremental_strategy='delete+insert', incremental_predicates=["seen > '2031-01-10'"]`,
    '1|cow|east 2|elk|north NULL|doe|west',
  ],
  [
    `unique_key='tag', incremental_predicates=["DBT_INTERNAL_DEST.home = 'south'"]`,
    '1|ant|north 1|cow|east 2|elk|north NULL|doe|west',
  ],
])('%s', async (config, rows) => {
  const w = await fed(config);
  await w.run();
  await w.feed(SECOND);
  const run = await w.run();
  expect([run.status, await w.pets()]).toEqual(['succeeded', rows]);
  expect(modelIn(run, 'pets').warnings.join().includes('predicates')).toBe(
    config.includes('predicates'),
  );
});

test.each([
  ["unique_key='tag'", "(7, 'a', 'x', null), (7, 'b', 'x', null)", /duplicate unique_key: \(7\)/],
  ["unique_key='tga'", SECOND, /did you mean "TAG"/],
  [
    `unique_key='tag', on_predicate_miss='fail', incremental_predicates=["DBT_INTERNAL_DEST.seen > '2031-01-10'"]`,
    SECOND,
    /hide the stored rows of keys \(1\)/,
  ],
])('%s refuses, and leaves the table as it was', async (config, rows, message) => {
  const w = await fed("unique_key='tag'");
  await w.run();
  w.write({ 'models/pets.sql': incremental(config) });
  await w.feed(rows);
  expect(modelIn(await w.run(), 'pets').errors[0].message).toMatch(message);
  expect(await w.pets()).toBe('1|ant|north NULL|bee|south');
});

test('with on_duplicate_key=warn, repeated keys are named and every run goes through', async () => {
  const w = await fed("unique_key='tag', on_duplicate_key='warn'");
  await w.feed("(7, 'a', 'x', null), (7, 'a', 'x', null)");
  for (const run of [await w.run(), await w.run()])
    expect(modelIn(run, 'pets')).toMatchObject({
      status: 'succeeded',
      warnings: [expect.stringContaining('(7)')],
    });
  expect(await w.pets()).toBe('7|a|x 7|a|x');
});

test('a backfill of a merge neither doubles nor loses a key whose time moved', async () => {
  const w = await fed("unique_key='tag', event_time='seen'");
  await w.run();
  await w.feed(
    "(1, 'cow', 'north', '2031-04-01'), (null, 'doe', 'south', '2031-01-20'), (3, 'fox', 'far', '2031-05-01')",
  );
  await w.run({ select: 'pets', start: '2031-01-01', end: '2031-02-01' });
  expect(await w.pets()).toBe('1|cow|north NULL|doe|south');
});

test.each([
  ['append_new_columns', '1|ant|NULL 2|NULL|9'],
  ['sync_all_columns', '1|NULL 2|9'],
])('%s changes the table only when the batch succeeds', async (mode, rows) => {
  const model = (sql) => ({ 'models/pets.sql': incremental(`on_schema_change='${mode}'`, sql) });
  const w = await world(model("select 1 as tag, 'ant' as pet"));
  await w.run();
  w.write(model("select 'x'::integer as legs, 2 as tag"));
  expect((await w.run()).status).toBe('failed');
  expect(await w.sql('select * from pets')).toEqual(['1|ant']);
  w.write(model('select 9 as legs, 2 as tag'));
  await w.run();
  expect((await w.sql('select * from pets order by 1')).join(' ')).toBe(rows);
});

test.each([
  ['7', '7.25', /N from NUMBER\(\d+,0\) to NUMBER\(\d+,2\).*rounded/],
  ["'2031-01-01'::date", "'2031-01-02 09:00'::timestamp", /N from DATE to TIMESTAMP_NTZ.*rounded/],
  ['7.25', '7', undefined],
])('a column made from %s that then gets %s warns %s', async (first, later, warning) => {
  const sql = `select {% if is_incremental() %} ${later} {% else %} ${first} {% endif %} as n`;
  const w = await world({ 'models/pets.sql': incremental('', sql) });
  await w.run();
  expect(modelIn(await w.run(), 'pets').warnings).toEqual(
    warning ? [expect.stringMatching(warning)] : [],
  );
});

test.each([
  ['hour', 1],
  ['day', 0],
])('batches of one %s over a DATE give %i warnings', async (size, count) => {
  const w = await fed(
    `incremental_strategy='microbatch', event_time='seen', begin='2031-05-20', batch_size='${size}'`,
  );
  const { warnings } = modelIn(await w.run(), 'pets');
  expect(warnings.filter((text) => text.includes('SEEN is a DATE'))).toHaveLength(count);
});

test('a failed rebuild publishes nothing and leaves nothing behind', async () => {
  const w = await fed("unique_key='tag'", {
    'models/p.yml': 'models: [{ name: pets, columns: [{ name: pet, data_tests: [not_null] }] }]',
  });
  await w.run();
  await w.feed("(5, null, 'x', null)");
  expect(modelIn(await w.run({ fullRefresh: true }), 'pets').errors[0].message).toMatch(/not_null/);
  expect(await w.pets()).toBe('1|ant|north NULL|bee|south');
  expect(
    await w.sql("select table_name from information_schema.tables where table_name like 'ASIDE%'"),
  ).toEqual([]);
});

test('a refused batch still stores its failing rows, and those that were there before the test', async () => {
  const tests = (list) => ({
    'models/p.yml': `models: [{ name: pets, columns: [{ name: tag, data_tests: [${list}] }] }]`,
  });
  const w = await fed("incremental_strategy='append'");
  await w.run();
  w.write(tests('{ not_null: { name: tagged, config: { store_failures: true } } }, unique'));
  await w.feed("(null, 'gnu', 'x', null)");
  expect((await w.run()).status).toBe('failed');
  expect(await w.sql('select pet from public_dbt_test__audit.tagged order by 1')).toEqual([
    'bee',
    'gnu',
  ]);
  await w.sql('delete from pets where tag is null');
  await w.feed("(1, 'hen', 'x', null)");
  expect(modelIn(await w.run(), 'pets').errors[0].message).toMatch(/unique/);
  await w.feed("(2, 'ibis', 'x', null)");
  await w.run();
  expect(await w.pets()).toBe('1|ant|north 2|ibis|x');
});

test('DML hooks share the transaction, and the query sees what a pre-hook did', async () => {
  const hooks = `pre_hook="{% if is_incremental() %} delete from {{ this }} where tag = 1 {% endif %}", post_hook="insert into trail select count(*) from {{ this }}"`;
  const fresh =
    'select tag, pet, home, seen from feed {% if is_incremental() %} where pet not in (select pet from {{ this }}) {% endif %}';
  const w = await fed('', { 'models/pets.sql': incremental(hooks, fresh) });
  await w.sql('create table trail (n integer)');
  await w.run();
  await w.run();
  expect(await w.pets()).toBe('1|ant|north NULL|bee|south');
  await w.sql('drop table trail; delete from feed');
  expect((await w.run()).status).toBe('failed');
  expect(await w.pets()).toBe('1|ant|north NULL|bee|south');
});

test('when a hook fails after the commit, a retry runs the hook and not the append', async () => {
  const w = await fed(`post_hook="create or replace table copied as select * from missing"`);
  const failed = await w.run();
  expect(modelIn(failed, 'pets').errors[0].message).toMatch(/after its rows were committed/);
  await w.sql('create table missing as select 4 as n');
  expect((await w.run({ retry: failed.id })).status).toBe('succeeded');
  expect([await w.pets(), await w.sql('select * from copied')]).toEqual([
    '1|ant|north NULL|bee|south',
    ['4'],
  ]);
});

test.each([
  ["strategy='timestamp', updated_at='seen'", '1|ant|shut 1|cow|open 2|elk|open NULL|bee|open'],
  [
    "strategy='check', check_cols=['pet'], hard_deletes='invalidate'",
    '1|ant|shut 1|cow|open 2|elk|open NULL|bee|shut',
  ],
  [
    "strategy='check', check_cols='all', hard_deletes='new_record'",
    '1|ant|shut 1|cow|open 2|elk|open NULL|bee|open NULL|bee|shut',
  ],
])('a snapshot with %s', async (config, rows) => {
  const w = await fed('', {
    'snapshots/kept.sql': `{% snapshot kept %} {{ config(unique_key='tag', ${config}) }} select * from feed {% endsnapshot %}`,
  });
  await w.run();
  await w.feed("(1, 'cow', 'east', '2031-03-01'), (2, 'elk', 'north', '2031-03-01')");
  for (const day of ['21', '22']) {
    w.at(`2031-05-${day}`);
    expect((await w.run({ select: 'kept', fullRefresh: day === '22' })).status).toBe('succeeded');
  }
  expect(
    (
      await w.sql(
        "select tag, pet, iff(dbt_valid_to is null, 'open', 'shut') from kept order by 1, 2, 3",
      )
    ).join(' '),
  ).toBe(rows);
});
