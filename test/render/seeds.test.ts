import { expect, onTestFinished, test } from 'vitest';
import { openEmbeddedWarehouse } from '../../src/adapters/duckdb/index.js';
import { withSession } from '../../src/runner/ports/warehouse.js';
import { compile, refusal } from '../project/scratch-project.js';
import { type Files, projectFolder } from '../support/folders.js';

async function seeded(files: Files, select = '*') {
  const { sql } = await (await compile(files)).render('birds');
  const place = { directory: projectFolder(), database: 'dev', schema: 'public' };
  const warehouse = await openEmbeddedWarehouse(place);
  onTestFinished(() => warehouse.close());
  const { columns, rows } = await withSession(warehouse, { tag: { kind: 'test' } }, (session) =>
    session.query(`select ${select} from (${sql})`),
  );
  return { names: columns.map(({ name }) => name), rows };
}

const configured = (config: string) => ({
  'seeds/p.yml': `seeds: [{ name: birds, config: { ${config} } }]`,
});

test("a seed's text stays text", async () => {
  const csv = 'order,Wing span,note\n1,2.5,"it\'s; {{ x }} \\ $$"\n2,,"two\nlines"\n';
  expect(await seeded({ 'seeds/birds.csv': csv })).toEqual({
    names: ['ORDER', 'Wing span', 'NOTE'],
    rows: [
      ['1', '2.5', "it's; {{ x }} \\ $$"],
      ['2', null, 'two\nlines'],
    ],
  });
});

test('column_types, delimiter and quote_columns apply', async () => {
  const files = {
    'seeds/birds.csv': 'Ring|seen|tags\n1.50|01/02/2026|[7]\n',
    ...configured(
      'delimiter: "|", quote_columns: true, column_types: { ring: text, seen: text, tags: array }',
    ),
  };
  const { rows } = await seeded(files, '"Ring", "seen", "tags"[0]::int');
  expect(rows).toEqual([['1.50', '01/02/2026', '7']]);
});

test.each([0, 10_001])('a seed of %i rows has them all', async (count) => {
  const csv = ['n', ...Array.from({ length: count }, (_, n) => n)].join('\n');
  const { rows } = await seeded({ 'seeds/birds.csv': csv }, 'count(distinct n), count(*)');
  expect(rows).toEqual([[String(count), String(count)]]);
});

test('one stray value that turns a column into text gets a warning', async () => {
  const { warnings } = await compile({ 'seeds/birds.csv': 'n,kg\n1,2\n2,heavy\n3,5' });
  expect(warnings).toEqual([expect.stringMatching(/"heavy" in KG, line 3, makes/)]);
});

test.each([
  ['n,ringed_on\n1,45376\n2,45380', /"45376" in RINGED_ON, line 2, .* serial number/],
  ['n,seen\n1,2024-03-24\n2,45376', /"45376" in SEEN, line 3, makes .* text/],
  ['n;ring\n1;400638133393\n2;4,00638E+11', /"4,00638E\+11" in RING, line 3, .* cut off/],
  ['km,last_update,date\n45376,45376,20240325', undefined],
])('what a spreadsheet did to %j is warned of as %s', async (csv, warning) => {
  const { warnings } = await compile({ 'seeds/birds.csv': csv });
  expect(warnings).toEqual(warning ? [expect.stringMatching(warning)] : []);
});

test('whole numbers saved with a point are integers', async () => {
  const { rows } = await seeded({ 'seeds/birds.csv': 'n\n7.0\n8.0' }, "n || ''");
  expect(rows).toEqual([['7'], ['8']]);
});

test('a type that is SQL of another kind is refused', async () => {
  const files = { 'seeds/birds.csv': 'n\n1', ...configured('column_types: { n: "int); drop" }') };
  expect(await refusal(files)).toMatch(/p\.yml:1: .*not a type/);
});

