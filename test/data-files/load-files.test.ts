import { DuckDBInstance } from '@duckdb/node-api';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import type { EmbeddedWarehouse } from '../../src/adapters/duckdb/index.js';
import { loadFiles } from '../../src/data-files/load/load-files.js';
import { SNOWFLAKE_CAPABILITIES, type Warehouse } from '../../src/runner/ports/warehouse.js';
import { open, shown } from '../translator/examples.js';

let folder: string;
let embedded: EmbeddedWarehouse;
beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), 'load-'));
  embedded = await open();
});
afterEach(async () => {
  await embedded.close();
  rmSync(folder, { recursive: true });
});

const sql = async (text: string) => shown(await embedded.connect(), text);
const asSnowflake = (): Warehouse => ({
  capabilities: SNOWFLAKE_CAPABILITIES,
  open: (options) => embedded.open(options),
});

function file(name: string, content: string | Buffer): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

async function parquet(name: string, query: string): Promise<string> {
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  await connection.run(`copy (${query}) to '${join(folder, name)}' (format parquet)`);
  connection.closeSync();
  instance.closeSync();
  return join(folder, name);
}

describe.each([
  ['by files', () => embedded],
  ['in pieces', asSnowflake],
])('loading %s', (_, warehouse) => {
  test('creates the table, and appends by column name', async () => {
    const first = file('a.csv', 'id,Note Text\n1,"it\'s \\ ""so""\nlong"\n');
    const second = file(
      'b.csv',
      Buffer.from('\uFEFFnote text\tID\r\n007\t2\r\n\t3\r\n', 'utf16le'),
    );
    expect(await loadFiles(warehouse(), 'raw.notes', [first, second])).toEqual({
      relation: { database: 'DEV', schema: 'RAW', name: 'NOTES' },
      rows: 3,
      duplicate: false,
      warnings: [],
    });
    await loadFiles(warehouse(), 'raw.notes', [file('c.csv', 'Note Text\n1.50\n\n')]);
    expect(await sql('select id, "Note Text" from raw.notes order by 1')).toBe(
      '1 | it\'s \\ "so"\nlong ; 2 | 007 ; 3 | NULL ; NULL | 1.50',
    );
  });

  test('counts a load id once for each table, even in a race', async () => {
    const path = file('a.csv', 'n\n1\n');
    const loads = await Promise.all(
      ['t', 't', 't', 'u'].map((table) =>
        loadFiles(warehouse(), table, [path], { id: "load's id" }),
      ),
    );
    expect(loads.filter(({ duplicate }) => duplicate)).toHaveLength(2);
    expect(await sql('select count(*) from t, u')).toBe('1');
  });

  test('loads all files or none, and does not use up the id', async () => {
    await sql('create table t (n int)');
    const good = file('a.csv', 'n\n1\n');
    await expect(
      loadFiles(warehouse(), 't', [good, file('b.csv', 'n\nmany\n')], { id: 'id' }),
    ).rejects.toThrow(/many/);
    expect(await sql('select count(*) from t')).toBe('0');
    expect(await loadFiles(warehouse(), 't', [good], { id: 'id' })).toMatchObject({ rows: 1 });
  });

  test.each([
    ['seen\n25.03.2024\n26.03.2024\nn/a\n27.03.2024', /a\.csv:4: "n\/a" does not fit SEEN/],
    ['n,seen\n007,2024-03-25\nnone,2024-03-25', /"none" does not fit N\b/],
    ['seen\n45376', /a\.csv:2: "45376" .* serial number/],
    ['n,stamp\n1,2024-03-24 10:00\n2,45376.5', /a\.csv:3: "45376.5" .* serial number/],
  ])('names the value of %j that its column cannot take', async (content, message) => {
    await sql('create table t (n int, seen date, stamp timestamp)');
    await expect(loadFiles(warehouse(), 't', [file('a.csv', content)])).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringMatching(message),
    });
    expect(await sql('select count(*) from t')).toBe('0');
  });

  test('warns of numbers that a spreadsheet shortened', async () => {
    const { warnings } = await loadFiles(warehouse(), 't', [file('a.csv', 'ean\n4.00638E+12')]);
    expect(warnings).toEqual([expect.stringMatching(/"4.00638E\+12" in EAN, line 2, .* cut off/)]);
  });

  test('reads JSON Lines exactly', async () => {
    const lines =
      '{"id": 9007199254740993, "at": "2024-01-02T03:04:05Z", "o": {"a": [1, "},"]}, "zip": "12"}\n\n{"id": 2, "ok": true, "o": null}';
    await loadFiles(warehouse(), 't', [file('a.txt', lines)]);
    expect(await sql('select id, at, o:a[1]::string, zip, ok from t order by id')).toBe(
      '2 | NULL | NULL | NULL | true ; 9007199254740993 | 2024-01-02 03:04:05 | }, | 12 | NULL',
    );
  });
});

