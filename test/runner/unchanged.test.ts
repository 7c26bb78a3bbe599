import { expect, test } from 'vitest';
import { world } from '../support/world.js';

const table = (from, more = '') =>
  `{{ config(materialized='table') }} select n ${more} from {{ ${from} }}`;

test('a run builds only what a write, an edit or the clock can have changed', async () => {
  const w = await world({
    'models/s.yml': `sources: [{ name: lake, tables: [{ name: a }, { name: b }] }]
models: [{ name: of_b, columns: [{ name: n, data_tests: [not_null] }] }]`,
    'models/view_a.sql': "select * from {{ source('lake', 'a') }}",
    'models/of_a.sql': table("ref('view_a')"),
    'models/of_b.sql': table("source('lake', 'b')"),
    'models/below_b.sql': table("ref('of_b')"),
    'models/timed.sql': table("source('lake', 'b')", ', current_timestamp as at'),
    'tidemark.yml': "pipelines: { always: { select: '*', skip_unchanged: false } }",
  });
  await w.sql(
    'create schema lake; create table lake.a as select 1 as n; create table lake.b as select 1 as n',
  );
  /** After `sql`, all but the one that reads the clock, which every run must build. */
  const built = async (sql = '', input = {}) => {
    await w.sql(sql);
    const { models } = await w.run(input);
    expect(models.map(({ status }) => status)).toEqual(Array(5).fill('succeeded'));
    const names = models.filter(({ unchanged }) => !unchanged).map(({ name }) => name);
    expect(names).toContain('timed');
    return names.filter((name) => name !== 'timed').sort();
  };
  expect(await built()).toHaveLength(4);
  expect(await built()).toEqual([]);
  expect(await built('insert into lake.a values (2)')).toEqual(['of_a']);
  expect(await built('update lake.b set n = 5')).toEqual(['below_b', 'of_b']);
  expect(await built('alter table lake.a add column m int')).toEqual(['of_a', 'view_a']);
  expect(await built('delete from below_b')).toEqual(['below_b']);
  expect(await built('create or replace view view_a as select 9 as n')).toEqual(['of_a', 'view_a']);
  w.write({ 'models/of_a.sql': `-- Only a comment.\n${table("ref('view_a')")}` });
  w.write({ 'models/below_b.sql': table("ref('of_b')", ', 2 as m') });
  expect(await built()).toEqual(['below_b']);
  expect(await built('', { force: true })).toHaveLength(4);
  expect(await built('', { pipeline: 'always' })).toHaveLength(4);
  expect(await w.sql('select n from of_a union all select n from below_b order by 1')).toEqual([
    '1',
    '2',
    '5',
  ]);
});

test('a query that may call a UDF is never taken for unchanged', async () => {
  const w = await world({
    'models/known.sql': 'with t (n) as (select abs(-1)) select count(*)::number(9) as n from t',
    'models/dotted.sql': 'select util.abs(1) as n',
    'models/bare.sql': 'select rate_of(1) as n',
  });
  const { models } = await w.compile();
  const unknown = models.filter(({ callsUnknown }) => callsUnknown).map(({ name }) => name);
  expect(unknown.sort()).toEqual(['bare', 'dotted']);
});
