import { expect, test } from 'vitest';
import { keys } from '../../src/runner/index.js';
import { describeFailure } from '../../src/runner/runs/summary.js';
import { modelIn, world } from '../support/world.js';

const SOURCES = 'sources: [{ name: raw, tables: [{ name: loans }] }]';
const LOANS = `create schema raw; create table raw.loans (id int, shelf varchar, member int);
  insert into raw.loans values (1, 'maps', 7), (2, 'poems', 8)`;
const APPEND = `{{ config(materialized='incremental') }}
  select * from {{ source('raw', 'loans') }} {% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}`;
const testsOn = (model, column, tests) =>
  `models: [{ name: ${model}, columns: [{ name: ${column}, data_tests: [${tests}] }] }]`;
const verdicts = (run) =>
  Object.fromEntries(run.models.flatMap((it) => it.tests).map((it) => [it.name, it.status]));

test("a source's test holds back what reads it, through views too, and nothing else", async () => {
  const w = await world({
    'models/s.yml': SOURCES.replace(
      'loans',
      'loans, columns: [{ name: id, data_tests: [unique] }]',
    ),
    'models/seen.sql': "select * from {{ source('raw', 'loans') }}",
    'models/total.sql':
      "{{ config(materialized='table') }} select count(*) as n from {{ ref('seen') }}",
    'models/other.sql': 'select 1 as n',
  });
  await w.sql(LOANS);
  expect(verdicts(await w.run())).toEqual({ source_unique_raw_loans_id: 'passed' });
  await w.sql('insert into raw.loans select * from raw.loans');
  const run = await w.run({ select: 'total other' });
  expect(modelIn(run, 'total')).toMatchObject({
    status: 'skipped',
    blockedBy: ['source:raw.loans'],
  });
  expect(modelIn(run, 'other').status).toBe('succeeded');
  expect(await w.sql('select n from total')).toEqual(['2']);
  expect(await w.server.store.list(keys.gate())).toMatchObject([
    { errors: [expect.stringContaining('2 failing rows')] },
  ]);
  expect((await w.run({ exclude: 'test_name:unique' })).status).toBe('succeeded');
});

test('new rows are judged alone only while the stored ones are known to pass', async () => {
  const w = await world({
    'models/s.yml': SOURCES,
    'models/lent.sql': APPEND,
    'models/p.yml': testsOn('lent', 'shelf', 'not_null'),
  });
  const sent: string[] = [];
  const open = w.warehouse.open.bind(w.warehouse);
  w.warehouse.open = async (options) => {
    const session = await open(options);
    const submit = session.submit.bind(session);
    session.submit = (script, label) => {
      sent.push(...script.steps.flatMap((step) => (step.kind === 'test' ? step.sql : [])));
      return submit(script, label);
    };
    return session;
  };
  await w.sql(LOANS);
  await w.run();
  await w.run({ force: true });
  expect(sent.at(-1)).toContain('STAGE_LENT');

  await w.sql('insert into raw.loans values (3, null, 7)');
  await w.run({ skipTests: true });
  expect((await w.run()).status).toBe('failed');
  await w.sql('delete from raw.loans where id = 3; delete from lent where id = 3');
  expect((await w.run()).status).toBe('succeeded');
  await w.sql('update lent set shelf = null where id = 1');
  expect((await w.run()).status).toBe('failed');
});

test('a model with nothing due is still tested, against a parent that has lost a row', async () => {
  const w = await world({
    'models/s.yml': SOURCES,
    'models/members.sql':
      "{{ config(materialized='table') }} select column1 as id from values (7), ({{ var('last', 8) }})",
    'models/lent.sql': `{{ config(materialized='incremental', incremental_strategy='changed_keys', unique_key='id') }}
      select * from {{ source('raw', 'loans') }}`,
    'models/p.yml': testsOn(
      'lent',
      'member',
      "{ relationships: { to: ref('members'), field: id } }",
    ),
  });
  await w.sql(LOANS);
  await w.run();
  const run = await w.run({ format: 1, vars: { last: 9 } });
  expect(modelIn(run, 'lent')).toMatchObject({
    rows: 0,
    tests: [{ status: 'failed', detail: '1' }],
  });
});

test('a failure names every test, and shows rows to a person but not to an alert', async () => {
  const w = await world({
    'models/s.yml': SOURCES,
    'models/lent.sql': APPEND,
    'models/p.yml': testsOn(
      'lent',
      'shelf',
      'not_null, { accepted_values: { values: [maps, poems] } }, { unique: { severity: warn } }',
    ),
  });
  await w.sql(`${LOANS}; insert into raw.loans values (3, 'maps', 7)`);
  expect(modelIn(await w.run(), 'lent').warnings).toEqual([
    'test unique_lent_shelf warns with 1 failing row',
  ]);
  await w.sql("insert into raw.loans values (4, null, 7), (5, 'diaries', 7)");
  const run = await w.run();
  expect(verdicts(run)).toEqual({
    not_null_lent_shelf: 'failed',
    accepted_values_lent_shelf: 'failed',
    unique_lent_shelf: 'warned',
  });
  expect(modelIn(run, 'lent').tests[1].sample).toEqual([expect.stringContaining('diaries')]);
  expect(describeFailure(run, 'prod')).toMatch(/not_null_lent_shelf.*accepted_values_lent_shelf/);
  expect(describeFailure(run, 'prod')).not.toContain('diaries');
  const { relation } = (await w.compile()).models[0];
  expect((await w.server.store.readLeased(keys.model(relation))).value.warnedTests).toHaveLength(1);
});

test('a pipeline checks freshness on its schedule, and builds nothing', async () => {
  const w = await world({
    'tidemark.yml': "pipelines: { fresh: { select: '*', cron: '@hourly', freshness: true } }",
    'models/lent.sql': "select * from {{ source('raw', 'loans') }}",
    'models/s.yml': `sources:
  - name: raw
    loaded_at_field: loaded
    freshness: { warn_after: { count: 1, period: hour }, error_after: { count: 9, period: day } }
    tables:
      - { name: loans, freshness: { error_after: { count: 3, period: hour }, filter: id = 1 } }
      - { name: unwatched, freshness: null }`,
  });
  await w.sql(
    "create schema raw; create table raw.loans as select column1 as id, column2::timestamp as loaded from values (1, '2031-05-20 10:00'), (2, '2031-05-20 11:59')",
  );
  const [warned] = await w.tick();
  expect(warned).toMatchObject({
    status: 'succeeded',
    models: [{ name: 'freshness:raw.loans', warnings: [expect.stringContaining('warn_after')] }],
  });
  w.at('2031-05-20T14:00Z');
  const [failed] = await w.tick();
  expect(describeFailure(failed, 'prod')).toMatch(/raw.loans: it was last loaded 4h ago/);
});
