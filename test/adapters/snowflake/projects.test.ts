import { beforeEach, expect, test } from 'vitest';
import { useStandIn } from './account.js';
import { FROM_LANDINGS, LANDINGS, LATE_LANDING, projectAt } from './project.js';

const standIn = useStandIn();
const rows = async (sql: string) => (await standIn.sql(sql)).map((row) => row.join(' '));
const model = (config: string, select = 'id, boat, kilos') =>
  `{{ config(${config}) }} select ${select} ${FROM_LANDINGS}`;
const MERGE = "materialized='incremental', unique_key='id'";

beforeEach(() => standIn.sql(LANDINGS));

test("every statement is tagged, and runs on its model's warehouse", async () => {
  const { sent } = projectAt(standIn, 'tags', {
    'models/plain.sql': model(MERGE),
    'models/heavy.sql': model(`${MERGE}, query_tag='finance', snowflake_warehouse='BIG_WH'`),
  });
  await sent('emit', 'snowflake://analytics/raw/landings');
  const seen = standIn.statements.map(({ tag, warehouse, executed }) => {
    const { model, run, batch, ...rest } = JSON.parse(tag);
    expect(rest).toMatchObject({ project: 'harbour', environment: 'sea', pipeline: 'daily' });
    expect(run).toMatch(/^daily-1-/);
    expect(batch !== undefined).toBe(executed.includes('COMMIT'));
    return `${model} ${rest.tag} ${warehouse}`;
  });
  expect([...new Set(seen)].sort()).toEqual(['heavy finance BIG_WH', 'plain tides SMALL_WH']);
  expect(standIn.sessions.every(({ ended }) => ended === 'logged out')).toBe(true);
});

test('a bare name is found in the environment’s schema, also in the run that creates other schemas', async () => {
  await standIn.sql('create schema bare; create table bare.quays as select 7 as id');
  const { sent } = projectAt(standIn, 'bare', {
    'models/moored.sql': "{{ config(materialized='table', schema='new') }} select id from quays",
  });
  await sent('run');
  expect(await rows('select id from bare_new.moored')).toEqual(['7']);
});

test('an event that starts nothing opens no session', async () => {
  const { sent } = projectAt(standIn, 'quiet', { 'models/catches.sql': model(MERGE) });
  await sent('emit', 'snowflake://analytics/raw/landings', '--status', 'failed');
  await sent('tick');
  expect(standIn.sessions).toEqual([]);
});

test('storage settings reach the table, at the first build and after a full refresh', async () => {
  const { sent, facts } = projectAt(standIn, 'storage', {
    'models/clustered.sql': model(`${MERGE}, cluster_by=['boat', 'id'], transient=false`),
    'models/brief.sql': model(`${MERGE}, transient=true`),
  });
  for (const flags of [[], ['--full-refresh']]) {
    const executed = (await sent('run', ...flags)).flatMap((each) => each.executed);
    expect(facts('CLUSTERED')).toMatchObject({
      modifiers: ['TABLE'],
      options: { 'CLUSTER BY': 'boat, id' },
    });
    expect(facts('BRIEF')?.modifiers).toContain('TRANSIENT');
    // Only a clone starts with its clustering suspended, and a full refresh keeps the table.
    const resumed = executed.filter((sql) => sql.endsWith('resume recluster'));
    expect(resumed).toHaveLength(flags.length === 0 ? 1 : 0);
  }
  expect([...standIn.tables.keys()].filter((name) => /ASIDE|STAGE/.test(name))).toEqual([]);
});

test('grants survive a rebuild, and one that leaves the settings is revoked', async () => {
  const granted = (roles: string) => model(`${MERGE}, grants={'select': ${roles}}`);
  const { sent, facts, write } = projectAt(standIn, 'access', {
    'models/merged.sql': granted("['analyst', 'intern']"),
    'models/copied.sql': model("materialized='table', copy_grants=true"),
    'models/shown.sql': model("materialized='view', copy_grants=true"),
    'models/plain.sql': model("materialized='table'"),
  });
  const names = ['MERGED', 'COPIED', 'SHOWN', 'PLAIN'];
  await sent('run');
  for (const name of names) await standIn.sql(`grant select on access.${name} to role auditor`);
  write('models/merged.sql', granted("['analyst']"));
  await sent('run', '--full-refresh');
  const auditor = 'SELECT TO AUDITOR';
  expect(names.map((name) => [...(facts(name)?.grants ?? ['missing'])].sort())).toEqual([
    ['SELECT TO ANALYST', auditor],
    [auditor],
    [auditor],
    [],
  ]);
  expect(await rows('show grants on table access.merged')).toHaveLength(3);
});

