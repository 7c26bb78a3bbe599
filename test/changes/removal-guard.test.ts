import { expect, test } from 'vitest';
import { modelIn } from '../support/world.js';
import { daily, doubtsIn, library, LOANS, merged } from './library.js';

const GUARDED = ['loans', 'days'];

/** Mirrors of `count` loans, all of one day. */
async function mirrors(count) {
  const it = await library(
    {
      loans: merged(),
      days: daily(),
      copy: `{{ config(materialized='table') }} select * from ${LOANS}`,
    },
    { settings: 'history: mirror' },
  );
  await it.sql(`truncate table desk.loans; insert into desk.loans
    select seq4(), 'east', '2031-05-05', 1, '2031-05-05' from table(generator(rowcount => ${count}))`);
  await it.build();
  const counts = async () =>
    (
      await it.sql(
        'select (select count(*) from loans), (select count(*) from days), (select count(*) from copy)',
      )
    )[0];
  return { ...it, counts };
}

test.each([
  { limit: '100 rows', count: 400, most: 100 },
  { limit: '5%', count: 4000, most: 200 },
])('a mirror removes $limit unasked, and more only when allowed', async ({ count, most }) => {
  const it = await mirrors(count);
  await it.sql(`delete from desk.loans where id < ${most}`);
  expect((await it.build()).models.flatMap(({ doubts }) => doubts)).toEqual([]);
  const left = count - most;
  expect(await it.counts()).toBe(`${left}|${left}|${left}`);

  await it.sql(`delete from desk.loans where id <= ${2 * most}`);
  await it.lend(9000, '2031-05-03', 1);
  const held = await it.build();
  const rebuilt = left - most;
  expect(await it.counts()).toBe(`${left + 1}|${left + 1}|${rebuilt}`);
  for (const name of GUARDED)
    expect(modelIn(held, name).doubts).toMatchObject([
      {
        level: 'suspect',
        why: 'removal-guard',
        rows: most + 1,
        alarms: true,
        command: `tidemark run --select ${name} --allow-removal`,
      },
    ]);

  const allowed = await it.build({ allowRemoval: true });
  expect(await it.counts()).toBe(`${rebuilt}|${rebuilt}|${rebuilt}`);
  expect(allowed.models.flatMap(({ doubts }) => doubts)).toEqual([]);
});

test('a source that is emptied and then loaded again costs no row, and leaves no doubt', async () => {
  const it = await mirrors(5);
  await it.sql('create table desk.saved clone desk.loans; truncate table desk.loans');
  for (const run of [await it.build(), await it.build()])
    for (const name of GUARDED) expect(doubtsIn(run, name)).toEqual(['suspect removal-guard']);
  expect(await it.counts()).toBe('5|5|0');
  await it.sql('insert into desk.loans select * from desk.saved');
  expect((await it.build()).models.flatMap(({ doubts }) => doubts)).toEqual([]);
  expect(await it.counts()).toBe('5|5|5');
});

test('--allow-removal removes nothing that history keeps', async () => {
  const it = await library({ loans: merged(), days: daily() });
  await it.build();
  await it.sql('delete from desk.loans where id = 1');
  await it.build({ allowRemoval: true });
  for (const name of GUARDED) expect(await it.rows(name, 'id')).toEqual(['1', '2', '3']);
});