test.each([
  ['b.csv', 'n\nTRUE', '5 ; TRUE'],
  ['b.csv', 'n\n25.03.2024', '25.03.2024 ; 5'],
  ['b.jsonl', '{"n": 1.5}\n{"n": "2"}', '1.5 ; 2 ; 5'],
])('%s with %j turns a loaded column of numbers into text', async (name, content, rows) => {
  await loadFiles(embedded, 't', [file('a.csv', 'n\n5')]);
  const { warnings } = await loadFiles(embedded, 't', [file(name, content)]);
  expect(warnings).toEqual([expect.stringContaining('is now VARCHAR')]);
  expect(await sql('select n from t order by 1')).toBe(rows);
});

test('says when a FLOAT column cannot keep every digit', async () => {
  await sql('create table t (x float)');
  const path = file('a.csv', 'x\n0.1\n1234567890123456789');
  const { warnings } = await loadFiles(embedded, 't', [path]);
  expect(warnings).toEqual([expect.stringMatching(/line 3, has more digits than a FLOAT keeps/)]);
});

test('reads Parquet, with nested values as VARIANT', async () => {
  const path = await parquet(
    'p[1].parquet',
    `select 5::int as n, 1.25::decimal(15,2) as "price", [1, 2] as list, {'a': 'x'} as o`,
  );
  await loadFiles(embedded, 'other.raw.t', [path, path]);
  expect(
    await sql('select sum(n), sum(price), max(list[1]::int), max(o:a::string) from other.raw.t'),
  ).toBe('10 | 2.50 | 2 | x');
  await expect(loadFiles(asSnowflake(), 't', [path])).rejects.toThrow('only into the local');
});

test('fits headings and epochs to the columns that a table has', async () => {
  await sql('create table t (seen_at timestamp)');
  await loadFiles(embedded, 't', [file('a.csv', 'Seen at\n1700000000500\n')]);
  expect(await sql('select * from t')).toBe('2023-11-14 22:13:20.5');
});

test('never rounds a value to fit its column', async () => {
  await loadFiles(embedded, 't', [file('a.csv', 'n,d\n1,2024-01-01\n')]);
  await loadFiles(asSnowflake(), 't', [file('b.csv', 'n,d\n2.0,2024-01-01 00:00\n')]);
  const finer = file('c.csv', 'n,d\n0.25,2024-01-01 06:00\n');
  await expect(loadFiles(asSnowflake(), 't', [finer])).rejects.toThrow('0.25 does not fit');
  await loadFiles(embedded, 't', [finer]);
  expect(await sql('select sum(n), max(d) from t')).toBe('3.25 | 2024-01-01 06:00:00');
});

test('a code makes text of a column that a load made, and follows one that is declared', async () => {
  const [plain, coded] = [file('a.csv', 'zip\n10001'), file('b.csv', 'zip\n00501')];
  await loadFiles(embedded, 't', [plain], { id: 'a' });
  const { warnings } = await loadFiles(embedded, 't', [coded]);
  expect(warnings).toEqual([expect.stringMatching(/00501 does not fit T.ZIP.*now VARCHAR/)]);
  expect(await loadFiles(embedded, 't', [plain], { id: 'a' })).toMatchObject({ duplicate: true });
  await sql('create table u (zip number(2,0))');
  await loadFiles(asSnowflake(), 'u', [coded]);
  expect(await sql('select t.zip, u.zip from t, u order by 1')).toBe('00501 | 501 ; 10001 | 501');
});