test('an Iceberg table is built, gains a column, loses one and is rebuilt', async () => {
  const config = `${MERGE}, table_format='iceberg', external_volume='LAKE', cluster_by='id', on_schema_change='sync_all_columns'`;
  const { sent, facts, write } = projectAt(standIn, 'lake', { 'models/ice.sql': model(config) });
  await sent('run');
  write('models/ice.sql', model(config, 'id, boat, kilos * 2 as doubled'));
  for (const flags of [[], ['--full-refresh']]) {
    await sent('run', ...flags);
    expect(await rows('select * from lake.ice order by id')).toEqual(['1 Tern 20', '2 Skua 40']);
    expect(facts('ICE')).toMatchObject({
      modifiers: ['ICEBERG', 'TABLE'],
      options: { CATALOG: 'SNOWFLAKE', EXTERNAL_VOLUME: 'LAKE' },
    });
  }
});

test('a text column is widened to what the model now gives, and never narrowed', async () => {
  const sized = (length: number) =>
    model(MERGE, `id, left(boat, ${length})::varchar(${length}) as boat`);
  const { sent, facts, write } = projectAt(standIn, 'widths', { 'models/names.sql': sized(4) });
  await sent('run');
  await standIn.sql("update raw.landings set boat = 'Guillemot' where id = 1");
  await expect(standIn.sql("update widths.names set boat = 'Guillemot'")).rejects.toThrow(
    /too long/,
  );
  write('models/names.sql', sized(12));
  await sent('run');
  expect(await rows('select boat from widths.names order by id')).toEqual(['Guillemot', 'Skua']);
  write('models/names.sql', sized(6));
  await sent('run');
  expect(facts('NAMES')?.lengths.get('BOAT')).toBe(12);
});

test('unquoted names fold to upper case, and quoted ones keep theirs', async () => {
  const { sent, tidemark } = projectAt(standIn, 'Cases', {
    'models/BoatList.sql': model(
      `materialized='incremental', unique_key='"landingId"'`,
      'id as "landingId", boat as BoatName, kilos as "order"',
    ),
  });
  await sent('run');
  await standIn.sql(`${LATE_LANDING}; update raw.landings set kilos = 11 where id = 1`);
  const executed = (await sent('run')).flatMap((each) => each.executed);
  // Its own query, and the top-up.
  expect(
    executed.filter((sql) => sql.startsWith('merge into "ANALYTICS"."CASES"."BOATLIST"')),
  ).toHaveLength(2);
  expect((await tidemark('sql', 'select * from boatlist order by 1', '--json')).json()).toEqual({
    columns: ['landingId', 'BOATNAME', 'order'],
    rows: [
      ['1', 'Tern', '11'],
      ['2', 'Skua', '20'],
      ['3', 'Tern', '30'],
    ],
  });
});

test('an append whose reply and session are lost is not repeated', async () => {
  const { sent } = projectAt(standIn, 'lost', {
    'models/log.sql': model("materialized='incremental'"),
  });
  await sent('run');
  standIn.faults.push({ kind: 'lose-reply-and-session', on: /insert into "ANALYTICS"."LOST"/ });
  await sent('run');
  expect(standIn.faults).toEqual([]);
  expect(await rows('select count(*) from lost.log')).toEqual(['4']);
});

test('a lock that is not granted is retried, and any other error is reported with its query id', async () => {
  const { sent, tidemark } = projectAt(standIn, 'errors', { 'models/catches.sql': model(MERGE) });
  await sent('run');
  await standIn.sql(LATE_LANDING);
  // Tracing the late row could be what failed, so the whole table is tried, and then its own query alone.
  for (const message of ['it failed', 'it failed again', 'it timed out'])
    standIn.faults.push({ kind: 'fail', on: /^merge/, code: '000630', message });
  const { code, stdout } = await tidemark('run');
  const failed = standIn.statements.filter(({ status }) => status === 'FAILED_WITH_ERROR');
  expect([code, failed.length]).toEqual([1, 3]);
  expect(stdout).toMatch(new RegExp(`it timed out.*${failed[2].queryId}`, 's'));
  standIn.faults.push({ kind: 'fail', on: /^merge/, code: '000625', message: 'too many waiters' });
  await sent('run');
  expect([standIn.faults, await rows('select count(*) from errors.catches')]).toEqual([[], ['3']]);
});

test('a merge costs at most 3 statements, and each further batch 1', async () => {
  const { sent } = projectAt(standIn, 'counts', {
    'models/merged.sql': model(MERGE),
    // A LIMIT keeps its batches from sharing a statement.
    'models/daily.sql': `${model(
      "materialized='incremental', incremental_strategy='microbatch', event_time='landed_at', batch_size='day', begin='2026-04-20'",
      'id, landed_at',
    )} limit 100`,
  });
  await sent('run');
  expect((await sent('run', '-s', 'merged')).length).toBeLessThanOrEqual(3);
  await standIn.sql(LATE_LANDING);
  expect((await sent('run', '-s', 'merged')).length, 'with a top-up').toBeLessThanOrEqual(3);
  const backfill = async (end: string) =>
    (await sent('backfill', '-s', 'daily', '--start', '2026-04-21', '--end', end)).length;
  expect((await backfill('2026-04-27')) - (await backfill('2026-04-22'))).toBe(5);
});
