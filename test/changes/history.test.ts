import { describe, expect, test } from 'vitest';
import { modelIn } from '../support/world.js';
import {
  daily,
  doubtsIn,
  incremental,
  library,
  LOANS,
  merged,
  modelFiles,
  newerThanStored,
  priced,
  ref,
} from './library.js';

const DELETE_AND_REPRICE =
  "delete from desk.loans where id = 1; update desk.branches set fee = 4 where branch = 'west'";
const AS_BUILT = ['1|2', '2|60', '3|600'];
const AS_REBUILT = ['2|80', '3|600'];

test('each history treats a delete, a new price and a late row in its own way', async () => {
  const it = await library({
    unchosen: priced(),
    kept: priced("history='keep'"),
    frozen: priced('full_refresh=false'),
    mirrored: priced("history='mirror'"),
    own: priced("history='own'"),
  });
  await it.build();
  await it.sql(DELETE_AND_REPRICE);
  await it.lend(4, '2031-05-03', 4);
  const run = await it.build();
  const dues = (name) => it.rows(name, 'id, due');
  for (const name of ['unchosen', 'kept', 'frozen'])
    expect(await dues(name)).toEqual([...AS_BUILT, '4|8']);
  expect(await dues('mirrored')).toEqual([...AS_REBUILT, '4|8']);
  expect(await dues('own')).toEqual(AS_BUILT);
  const left = (level) => [`${level} joined-row-changed`, `${level} source-forgot`];
  expect(doubtsIn(run, 'unchosen').sort()).toEqual(left('suspect'));
  for (const name of ['kept', 'frozen']) expect(doubtsIn(run, name).sort()).toEqual(left('kept'));
  for (const name of ['mirrored', 'own']) expect(doubtsIn(run, name)).toEqual([]);
});

describe('a doubt', () => {
  async function doubted() {
    const it = await library({
      dues: priced(),
      total: `{{ config(materialized='table') }} select sum(due) as due from ${ref('dues')}`,
    });
    await it.build();
    await it.sql(DELETE_AND_REPRICE);
    await it.build();
    return it;
  }

  test('lasts, is inherited, and ends when accepted, with no row written then or later', async () => {
    const it = await doubted();
    const before = await it.build();
    expect(modelIn(before, 'dues').doubts).toMatchObject(
      Array(2).fill({ rows: 1, command: 'tidemark accept dues' }),
    );
    expect(doubtsIn(before, 'total')).toEqual(['suspect parent']);

    await it.lend(4, '2031-05-19', 4);
    await it.build({ select: 'dues', accept: true });
    expect(await it.rows('dues', 'id, due')).toEqual(AS_BUILT);
    const after = await it.build();
    expect([doubtsIn(after, 'dues'), doubtsIn(after, 'total')]).toEqual([[], []]);
    expect(await it.rows('dues', 'id, due')).toEqual([...AS_BUILT, '4|8']);

    await it.sql('delete from desk.loans where id = 3');
    expect(modelIn(await it.build(), 'dues').doubts).toMatchObject([
      { why: 'source-forgot', rows: 1 },
    ]);
  });

  test('ends when the model becomes a mirror, which applies what was held', async () => {
    const it = await doubted();
    it.write({ 'tidemark.yml': 'name: library\nhistory: mirror' });
    expect(doubtsIn(await it.build(), 'dues')).toEqual([]);
    expect(await it.rows('dues', 'id, due')).toEqual(AS_REBUILT);
  });

  test('ends when the input is put back', async () => {
    const it = await doubted();
    await it.sql("update desk.branches set fee = 3 where branch = 'west'");
    await it.lend(1, '2031-05-02 10:00', 1);
    expect(doubtsIn(await it.build(), 'dues')).toEqual([]);
  });

  test('is all that an edited view causes, until its command is run', async () => {
    const staged = (days) => `select id, lent_at, ${days} as days from ${LOANS}`;
    const it = await library({ staged: staged('days'), loans: merged('', ref('staged')) });
    await it.build();
    it.write(modelFiles({ staged: staged('days + 1') }));
    await it.build();
    expect(modelIn(await it.build(), 'loans').doubts).toMatchObject([
      { why: 'redefined', command: 'tidemark run --select staged loans --full-refresh' },
    ]);
    expect(await it.rows('loans')).toEqual(['1|1', '2|20', '3|300']);
    await it.build({ select: 'staged loans', fullRefresh: true });
    expect(doubtsIn(await it.build(), 'loans')).toEqual([]);
    expect(await it.rows('loans')).toEqual(['1|2', '2|21', '3|301']);
  });
});

describe('nothing unasked destroys history', () => {
  test('when a late row falls in time that the source has pruned', async () => {
    const it = await library({
      days: daily(),
      sums: daily(
        '',
        `select date_trunc('day', lent_at) as lent_at, sum(days) as days from ${LOANS} group by 1`,
      ),
      by_branch: incremental(
        "incremental_strategy='changed_keys', unique_key='branch', full_refresh=false",
        `select branch, sum(days) as days from ${LOANS} group by 1`,
      ),
    });
    await it.build();
    await it.sql("delete from desk.loans where lent_at < '2031-05-10'");
    await it.lend(4, '2031-05-09 12:00', 4, 'north');
    const run = await it.build();
    expect(await it.rows('days')).toEqual(['1|1', '2|20', '3|300', '4|4']);
    expect(await it.rows('sums', 'day(lent_at), days')).toEqual(['2|1', '9|20', '16|300']);
    expect(doubtsIn(run, 'sums')).toEqual(['suspect source-forgot']);
    expect(await it.rows('by_branch', 'branch, days')).toEqual(['east|301', 'north|4', 'west|20']);
  });

  test('in a log of versions, or in columns that a merge leaves alone', async () => {
    const it = await library({
      log: incremental(
        "incremental_strategy='append'",
        `select * from ${LOANS} ${newerThanStored('filed_at')}`,
      ),
      first_seen: merged("event_time='lent_at', merge_exclude_columns=['branch']"),
    });
    await it.build();
    await it.amend(2, "days = 21, branch = 'east'");
    await it.build();
    expect(await it.rows('log')).toEqual(['1|1', '2|20', '2|21', '3|300']);
    await it.amend(1, "days = 2, branch = 'west'");
    await it.build({ select: 'first_seen', start: '2031-05-02', end: '2031-05-03' });
    expect(await it.rows('first_seen', 'id, branch, days')).toEqual([
      '1|east|2',
      '2|west|21',
      '3|east|300',
    ]);
  });

  test('but a full refresh of a parent is followed, unless full_refresh is false', async () => {
    const it = await library({
      days: daily(),
      child: merged('', ref('days')),
      frozen: merged('full_refresh=false', ref('days')),
    });
    await it.build();
    await it.sql('delete from desk.loans where id = 2');
    await it.build({ select: 'days', fullRefresh: true });
    await it.build();
    expect(await it.rows('child', 'id')).toEqual(['1', '3']);
    expect(await it.rows('frozen', 'id')).toEqual(['1', '2', '3']);
  });
});
