import { expect, test } from 'vitest';
import { compile } from '../scratch-project.js';
import { BY_DAY, MAY_2, oneModel, openWarehouse } from './mesh.js';

const warehouse = await openWarehouse(
  `create table tides as select column1 as n, column2 as gauge, column3::date as seen
   from values (1, 'north-1', '2026-05-01'), (2, null, '2026-05-02'), (null, 'east-22', '2026-05-03')`,
);
const DUCKDB = { 'config.yaml': 'model_defaults: { dialect: duckdb }' };

async function answer(query: string): Promise<string> {
  const { sql } = await (
    await compile({ ...DUCKDB, ...oneModel('kind FULL', query) })
  ).render('port.m');
  const { rows } = await warehouse.query(sql);
  return rows.map((row) => row.map((value) => value ?? 'NULL').join('|')).join(';');
}

// Each expected value is what DuckDB gives for the SQL as written.
test.each([
  ["strftime(seen - INTERVAL 1 DAY, '%d %b %Y, day')", '30 Apr 2026, day'],
  ["strptime('02/05/26', '%d/%m/%y')::DATE, try_strptime('x', '%Y')", '2026-05-02|NULL'],
  [
    "date_diff('day', seen, make_date(2026, 6, 1)), dayname(seen), monthname(seen)",
    '31|Friday|May',
  ],
  [
    "concat(gauge, NULL, n), concat_ws('/', NULL, gauge, n), greatest(n, NULL)",
    'north-11|north-1/1|1',
  ],
  [String.raw`regexp_extract(gauge, '\d+'), regexp_extract(gauge, 'z')`, '1|'],
  ["regexp_replace('aaa', 'a', 'b'), regexp_replace('aaa', 'a', 'b', 'g')", 'baa|bbb'],
  ["string_split(gauge, '-')[1], string_split(gauge, '-')[3]", 'north|NULL'],
  ['1.25::DECIMAL, CAST(n AS HUGEINT), 1.25::DECIMAL(4, 1)', '1.250|1|1.3'],
  ['ARRAY[n, 2]', '[1,2]'],
  ["if(n > 0, -- a remark\n 'a', 'b')", 'a'],
])('DuckDB: %s', async (list, expected) => {
  expect(await answer(`SELECT ${list} FROM tides WHERE n = 1`)).toBe(expected);
});

test('aggregates take FILTER and ORDER BY, and NULL sorts last', async () => {
  const list = `count() FILTER (WHERE n > 1), sum(DISTINCT n) FILTER (WHERE gauge IS NULL),
    string_agg(gauge, '+' ORDER BY seen DESC)`;
  expect(await answer(`SELECT ${list} FROM tides`)).toBe('1|2|east-22+north-1');
  expect(await answer('SELECT n FROM tides ORDER BY n DESC')).toBe('2;1;NULL');
});

test('macros stay macros, and a model may name its own dialect', async () => {
  const query =
    "SELECT seen, @IF(TRUE, 1, 2) AS one FROM tides WHERE ds = strftime(@end_date, '%Y')";
  const { sql } = await compile(oneModel(`${BY_DAY}, dialect duckdb`, query));
  expect(await sql('port.m', { window: MAY_2 })).toMatch(
    /1 AS one .*TO_CHAR\(.*2026-05-02.*'YYYY'\)/,
  );
  const own = await compile({
    ...DUCKDB,
    ...oneModel('dialect snowflake', 'SELECT concat(a, b) AS c'),
  });
  expect(await own.sql('port.m')).toBe('SELECT concat(a, b) AS c');
});

test('a later line keeps its number', async () => {
  const query = 'SELECT if(\n  TRUE,\n  1,\n  2\n) AS a,\n@nothing AS b';
  await expect(answer(query)).rejects.toThrow(/m\.sql:7: .*@nothing/);
});

test('whole division is named, since Snowflake would read a comment', async () => {
  const { model } = await compile({ ...DUCKDB, ...oneModel('kind FULL', 'SELECT 7 // 2 AS n') });
  expect(model('port.m').build).toMatchObject({ kind: 'unsupported' });
});

test('an array after IN stands for its elements, and a Jinja comment is a comment', async () => {
  const query = '@DEF(wanted, ARRAY[2, 5]);\nSELECT n {# a remark #} FROM tides WHERE n IN @wanted';
  expect(await answer(query)).toBe('2');
});

test('a model is found under its quoted name in lower case', async () => {
  const { model } = await compile({
    ...oneModel('kind FULL', 'SELECT id FROM "port"."tides"'),
    'models/tides.sql': 'MODEL (name port.tides, kind FULL);\nSELECT 1 AS id',
  });
  expect(model('port.m')).toMatchObject({ parents: ['port.tides'], sources: [] });
});
