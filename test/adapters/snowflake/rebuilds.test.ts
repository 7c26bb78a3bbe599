import { beforeEach, expect, test } from 'vitest';
import { useStandIn } from './account.js';
import { FROM_LANDINGS, LANDINGS, LATE_LANDING, projectAt } from './project.js';

const standIn = useStandIn();
beforeEach(() => standIn.sql(LANDINGS));

const MERGE = "materialized='incremental', unique_key='id', on_schema_change='sync_all_columns'";
const BATCHED =
  "materialized='incremental', incremental_strategy='microbatch', event_time='landed_at', batch_size='day', begin='2026-05-01'";
const PROTECTIONS = [
  'ALTER COLUMN BOAT SET MASKING POLICY HIDDEN',
  'ADD ROW ACCESS POLICY CREW ON (ID)',
  "SET TAG OWNER = 'PORT'",
];
const REFRESH = ['run', '--full-refresh'];
let projects = 0;

/** A built table that someone has protected and shared by hand, and a landing that it has not seen. */
async function protectedTable(config = MERGE, columns = 'id, boat, kilos') {
  const schema = `kept_${++projects}`;
  const table = `${schema}.catches`;
  const model = (list) => `{{ config(${config}) }} select ${list} ${FROM_LANDINGS}`;
  const project = projectAt(standIn, schema, { 'models/catches.sql': model(columns) });
  await project.sent('run');
  for (const action of PROTECTIONS) await standIn.sql(`alter table ${table} ${action}`);
  await standIn.sql(`grant select on ${table} to role auditor; ${LATE_LANDING}`);
  const asides = () => [...standIn.tables.keys()].filter((name) => name.includes('ASIDE_'));
  const others = asides();
  const ownAsides = () => asides().filter((name) => !others.includes(name));
  return {
    ...project,
    table,
    ownAsides,
    select: (list) => project.write('models/catches.sql', model(list)),
    rows: async () => (await standIn.sql(`select * from ${table} order by id`)).map(String),
    expectProtected() {
      expect([...project.facts('CATCHES').protections]).toEqual(PROTECTIONS);
      expect([...project.facts('CATCHES').grants]).toEqual(['SELECT TO AUDITOR']);
      expect(ownAsides()).toEqual([]);
    },
  };
}

const failOnce = (on: RegExp) =>
  standIn.faults.push({ kind: 'fail', on, code: '000630', message: 'it timed out' });

test.each([
  ['a merge', MERGE],
  ['a microbatch model', BATCHED],
  ['a table with copy_grants', "materialized='table', copy_grants=true"],
])('a rebuild of %s keeps the table itself', async (_name, config) => {
  const kept = await protectedTable(config, 'id, boat, landed_at');
  const before = kept.facts('CATCHES');
  await standIn.sql('delete from raw.landings where id = 1');
  await kept.sent(...REFRESH);
  expect(await kept.rows()).toEqual(['2,Skua,2026-05-02 08:00:00', '3,Tern,2026-05-03 08:00:00']);
  kept.expectProtected();
  expect(kept.facts('CATCHES')).toBe(before);
});

test.each([
  ['id, boat, kilos, 7 as crew', REFRESH, '3,Tern,30,7', /catches/],
  ['id, 7 as crew, boat, kilos', REFRESH, '3,Tern,30,7', /keeps its order of columns/],
  ['id, boat, 7 as crew', REFRESH, '3,Tern,7', /on KILOS does not pass to CREW/],
  ['id, boat', ['run'], '3,Tern', /catches/],
])('selecting %s in %j keeps the policies', async (columns, words, last, said) => {
  const kept = await protectedTable();
  kept.select(columns);
  const { code, stdout, stderr } = await kept.tidemark(...words);
  expect([code, stdout + stderr]).toEqual([0, expect.stringMatching(said)]);
  expect((await kept.rows()).at(-1)).toBe(last);
  kept.expectProtected();
});

