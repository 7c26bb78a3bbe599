import { afterEach, beforeEach, expect, test } from 'vitest';
import type { EmbeddedWarehouse } from '../../src/adapters/duckdb/index.js';
import { ROWS_VARIABLE, type Step } from '../../src/sql-text/script.js';
import { withSession, type Session } from '../../src/runner/ports/warehouse.js';
import { projectFolder } from '../support/folders.js';
import { open, shown } from '../translator/examples.js';

const OPTIONS = { tag: { kind: 'test' } };
const SET_UP = 'create table fence as select 0 as version; create table facts (n int)';
const ENDLESS: Step = {
  kind: 'run',
  sql: 'select max(seq8() % 7) from table(generator(rowcount => 1e15))',
};
const at = (name: string) => ({ database: 'DEV', schema: 'PUBLIC', name });

const batch = (version: number, ...more: Step[]): Step[] => [
  { kind: 'begin' },
  { kind: 'fence', sql: `update fence set version = version + 1 where version = ${version}` },
  { kind: 'write', sql: 'insert into facts values (1), (2)' },
  ...more,
  { kind: 'commit' },
];

let warehouse: EmbeddedWarehouse;
let session: Session;
const sql = async (text: string, on = warehouse) => shown(await on.connect(), text);
const run = async (steps: Step[], cleanup: string[] = [], on = session) =>
  on.outcome(await on.submit({ steps, cleanup }, 'b'), 60_000);

beforeEach(async () => {
  warehouse = await open();
  session = await warehouse.open(OPTIONS);
  await sql(SET_UP);
});
afterEach(() => warehouse.close());

test('a script adds up its rows, hands back its notes and cleans up', async () => {
  const steps = batch(
    0,
    { kind: 'count', sql: 'select count(*) from stage' },
    { kind: 'note', label: 'said', sql: "select 'hello'" },
    { kind: 'note', label: 'silent', sql: 'select null' },
    { kind: 'check', label: 'passes', sql: "select 'no' where false" },
    { kind: 'receipt', sql: `insert into facts values (${ROWS_VARIABLE} * 100)` },
  );
  const staged: Step = { kind: 'run', sql: 'create temporary table stage as select 1 as n' };
  expect(await run([staged, ...steps], ['drop table if exists stage'])).toEqual({
    status: 'done',
    rows: 3,
    notes: { said: 'hello' },
  });
  expect(await sql('select sum(n) from facts')).toBe('303');
  await expect(session.query('select * from stage')).rejects.toThrow('does not exist');
});

test.each<[string, Step[], object]>([
  ['a stale fence', batch(5), { status: 'fenced' }],
  [
    'a check',
    batch(0, { kind: 'check', label: 'odd', sql: 'select min(n) from facts' }),
    { status: 'refused', label: 'odd', detail: '1' },
  ],
  [
    'an error',
    batch(0, { kind: 'write', sql: 'insert into facts select 1 / 0' }),
    { status: 'failed', transient: false, message: 'Invalid Input Error: Division by zero' },
  ],
])('%s rolls the transaction back', async (_, steps, outcome) => {
  expect(await run(steps)).toEqual(outcome);
  expect(await sql('select count(*), (select version from fence) from facts')).toBe('0 | 0');
  expect(await run(batch(0))).toMatchObject({ status: 'done' });
});

test('of twenty scripts planned from one version, one commits and the rest are fenced', async () => {
  const outcomes = await Promise.all(
    Array.from({ length: 20 }, () =>
      withSession(warehouse, OPTIONS, (own) => run(batch(0), [], own)),
    ),
  );
  expect(outcomes.map((outcome) => outcome?.status).sort()).toEqual([
    'done',
    ...Array(19).fill('fenced'),
  ]);
  expect(await sql('select count(*) from facts')).toBe('2');
});

test('concurrent definitions do not conflict', async () => {
  const define = (index: number) =>
    sql(`create schema if not exists x.y; create table if not exists x.y.t (n int);
      alter table x.y.t add column if not exists m int; create or replace view x.y.v as select ${index} as n;
      create or replace table x.y.c as select 1 as n; insert into x.y.t (n) values (1); drop table if exists x.y.c`);
  await Promise.all(Array.from({ length: 12 }, (_, index) => define(index)));
  expect(await sql('select count(*), count(m) from x.y.t')).toBe('12 | 0');
});

