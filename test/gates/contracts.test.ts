import { expect, test } from 'vitest';
import { compile, refusal } from '../project/scratch-project.js';
import { modelIn, world } from '../support/world.js';

const contract = (name, rest = '') => `  - name: ${name}
    config: { contract: { enforced: true } }
    columns: [{ name: id, data_type: int, constraints: [{ type: primary_key }] }, { name: fee, data_type: 'number(8,2)' }]
    ${rest}\n`;

test('a contract gives a table its columns, and refuses any other query', async () => {
  const queries = {
    good: 'select 1.239 as fee, 1 as id',
    wrong: "select 'x' as id, 2 as extra",
    nulls: 'select null::int as id, 1 as fee',
  };
  const w = await world({
    ...Object.fromEntries(
      Object.entries(queries).map(([name, sql]) => [
        `models/${name}.sql`,
        `{{ config(materialized='table') }} ${sql}`,
      ]),
    ),
    'models/p.yml': `models:\n${Object.keys(queries)
      .map((name) => contract(name))
      .join('')}`,
  });
  const run = await w.run();
  expect(await w.sql('select * from good')).toEqual(['1|1.24']);
  expect(modelIn(run, 'wrong').errors[0].message).toMatch(
    /EXTRA is selected and not declared; ID is VARCHAR and declared as NUMBER; FEE is declared and not selected/,
  );
  expect(modelIn(run, 'nulls').errors[0].message).toMatch(/null values: ID/);
});

test('constraints are declared, and a foreign key waits for its table', async () => {
  const project = await compile({
    'models/a.sql': "{{ config(materialized='table') }} select 1 as id, 1 as fee",
    'models/b.sql': 'select 1 as id',
    'models/p.yml': `models:\n${contract('a', "constraints: [{ type: foreign_key, name: to_b, columns: [id], to: ref('b'), to_columns: [id] }, { type: check, expression: id > 0 }]")}`,
  });
  expect((await project.render('a')).definition).toBe(
    '("ID" int not null primary key, "FEE" number(8,2), constraint to_b foreign key (id) references dev.public.b (id))',
  );
  expect(project.model('a').parents).toEqual(['b']);
  expect(project.warnings).toEqual([expect.stringContaining('check constraint')]);
});

test.each([
  ['{ name: a, access: private, group: desk }', /refs a, which is private to the group desk/],
  ['{ name: a, access: open }', /access must be one of/],
  ['{ name: a, latest_version: 3, versions: [{ v: 1, defined_in: a }] }', /one of the versions 1/],
  ['{ name: a, config: { contract: { enforced: true } } }', /needs columns/],
  [
    '{ name: a, config: { materialized: incremental, contract: { enforced: true } }, columns: [{ name: n, data_type: int }] }',
    /on_schema_change/,
  ],
])('refuses %s', async (entry, message) => {
  const files = { 'models/a.sql': 'select 1 as n', 'models/b.sql': "select * from {{ ref('a') }}" };
  expect(await refusal({ ...files, 'models/p.yml': `models: [${entry}]` })).toMatch(message);
});

test('SCD type 2 kinds keep versions that meet end to end', async () => {
  const w = await world({
    'models/t.sql':
      'MODEL (name s.t, kind SCD_TYPE_2_BY_TIME (unique_key id, invalidate_hard_deletes true)); SELECT * FROM cards',
    'models/c.sql':
      'MODEL (name s.c, kind SCD_TYPE_2_BY_COLUMN (unique_key id, columns (tier))); SELECT id, tier FROM cards',
  });
  const step = async (day, sql) => {
    await w.sql(sql);
    w.at(`2031-06-${day}`);
    expect((await w.run()).status).toBe('succeeded');
  };
  await step(
    '01',
    "create table cards as select 1 as id, 'a' as tier, '2031-01-01'::timestamp as updated_at",
  );
  await step('02', "update cards set tier = 'b', updated_at = '2031-02-01'");
  await step('03', 'delete from cards');
  await step('04', "insert into cards values (1, 'b', '2031-02-01'), (2, 'c', '2031-03-01')");
  const versions = (table) =>
    w.sql(`select id, tier, valid_from::date, valid_to::date from ${table} order by 1, 3`);
  expect(await versions('s.t')).toEqual([
    '1|a|1970-01-01|2031-02-01',
    '1|b|2031-02-01|2031-06-03',
    '1|b|2031-06-03|NULL',
    '2|c|1970-01-01|NULL',
  ]);
  expect(await versions('s.c')).toEqual([
    '1|a|1970-01-01|2031-06-02',
    '1|b|2031-06-02|NULL',
    '2|c|2031-06-04|NULL',
  ]);
});