test("a source that names a seed's table waits for the seed", async () => {
  const { model, test: named } = await compile({
    'seeds/birds.csv': 'n\n1',
    'models/s.yml':
      'sources: [{ name: public, tables: [{ name: birds, columns: [{ name: n, tests: [unique] }] }] }]',
    'models/m.sql': "select * from {{ source('public', 'birds') }}",
  });
  expect(model('m')).toMatchObject({ parents: ['birds'], sources: ['public.birds'] });
  expect(named('source_unique_public_birds_n').owner).toBe('birds');
});

test('locally a seed stands in for a source of its name, until that has a table', async () => {
  const files = {
    'seeds/birds.csv': 'n\n1',
    'models/s.yml': 'sources: [{ name: raw, database: aviary, tables: [{ name: birds }] }]',
    'models/m.sql': "select * from {{ source('raw', 'birds') }}",
  };
  const { model, sql, said } = await compile(files);
  const place = { directory: projectFolder(), database: 'dev', schema: 'public' };
  const embedded = await openEmbeddedWarehouse(place);
  onTestFinished(() => embedded.close());
  expect(model('m').parents).toEqual(['birds']);
  await withSession(embedded, { tag: { kind: 'test' } }, async (warehouse) => {
    expect(await sql('m', { warehouse })).toBe('select * from "DEV"."PUBLIC"."BIRDS"');
    expect(said).toEqual([expect.stringContaining('the seed birds is read in its place')]);
    await warehouse.query('create schema aviary.raw');
    await warehouse.query('create table aviary.raw.birds (n int)');
    expect(await sql('m', { warehouse })).toBe('select * from aviary.raw.birds');
  });
});

test('a row may lack its last values, as in dbt', async () => {
  const files = { 'seeds/birds.csv': 'ring,kind,nest\n1,owl,oak\n2,tit\n3,jay,ash\n' };
  expect((await seeded(files)).rows[1]).toEqual(['2', 'tit', null]);
  expect((await compile(files)).warnings).toEqual([expect.stringMatching(/fewer values.*line 3/)]);
});

test("a seed's types follow its settings, and no model's SQL", async () => {
  const seed = { 'seeds/birds.csv': 'seen;grams\n25/03/2026;1.250,5\n' };
  const query = `select to_date(seen, 'DD/MM/YYYY') as seen from {{ ref('birds') }}`;
  expect((await seeded({ ...seed, 'models/m.sql': query })).rows).toEqual([
    ['2026-03-25', '1250.5'],
  ]);
  const stated = {
    'seeds/birds.csv': 'ringed\nseen;grams\n01/02/26;1.250\n',
    ...configured('skip: 1, date_format: DD/MM/YY, decimal: ",", encoding: latin-1'),
  };
  expect((await seeded(stated)).rows).toEqual([['2026-02-01', '1250']]);
  expect(await refusal({ ...seed, ...configured('encoding: morse') })).toMatch(
    /p\.yml:1: encoding must be/,
  );
});

test.each([
  ["na_values = ['-']", 'a,b\n-,NA', [null, null]],
  ["na_values = (b = ['x']), keep_default_na = false", 'a,b\nNA,x', ['NA', null]],
  [
    "delimiter = '|', quotechar = '~', escapechar = '^', skipinitialspace = true",
    'a|b\n~x|^~~| y',
    ['x|~', 'y'],
  ],
])("SQLMesh's csv_settings (%s) apply", async (settings, csv, row) => {
  const model = `MODEL (name birds, kind SEED (path 'b.csv', csv_settings (${settings})));`;
  expect((await seeded({ 'models/birds.sql': model, 'models/b.csv': csv })).rows).toEqual([row]);
});

test('a seed keeps nanoseconds as text, and names a value that its type cannot hold', async () => {
  const time = '2026-03-04 10:00:00.123456789';
  const seed = { 'seeds/birds.csv': `seen\n${time}` };
  expect((await seeded(seed)).rows).toEqual([[time]]);
  for (const type of ['timestamp', 'variant'])
    expect(await refusal({ ...seed, ...configured(`column_types: { seen: ${type} }`) })).toMatch(
      /birds\.csv:2: .* does not fit SEEN/,
    );
});