test('a script outlives its session, and any session can cancel it', async () => {
  const queryId = await withSession(warehouse, OPTIONS, (own) =>
    own.submit({ steps: batch(0, ENDLESS), cleanup: [] }, 'b'),
  );
  expect(await session.outcome(queryId, 50)).toBeUndefined();
  const blocked = await session.submit({ steps: batch(0), cleanup: [] }, 'b');
  expect(await session.outcome(blocked, 20)).toBeUndefined();
  expect((await session.query('select count(*) from facts')).rows).toEqual([['0']]);
  await session.cancel(queryId);
  expect(await session.outcome(queryId, 60_000)).toEqual({ status: 'unknown' });
  expect(await session.outcome(blocked, 60_000)).toMatchObject({ status: 'done', rows: 2 });
  expect(await sql('select count(*) from facts')).toBe('2');
});

test('a commit after a failed statement is an error', async () => {
  const own = await warehouse.connect();
  await shown(own, 'begin; insert into facts values (1)');
  await expect(own.execute("insert into facts select 'x'")).rejects.toThrow('Conversion');
  await expect(own.execute('commit')).rejects.toThrow('rolled back');
  expect(await sql('select count(*) from facts')).toBe('0');
});

test('closing rolls a running script back, and a new process finds only what was committed', async () => {
  const directory = projectFolder();
  const first = await open({ directory });
  await sql(
    `${SET_UP}; create schema raw.s; create transient table raw.s.t as select 4 as n; create view v as select * from raw.s.t`,
    first,
  );
  const own = await first.open(OPTIONS);
  const queryId = await own.submit({ steps: batch(0, ENDLESS), cleanup: [] }, 'b');
  await own.outcome(queryId, 50);
  await first.close();

  const second = await open({ directory });
  const later = await second.open(OPTIONS);
  expect(await later.outcome(queryId, 0)).toEqual({ status: 'unknown' });
  expect(await sql('select (select count(*) from facts), n from v', second)).toBe('0 | 4');
  expect(await later.inspect([{ database: 'RAW', schema: 'S', name: 'T' }])).toMatchObject([
    { transient: true, empty: false },
  ]);
  await second.close();
});

test('temporary tables are private to their session', async () => {
  await session.query('create temporary table "DEV"."PUBLIC"."MINE" (n int)');
  await expect(sql('select * from mine')).rejects.toThrow('does not exist');
});

test('inspect finds tables, views and prefixes', async () => {
  await sql(
    'create view v as select * from facts; create iceberg table stage_1 (a date); create table stagex (a int)',
  );
  const entries = await session.inspect(
    [at('V'), at('FENCE'), at('NONE'), { ...at('V'), schema: 'NONE' }],
    [at('STAGE_')],
  );
  expect(
    entries.map(({ relation, kind, empty, iceberg, columns }) => [
      relation.name,
      kind,
      empty,
      iceberg,
      columns,
    ]),
  ).toEqual([
    ['STAGE_1', 'table', true, true, [{ name: 'A', type: 'DATE' }]],
    ['V', 'view', false, false, [{ name: 'N', type: 'NUMBER(38,0)' }]],
    ['FENCE', 'table', false, false, [{ name: 'VERSION', type: 'NUMBER(38,0)' }]],
  ]);
});

test('describe gives Snowflake names and types without running the query', async () => {
  const columns = await session.describe(
    `select n, sum(n), n / 0 as "Ratio", 1.5::float f, null z, [1] v, current_timestamp t, current_date + 1 d from facts group by n`,
  );
  expect(columns.map(({ name, type }) => `${name} ${type}`)).toEqual([
    'N NUMBER(38,0)',
    'SUM(N) NUMBER(38,0)',
    'Ratio NUMBER(25,6)',
    'F FLOAT',
    'Z VARCHAR',
    'V VARIANT',
    'T TIMESTAMP_LTZ',
    'D DATE',
  ]);
});

test('a view reads the clock of its reader', async () => {
  let nowMs = Date.UTC(2024, 0, 1);
  const clocked = await open({ nowMs: () => nowMs });
  const own = await clocked.connect();
  await own.execute('create view today as select current_date as d');
  nowMs = Date.UTC(2024, 0, 2);
  expect(await shown(own, 'select d from today')).toBe('2024-01-02');
  await clocked.close();
});