test('a type that ALTER cannot reach is refused before anything is built, with a fix that works', async () => {
  const kept = await protectedTable();
  kept.select('id, boat, kilos::varchar as kilos');
  const { code, stdout, stderr } = await kept.tidemark(...REFRESH);
  expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(/cannot change KILOS from/)]);
  expect(await kept.rows()).toHaveLength(2);
  kept.expectProtected();
  await standIn.sql(`alter table ${kept.table} drop column kilos`);
  await kept.sent(...REFRESH);
  expect((await kept.rows()).at(-1)).toBe('3,Tern,30');
  kept.expectProtected();
});

test.each([
  ['id, boat, -kilos as kilos', /^insert overwrite/, '1,Tern,-10'],
  ['id, boat, -kilos as kilos', /^insert into .*RECEIPTS.*'publish'/, '1,Tern,-10'],
  ['id, boat, -kilos as kilos', /^drop table if exists .*ASIDE_/, '1,Tern,-10'],
  ['id, boat', /drop column/, '1,Tern'],
  ['id, boat', /^drop table if exists .*ASIDE_/, '1,Tern'],
  ['id, boat', /copy grants/, '1,Tern'],
])('a rebuild as %s that fails at %s is finished by the next run', async (columns, on, first) => {
  const kept = await protectedTable();
  kept.select(columns);
  failOnce(on);
  expect((await kept.tidemark(...REFRESH)).code).toBe(1);
  expect([...kept.facts('CATCHES').protections]).toEqual(PROTECTIONS);
  // A merge would not bring this row back, nor change it.
  await standIn.sql('delete from raw.landings where id = 1');
  await kept.sent('run');
  expect(await kept.rows()).toEqual([first, expect.anything(), expect.anything()]);
  kept.expectProtected();
});

test('the script of a stale worker changes nothing', async () => {
  const kept = await protectedTable();
  failOnce(/^insert overwrite/);
  await kept.tidemark(...REFRESH);
  const publish = (await kept.sent('run')).find(({ sql }) => sql.includes('insert overwrite'));
  await standIn.sql(`delete from ${kept.table} where id = 1`);
  expect(String(await standIn.sql(publish.sql))).toMatch(/fenced/);
  expect(await kept.rows()).toHaveLength(2);
});

test.each(['table', 'replacement'])(
  'an intent whose %s was dropped by hand loses no rows',
  async (dropped) => {
    const kept = await protectedTable();
    failOnce(/^insert overwrite/);
    await kept.tidemark(...REFRESH);
    if (dropped === 'replacement') {
      await standIn.sql(`drop table ${kept.ownAsides()[0]}`);
      const { code, stdout, stderr } = await kept.tidemark('run');
      expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(/UNDROP TABLE/)]);
    }
    await standIn.sql(`drop table ${kept.table}`);
    await kept.sent('run');
    expect(await kept.rows()).toHaveLength(3);
    expect(kept.ownAsides()).toEqual([]);
  },
);

test('rebuilt rows wait while the table cannot take them', async () => {
  const kept = await protectedTable();
  failOnce(/^insert overwrite/);
  await kept.tidemark(...REFRESH);
  const drop = `alter table ${kept.table} drop column kilos`;
  await standIn.sql(`${drop}; alter table ${kept.table} add column kilos date`);
  expect((await kept.tidemark('run')).code).toBe(1);
  await standIn.sql(drop);
  await kept.sent('run');
  expect(await kept.rows()).toEqual(['1,Tern,10', '2,Skua,20', '3,Tern,30']);
  kept.expectProtected();
});

test('an undo does not take away a policy that was set since its point', async () => {
  const it = await protectedTable();
  await it.sent(...REFRESH);
  const policy = 'alter column kilos set masking policy rounded';
  await standIn.sql(`alter table ${it.table} ${policy}`);
  const refused = await it.tidemark('undo', '--select', 'catches');
  const [, point] = /KILOS WITH MASKING POLICY ROUNDED\)\. Set that on (\S+) too/.exec(
    refused.stdout,
  );
  expect([refused.code, (await it.rows()).length]).toEqual([1, 3]);
  await standIn.sql(`alter table ${point} ${policy}`);
  await it.sent('undo', '--select', 'catches');
  expect(await it.rows()).toHaveLength(2);
});
