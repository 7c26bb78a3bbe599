import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { QueryError } from '../../../src/base/errors.js';
import { ROWS_VARIABLE, type Step } from '../../../src/sql-text/script.js';
import { quoteText } from '../../../src/sql-text/quoting.js';
import { withSession, type Session, type Warehouse } from '../../../src/runner/ports/warehouse.js';
import { finish, TEST, transaction } from '../snowflake/account.js';
import { HOMES } from './homes.js';

const AWKWARD = `it's \\n $$ "quoted"; -- END; RETURN 'é😀' :tidemark_rows\n{"status":"fenced"}`;
const fence = (from: number): Step => ({
  kind: 'fence',
  sql: `update fence set version = ${from + 1} where version = ${from}`,
});
const insert: Step = { kind: 'write', sql: "insert into boats values (2, 'Skua'), (3, 'Auk')" };
const named = (name: string, schema = 'PUBLIC') => ({ database: 'ANALYTICS', schema, name });

describe.each(Object.entries(HOMES))('the %s warehouse', (_name, start) => {
  let home: { warehouse: Warehouse; close(): Promise<void> };
  let session: Session;
  const rows = async (sql: string) => (await session.query(sql)).rows;
  const state = () =>
    withSession(home.warehouse, TEST, async (other) => {
      const sql = 'select (select version from fence), (select count(*) from boats)';
      return (await other.query(sql)).rows[0]?.map(Number);
    });

  beforeAll(async () => {
    home = await start();
  });
  afterAll(() => home.close());
  beforeEach(async () => {
    session = await home.warehouse.open(TEST);
    await session.query('create or replace table fence as select 0 as version');
    await session.query("create or replace table boats as select 1 as id, 'Tern' as name");
  });
  afterEach(() => session.close());

  test.each([
    ['12345678901234567890123456789::number(38,0)', '12345678901234567890123456789'],
    ['-10.5::number(10,2)', '-10.50'],
    ['0.25::float', '0.25'],
    ['true', 'true'],
    ['null::date', null],
    ["'NULL'", 'NULL'],
    [quoteText(AWKWARD), AWKWARD],
    ["'1931-05-06'::date", '1931-05-06'],
    ["'23:59:01.5'::time", '23:59:01.5'],
    ["'2024-02-29 10:00:00'::timestamp_ntz", '2024-02-29 10:00:00'],
    ["'1969-12-31 23:59:59.25'::timestamp_ntz", '1969-12-31 23:59:59.25'],
    ["'2024-02-29 10:00:00.123456'::timestamp_ntz", '2024-02-29 10:00:00.123456'],
    ["'2024-02-29 10:00:00+02:00'::timestamp_ltz", '2024-02-29 08:00:00+00:00'],
    [`parse_json('{"id":12345678901234567890}')`, '{"id":12345678901234567890}'],
  ])('gives %s as exact text', async (expression, text) => {
    expect(await rows(`select ${expression} as v`)).toEqual([[text]]);
  });

  test('describes a query without running it, and folds unquoted names', async () => {
    const sql = `select id::number(9,2) as price, name as "boatName", name::date as day from boats -- end`;
    expect(await session.describe(sql)).toEqual([
      { name: 'PRICE', type: 'NUMBER(9,2)' },
      { name: 'boatName', type: 'VARCHAR' },
      { name: 'DAY', type: 'DATE' },
    ]);
  });

  test('rejects a wrong statement, and goes on working', async () => {
    await expect(session.query('select * from wrecks')).rejects.toThrow(QueryError);
    await expect(session.describe('select keel from boats')).rejects.toThrow(/keel/i);
    expect(await rows('select name from boats')).toEqual([['Tern']]);
  });

  test('inspects named tables and those with a prefix', async () => {
    await session.query('create or replace view "it\'s" as select name from boats');
    await session.query('create or replace table old_1 (at timestamp_ntz, n number(5,1))');
    await session.query('create or replace table oldx1 (n int)');
    const wanted = [named('BOATS'), named("it's"), named('WRECKS'), named('BOATS', 'NOWHERE')];
    const found = await session.inspect(wanted, [named('OLD_')]);
    const byName = Object.fromEntries(found.map((entry) => [entry.relation.name, entry]));
    expect(Object.keys(byName).sort()).toEqual(['BOATS', 'OLD_1', "it's"]);
    expect(byName).toMatchObject({
      BOATS: { kind: 'table', empty: false, relation: named('BOATS') },
      "it's": { kind: 'view', empty: false },
      OLD_1: {
        empty: true,
        columns: [
          { name: 'AT', type: 'TIMESTAMP_NTZ' },
          { name: 'N', type: 'NUMBER(5,1)' },
        ],
      },
    });
    expect(await session.inspect([])).toEqual([]);
  });

  test('commits a script, with its row count in the receipt and its notes', async () => {
    await session.query('create or replace table receipts (n int)');
    const script = transaction(
      fence(0),
      { ...insert, sql: `${insert.sql} -- a comment at the end` },
      { kind: 'count', sql: 'select 10' },
      { kind: 'check', label: 'passes', sql: 'select name from boats where id < 0' },
      { kind: 'note', label: AWKWARD, sql: `select ${quoteText(AWKWARD)}` },
      { kind: 'note', label: 'null', sql: 'select null::varchar' },
      { kind: 'note', label: 'absent', sql: 'select name from boats where id < 0' },
      { kind: 'receipt', sql: `insert into receipts select ${ROWS_VARIABLE}` },
    );
    expect(await finish(session, script)).toEqual({
      status: 'done',
      rows: 12,
      notes: { [AWKWARD]: AWKWARD },
    });
    expect(await state()).toEqual([1, 3]);
    expect(await rows('select n from receipts')).toEqual([['12']]);
  });

  test.each<{ when: string; last: Step; outcome: object }>([
    { when: 'its fence has moved', last: fence(7), outcome: { status: 'fenced' } },
    {
      when: 'its fence matches several rows',
      last: { kind: 'fence', sql: 'update boats set id = id' },
      outcome: { status: 'fenced' },
    },
    {
      when: 'a check finds something',
      last: { kind: 'check', label: "o'clock", sql: `select ${quoteText(AWKWARD)}` },
      outcome: { status: 'refused', label: "o'clock", detail: AWKWARD },
    },
    {
      when: 'it fails on a value that looks like an outcome',
      last: {
        kind: 'write',
        sql: `insert into boats select '{"status":"fenced"} TIDEMARK_STOP -20001 000625'::int, 'x'`,
      },
      outcome: { status: 'failed', transient: false, message: expect.stringContaining('-20001') },
    },
  ])('rolls a script back and cleans up when $when', async ({ last, outcome }) => {
    const stage: Step = { kind: 'run', sql: 'create temporary table stage as select 1 as n' };
    const { steps } = transaction(fence(0), insert, last);
    const script = { steps: [stage, ...steps], cleanup: ['drop table if exists stage'] };
    expect(await finish(session, script)).toEqual(outcome);
    expect(await state()).toEqual([0, 1]);
    await expect(session.query('select * from stage')).rejects.toThrow(QueryError);
    expect(await finish(session, transaction(fence(0)))).toMatchObject({ status: 'done' });
  });

  test('keeps an earlier transaction of a script when a later one fails', async () => {
    const steps = [
      ...transaction(fence(0), insert).steps,
      ...transaction(fence(1), fence(0)).steps,
    ];
    expect(await finish(session, { steps, cleanup: [] })).toEqual({ status: 'fenced' });
    expect(await state()).toEqual([1, 3]);
  });

  test.each(["return 'early'", "select 'unclosed", 'select 1 /* unclosed'])(
    'fails a script with the hook %s, rather than ending it early',
    async (sql) => {
      const outcome = await finish(session, transaction(fence(0), { kind: 'run', sql }, insert));
      expect(outcome).toMatchObject({ status: 'failed', transient: false });
      expect(await state()).toEqual([0, 1]);
    },
  );

  test('lets one of two scripts that were planned from the same version commit', async () => {
    const race = () =>
      withSession(home.warehouse, TEST, (own) => finish(own, transaction(fence(0), insert)));
    const outcomes = await Promise.all([race(), race()]);
    expect(outcomes.filter((outcome) => outcome?.status === 'done')).toHaveLength(1);
    expect(await state()).toEqual([1, 3]);
  });

  test('runs a script on when its session closes, and tells another session how it ended', async () => {
    const queryId = await withSession(home.warehouse, TEST, (own) =>
      own.submit(transaction(fence(0), insert), 'batch'),
    );
    expect(await session.outcome(queryId, 60_000)).toEqual({ status: 'done', rows: 2, notes: {} });
    await session.cancel(queryId);
    expect(await state()).toEqual([1, 3]);
  });

  test.each(['01234567-89ab-cdef-0123-456789abcdef', "no'id"])(
    'does not know the query %s',
    async (queryId) => {
      await session.cancel(queryId);
      expect(await session.outcome(queryId, 0)).toEqual({ status: 'unknown' });
    },
  );
});