test('a load id is forgotten with its table, and those of an earlier release are kept', async () => {
  const load = () => loadFiles(embedded, 't', [file('a.csv', 'n\n1')], { id: 'day' });
  await sql(`create table t (n int); create schema tidemark;
    create table tidemark.loads (target varchar, id varchar, loaded_at timestamp_ntz);
    insert into tidemark.loads values ('"DEV"."PUBLIC"."T"', 'day', null)`);
  expect(await load()).toMatchObject({ duplicate: true, eventId: 'day' });
  await sql('create or replace table t (n int)');
  expect(await load()).toMatchObject({ rows: 1, eventId: 'day#2' });
  expect(await load()).toMatchObject({ duplicate: true, eventId: 'day#2' });
});

test('streams a large file, whose last row decides a type', async () => {
  const rows = Array.from(
    { length: 20_000 },
    (_, index) => `${index};"${'é'.repeat(110)}\r\n"\r\n`,
  );
  await loadFiles(embedded, 't', [file('a.csv', `n;s\r\n${rows.join('')}0,5;x`)]);
  expect(await sql('select count(*), sum(n), max(length(s)) from t')).toBe(
    '20001 | 199990000.5 | 111',
  );
});

test.each([
  ['t', 'a.csv', 'nn\n1', /a\.csv: PUBLIC.T has no column "NN"/],
  ['v', 'a.csv', 'n\n1', /is a view/],
  ['a b', 'a.csv', 'n\n1', /not the name of a table/],
  ['new', 'a.csv', 'n,m\n1,"2', /never closed/],
  ['new', 'a.jsonl', '{"n": 1}\n{"n": ', /a\.jsonl:2: this is not JSON/],
  ['new', 'a.jsonl', '{"d": "03/04/2024"}', /ambiguous/],
  ['new', 'a.jsonl', '', /no columns/],
  ['new', 'a.parquet', 'PAR1', /not a whole Parquet file/],
])('refuses to load into %s from %s holding %j', async (table, name, content, message) => {
  await sql('create table t (n int); create view v as select 1 as n');
  await expect(loadFiles(embedded, table, [file(name, content)])).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  });
  expect(await sql('select count(*) from information_schema.tables')).toBe('2');
});

test.each([
  ['0.30000000000000004', '1234567890123456789', '0.30000000000000004'],
  ['2024-03-04 10:00:00.123456', '2024-03-05 10:00:00.123456789', '2024-03-04 10:00:00.123456000'],
])('a column that a load made of %s becomes text for %s', async (first, finer, kept) => {
  await loadFiles(embedded, 't', [file('a.csv', `n,x\n1,${first}`)]);
  const { warnings } = await loadFiles(embedded, 't', [file('b.csv', `n,x\n2,${finer}`)]);
  expect(warnings).toEqual([expect.stringContaining('is now VARCHAR')]);
  expect(await sql('select x from t order by n')).toBe(`${kept} ; ${finer}`);
});

test.each([
  ['timestamp', '2024-03-04 10:00:00.123456789', /a\.csv:3: .* does not fit X: .* 6 digits/],
  ['timestamp', '1700000000123456789', /a\.csv:3: .* does not fit X: .* 6 digits/],
  ['time', '10:00:00.1234567', /a\.csv:3: .* does not fit X: .* 6 digits/],
  ['variant', 'plain text', /a\.csv:3: "plain text" does not fit X, .* not JSON/],
])('a column declared as %s refuses %s', async (type, value, message) => {
  await sql(`create table t (n int, x ${type})`);
  const path = file('a.csv', `n,x\n1,\n2,${value}`);
  await expect(loadFiles(embedded, 't', [path])).rejects.toThrow(message);
});
