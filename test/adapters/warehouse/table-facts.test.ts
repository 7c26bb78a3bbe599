import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { hashSql, identitySql, tokenSql } from '../../../src/sql-text/table-facts.js';
import { withSession, type Session, type Warehouse } from '../../../src/runner/ports/warehouse.js';
import { finish, TEST, transaction, warehouseAt } from '../snowflake/account.js';
import { startStandIn } from '../../stand-in/index.js';
import { HOMES } from './homes.js';

const named = (name: string, database = 'ANALYTICS') => ({ database, schema: 'PUBLIC', name });
const BOATS = named('BOATS');

describe.each(Object.entries(HOMES))('the %s warehouse', (_name, start) => {
  let home: { warehouse: Warehouse; close(): Promise<void> };
  let session: Session;
  const row = async (sql: string) => (await session.query(sql)).rows[0];
  const watch = async (relation = BOATS) => (await session.inspect([], [], [relation]))[0];

  beforeAll(async () => {
    home = await start();
    session = await home.warehouse.open(TEST);
  });
  afterAll(() => session.close().then(() => home.close()));
  beforeEach(async () => {
    await session.query("create or replace table boats as select 1 as id, 'Tern' as name");
    await session.query("create or replace table spare as select 2 as id, 'Auk' as name");
  });

  test('inspects several databases, and gives tokens to watched tables only', async () => {
    await session.query('create database if not exists raw');
    await session.query(
      'create or replace table raw.public.boats as select * from values (1), (2)',
    );
    await session.query('create or replace view names as select name from boats');
    const summary = async (...what: Parameters<Session['inspect']>) =>
      (await session.inspect(...what))
        .map(({ relation: { database, name }, rowCount, token, columns }) =>
          [database, name, rowCount, token && /^\S+$/.test(token), columns.length].join(),
        )
        .sort();
    const raw = named('BOATS', 'RAW');
    const watched = [raw, raw, named('NAMES'), named('WRECKS'), named('BOATS', 'NOWHERE')];
    expect(await summary([BOATS], [named('SPA')], watched)).toEqual([
      'ANALYTICS,BOATS,1,,2',
      'ANALYTICS,NAMES,,,1',
      'ANALYTICS,SPARE,1,,2',
      'RAW,BOATS,2,true,1',
    ]);
    expect(await summary([BOATS], [named('SPA'), named('BO', 'RAW')])).toEqual([
      'ANALYTICS,BOATS,1,,2',
      'ANALYTICS,SPARE,1,,2',
      'RAW,BOATS,2,,1',
    ]);
  });

  test.each([
    ["insert into boats values (2, 'Skua')", 2],
    ['insert overwrite into boats select * from spare', 1],
    ["update boats set name = 'Gull'", 1],
    [
      'merge into boats b using spare s on b.id = s.id when not matched then insert values (3, null)',
      2,
    ],
    ['delete from boats', 0],
    ['truncate table boats', 0],
    ['alter table boats add column keel int', 1],
    ['alter table boats drop column name', 1],
  ])('%s moves the token and keeps the identity', async (sql, rowCount) => {
    const before = await watch();
    await session.query(sql);
    const after = await watch();
    expect(after).toMatchObject({ identity: before.identity, rowCount });
    expect(after.token).not.toBe(before.token);
  });

  test.each([
    'create or replace table boats as select * from boats',
    'create or replace table boats clone spare',
    'drop table boats; alter table spare rename to boats',
  ])('%s changes the identity and the token', async (statements) => {
    const before = await watch();
    for (const sql of statements.split(';')) await session.query(sql);
    const after = await watch();
    expect(after.identity).not.toBe(before.identity);
    expect(after.token).not.toBe(before.token);
  });

  test('moves a token at the commit, and for nothing else', async () => {
    const before = await watch();
    await session.query('insert into spare select * from boats');
    await session.query('create table if not exists boats (id int)');
    await withSession(home.warehouse, TEST, async (writer) => {
      for (const sql of ['begin', 'delete from boats', 'rollback', 'begin', 'delete from boats'])
        await writer.query(sql);
      expect(await watch()).toEqual(before);
      await writer.query('commit');
    });
    expect((await watch()).token).not.toBe(before.token);
  });

  test('gives a script the token and the identity that inspect gives', async () => {
    await session.query(`create or replace table "it's.odd" (n int)`);
    const odd = named("it's.odd");
    const { token, identity } = await watch(odd);
    const steps = [tokenSql(odd), identitySql(odd), hashSql(['1'])].map((fact) => ({
      kind: 'write' as const,
      sql: `update spare set name = coalesce(name, '') || (select ' ' || ${fact})`,
    }));
    expect(await finish(session, transaction(...steps))).toMatchObject({ status: 'done' });
    const [hash] = await row(`select ${hashSql(['1'])}`);
    expect(await row('select name from spare')).toEqual([`Auk ${token} ${identity} ${hash}`]);
    const respelt = identitySql(odd).replace('select', 'SELECT');
    expect(await row(`select ${respelt}, ${identitySql(named('WRECKS'))}`)).toEqual([
      identity,
      null,
    ]);
  });

  test('hashes different rows differently, into 64 signed bits', async () => {
    const wide = Array.from({ length: 400 }, (_, at) => `id + ${at}`);
    const lists = [
      ...['1, 2', '2, 1', '1, 1', '2, 2', 'null, 1', '1, null', 'null, null', 'null', '0', '-1'],
      ...[
        "''",
        "'a', 'bc'",
        "'ab', 'c'",
        '1.5',
        '15',
        '150',
        '0.15',
        '-0.15',
        '0.1500001',
        '0.25::float',
      ],
      ...['[1]', '[2]', "{'a': 1}", "'2024-01-01'::date", "'2024-01-01'::timestamp_ltz", "x'00'"],
      ...['12345678901234567890123', '12345678901234567890124', wide.join(), `${wide.join()} + 1`],
    ];
    const hashes = await row(`select ${lists.map((list) => hashSql([list])).join()} from boats`);
    expect(new Set(hashes).size).toBe(lists.length);
    for (const hash of hashes) expect(String(BigInt.asIntN(64, BigInt(hash)))).toBe(hash);
  });

  test.each([
    ['-10', '-10::number(38,0)', '(-10)::number(4,0)', '(-10)::number(30,0)', '(-10)::number(9,2)'],
    ['0', '0::number(2,2)', '0::number(38,10)', "length('')"],
    ['-0.5', '(-0.5)::number(2,2)', '(-0.5)::number(38,10)'],
    ['12345678901234567890120', '12345678901234567890120::number(38,4)'],
    ['null', 'null::int', 'null::number(9,2)', 'null::varchar', 'null::variant'],
    ['0.1234567', '0.1234567::number(7,7)', '0.1234567::number(38,30)'],
    ['5000000000000', '5000000000000::number(20,2)', '5000000000000::number(30,9)'],
    ['0::float', '-(0::float)'],
  ])('hashes %s alike in every type that holds it', async (...values) => {
    const hashes = await row(`select ${values.map((value) => hashSql([value])).join()}`);
    expect(new Set(hashes).size).toBe(1);
  });

  test('sums hashes past 64 bits', async () => {
    const from = '(select seq4() as n from table(generator(rowcount => 100)))';
    const { rows } = await session.query(`select ${hashSql(['n'])} from ${from}`);
    const sum = rows.reduce((total, [hash]) => total + BigInt(hash), 0n);
    expect(await row(`select sum(${hashSql(['n'])}) from ${from}`)).toEqual([String(sum)]);
  });
});

test('Snowflake is asked in one statement, which lists streams only if a relation is missing', async () => {
  const standIn = await startStandIn();
  await withSession(warehouseAt(standIn), TEST, async (session) => {
    await session.query('create table boats (id int)');
    await session.query('create stream arrivals on table boats');
    const sent = standIn.statements.length;
    await session.inspect([], [], [BOATS]);
    expect(await session.inspect([], [], [BOATS, named('ARRIVALS')])).toMatchObject([
      { kind: 'table', token: expect.any(String) },
      { kind: 'stream', relation: named('ARRIVALS') },
    ]);
    const [plain, withStream, ...more] = standIn.statements.slice(sent);
    expect([plain.executed.length, more]).toEqual([2, []]);
    expect(withStream.executed).toContain('SHOW STREAMS IN DATABASE "ANALYTICS"');
  }).finally(standIn.close);
});
