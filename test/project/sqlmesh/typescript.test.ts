import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { compile, refusal } from '../scratch-project.js';
import { MAY_2, oneModel, openWarehouse } from './mesh.js';

const warehouse = await openWarehouse(
  'create schema port',
  'create table port.m as select 7 as id',
);

const script = (definition: string, before = '') => ({
  'models/port/t.ts': `import { defineModel } from 'tidemark';\n${before}\nexport default defineModel({ ${definition} });`,
});
const DAILY =
  "kind: { name: 'INCREMENTAL_BY_TIME_RANGE', timeColumn: 'day', batchSize: 1 }, start: '2026-05-01'";

test('a model that gives SQL runs from the manifest alone', async () => {
  const { model, sql, directory } = await compile(
    {
      ...oneModel('kind FULL'),
      'lib/sql.ts': 'export const iso = (date: Date): string => date.toISOString();',
      ...script(
        `${DAILY}, audits: ['not_null(columns := (day))'], sql: (batch) => \`SELECT @start_ds, '\${iso(batch.end)}', \${batch.var('n')} FROM port.m\``,
        "import { iso } from '../../lib/sql.js';",
      ),
    },
    { vars: { n: 4 } },
  );
  rmSync(directory, { recursive: true });
  expect(model('port.t')).toMatchObject({
    parents: ['port.m'],
    eventTime: 'day',
    build: { slicing: { unitsPerBatchMax: 1 } },
  });
  expect(await sql('port.t', { window: MAY_2 })).toBe(
    "SELECT '2026-05-02', '2026-05-03T00:00:00.000Z', 4 FROM dev.port.m",
  );
});

const ROWS = `${DAILY}, columns: { day: 'DATE', id: 'INT', note: 'TEXT', more: 'VARIANT' },
  async *rows({ start, query }) { for (const { id } of await query('SELECT id FROM port.m')) yield { day: start, id, note: "it's \\\\ @x", more: { a: [1] } }; }`;

test('a model that gives rows can query its parents, and its text stays text', async () => {
  const { render, model } = await compile({
    ...oneModel('kind FULL'),
    ...script(`dependsOn: ['port.m'], ${ROWS}`),
  });
  const { sql } = await render('port.t', { warehouse, window: MAY_2 });
  expect(
    (await warehouse.query(`select day, id, note, more:a[0]::int from (${sql})`)).rows,
  ).toEqual([['2026-05-02', '7', "it's \\ @x", '1']]);
  expect(model('port.t').volatile).toBe(true);
});

test.each([
  [ROWS, /add 'port\.m' to dependsOn/],
  ["columns: { id: 'INT' }, rows: () => [{ di: 1 }]", /a row has "di"/],
  [
    "columns: { id: 'INT' }, rows() { throw new Error('no tide'); }",
    /t\.ts:1: rows\(\) threw: no tide/,
  ],
])('a run fails with the cause (%#)', async (definition, message) => {
  const { render } = await compile({ ...oneModel('kind FULL'), ...script(definition) });
  await expect(render('port.t', { warehouse, window: MAY_2 })).rejects.toThrow(message);
});

test("a rows model's fingerprint follows its code and not its comments", async () => {
  const of = async (rows: string) =>
    (await compile(script(`columns: { id: 'INT' }, rows: () => ${rows}`))).model('port.t')
      .fingerprint;
  expect(await of('/* why */ [{ id: 1 }]')).toBe(await of('[{ id: 1 }]'));
  expect(await of('[{ id: 2 }]')).not.toBe(await of('[{ id: 1 }]'));
});

test.each([
  [script('sql: () => 1 +'), /t\.ts:3: Unexpected/],
  [
    script('sql: () => gone', "import gone from 'not-installed';"),
    /t\.ts:2: Could not resolve "not-installed"/,
  ],
  [script("name: 'a.b'"), /either a sql function or a rows function/],
  [script('rows: () => []'), /columns is missing/],
  [script("kind: 'FUL', sql: () => 'SELECT 1'"), /did you mean "FULL"/],
  [script('sql: () => 1'), /did not return a string/],
])('a wrong definition is refused (%#)', async (files, message) => {
  expect(await refusal(files)).toMatch(message);
});

test('TypeScript macros take SQL and give SQL', async () => {
  const { sql } = await compile({
    'macros/sums.ts': `import { defineMacro } from 'tidemark';
      export const sumEach = defineMacro(({ named }, ...columns) => columns.map((c) => \`SUM(\${c}) * \${named.by} + @execution_hour\`));`,
    ...oneModel('kind FULL', 'SELECT @SUMEACH(a, f(b, c), by := 2)'),
  });
  expect(await sql('port.m')).toBe('SELECT SUM(a) * 2 + 9, SUM(f(b, c)) * 2 + 9');
});
