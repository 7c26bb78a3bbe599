import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import accept from '../../src/cli/commands/accept.js';
import backfill from '../../src/cli/commands/backfill.js';
import plan from '../../src/cli/commands/plan/index.js';
import report from '../../src/cli/commands/report/index.js';
import run from '../../src/cli/commands/run.js';
import status from '../../src/cli/commands/status/index.js';
import verify from '../../src/cli/commands/verify/index.js';
import why from '../../src/cli/commands/why/index.js';
import { localSystem } from '../../src/local/system.js';
import { describeFailure } from '../../src/runner/runs/summary.js';
import { modelIn } from '../support/world.js';
import { commandsOn } from './bikes.js';

const SALES = "{{ source('raw', 'sales') }}";
const NEWER = '{% if is_incremental() %} where at > (select max(at) from {{ this }}) {% endif %}';
const merge = (config = '', list = 'id, amount, at', from = SALES) =>
  `{{ config(materialized='incremental', unique_key='id', ${config}) }} select ${list} from ${from} ${NEWER}`;

/** Sales 1 to 3, of 1 to 3 May, and `sold` over them. Nothing has run. */
async function shop(sold = merge(), files = {}) {
  const it = await commandsOn({
    'models/sources.yml': 'sources:\n  - name: raw\n    tables: [{ name: sales }]\n',
    'models/sold.sql': sold,
    ...files,
  });
  await it.sql(`create schema raw; create table raw.sales (id int, amount int, at timestamp_ntz);
    insert into raw.sales values (1, 10, '2031-05-01'), (2, 20, '2031-05-02'), (3, 30, '2031-05-03')`);
  return {
    ...it,
    doubts: async (name = 'sold') => (await it.json(why, {}, name)).model.doubts,
    ids: async (table = 'sold') => (await it.sql(`select id from ${table} order by 1`)).join(),
    /** Runs the words of a printed command. */
    type([name, ...words]) {
      const [args, ...flags] = words.join(' ').split(/ ?--/);
      const options = flags.map((flag) => {
        const [key, ...values] = flag.split(' ');
        const value = key === 'select' ? values : (values[0] ?? true);
        return [key.replace(/-(.)/, (_, letter) => letter.toUpperCase()), value];
      });
      const command = { run, accept, verify }[name];
      return it.text(command, Object.fromEntries(options), ...args.split(' '));
    },
  };
}

const after = (sql) => async (it) => {
  await it.run();
  await it.sql(sql);
};
const edit = (sold) => async (it) => {
  await it.run();
  it.write({ 'models/sold.sql': sold });
};
const LATE = "insert into raw.sales values (4, 40, '2031-04-01')";
const DOUBLED = 'id, 2 * amount as amount, at';

const CAUSES = [
  { why: 'source-forgot', cause: after('delete from raw.sales where id = 1'), commands: 'accept' },
  { why: 'redefined', cause: edit(merge('', DOUBLED)), commands: 'run accept' },
  { why: 'redefined', cause: edit(merge('full_refresh=false', DOUBLED)), commands: 'accept' },
  {
    why: 'removal-guard',
    sold: merge("history='mirror'"),
    cause: after('delete from raw.sales'),
    commands: 'run accept',
  },
  {
    why: 'adopted',
    cause: (it) => it.sql('create table sold as select * from raw.sales'),
    commands: 'verify accept',
  },
  {
    why: 'no-feed',
    files: { 'tidemark.yml': 'name: shop\nshadow_max_rows: 1\ncompare_max_rows: 1\n' },
    cause: after("insert into raw.sales values (4, 40, '2031-05-04')"),
    commands: 'verify accept',
  },
  {
    why: 'repeated-key',
    cause: after(`${LATE}; insert into raw.sales values (4, 41, '2031-04-02')`),
    commands: 'accept',
  },
  {
    why: 'own-query',
    sold: merge('', 'id, amount, at', `(select * from ${SALES} limit 10)`),
    cause: after(LATE),
    commands: 'accept',
  },
];

test.each(
  CAUSES.flatMap((each) => each.commands.split(' ').map((command) => ({ ...each, command }))),
)('$why is settled by its printed $command', async (each) => {
  const it = await shop(each.sold, each.files);
  await each.cause(it);
  await it.run();
  const [doubt, ...others] = await it.doubts();
  expect([doubt?.why, others]).toEqual([each.why, []]);
  expect(doubt.remedies.map(({ words }) => words[0]).join(' ')).toBe(each.commands);
  const { words } = doubt.remedies.find((remedy) => remedy.words[0] === each.command);
  expect((await it.text(why, {}, 'sold')).stdout).toContain(`tidemark ${words.join(' ')}`);
  const before = await it.ids();
  expect((await it.type(words)).code).toBe(0);
  expect(await it.doubts()).toEqual([]);
  if (each.command !== 'run') expect(await it.ids()).toBe(before);
  await it.run();
  expect(await it.doubts()).toEqual([]);
});

test('why, status and the report show history, feeds and doubts', async () => {
  const it = await shop(merge(), {
    'models/kept.sql': merge("history='keep'"),
    'models/below.sql': merge('full_refresh=false', '*', "{{ ref('sold') }}"),
  });
  await after('delete from raw.sales where id = 1')(it);
  await it.run();
  expect((await it.json(why, {}, 'sold')).model).toMatchObject({
    history: { value: 'keep', chosen: false },
    inputs: [{ name: 'raw.sales', role: 'driving', feed: 'shadow' }],
  });
  expect((await it.text(why, {}, 'sold')).stdout).toMatch(/a deleted row +is reported/);
  expect((await it.text(why, {}, 'below')).stdout).toContain('sold (driving), feed: journal');
  const { stdout } = await it.text(status);
  for (const line of [/^sold .* suspect$/m, /^below .* suspect$/m, /^kept .* 1 row kept$/m])
    expect(stdout).toMatch(line);

  const out = join(it.directory, 'report.html');
  await it.text(report, { out, stateOnly: true });
  const page = readFileSync(out, 'utf8');
  expect(page).toContain('History: <b>keep</b>');
  expect(page).toContain('<code>tidemark accept sold</code>');
  expect(page).not.toContain('below --full-refresh');
});

test('the count of suspect models outlasts runs of other models', async () => {
  const it = await shop(merge(), { 'models/other.sql': 'select 1 as one' });
  await edit(merge('', DOUBLED))(it);
  const counts = [];
  const metrics = { emit: (values) => void counts.push(values.ModelsSuspect ?? []) };
  const system = localSystem({ ...(await it.parts()), metrics });
  const inputs = [{}, { select: 'sold' }, {}, { select: 'sold', accept: true }];
  for (const [at, input] of inputs.entries()) {
    await system.workflow.start(`run-${at}`, JSON.stringify({ select: 'other', ...input }));
    await system.workflow.idle();
  }
  expect(counts.flat()).toEqual([0, 1, 1, 0]);
});

test('a strict backfill exits 1 on a suspect table, and a repair prints the doubts left', async () => {
  const it = await shop(merge("event_time='at'"));
  await edit(merge("event_time='at'", DOUBLED))(it);
  await it.run();
  const range = { select: ['sold'], start: '2031-05-01', end: '2031-05-02' };
  expect((await it.text(backfill, { ...range, strict: true })).code).toBe(1);
  const repaired = await it.text(verify, { ...range, repair: true });
  expect([repaired.code, repaired.stderr]).toEqual([0, expect.stringContaining('accept sold')]);
});

test('the commands of a drift alert work, and say what they remove', async () => {
  const it = await shop(merge(), { 'models/timed.sql': merge("event_time='at'") });
  await after('delete from raw.sales where id < 3')(it);
  const found = await it.run({ verify: true, start: '2031-05-02', end: '2031-05-04' });
  const alert = describeFailure(found, 'local');
  expect(alert).toMatch(/remove 1 extra row .*--select timed --repair --start/);
  expect(alert).toMatch(/remove 2 extra rows .*--select sold --repair$/m);
  expect(alert).not.toContain('retry');
  for (const { words } of found.repairs) expect((await it.type(words)).code).toBe(0);
  expect([await it.ids('timed'), await it.ids()]).toEqual(['1,3', '3']);
});

test('a repair that the removal guard refuses gives the command that passes it', async () => {
  const it = await shop();
  await after('delete from raw.sales')(it);
  const { code, stdout } = await it.text(verify, { repair: true });
  const [, command] = /^Next, .*remove 3 extra rows.*: tidemark (.*)$/m.exec(stdout);
  expect([code, await it.ids()]).toEqual([1, '1,2,3']);
  expect((await it.type(command.split(' '))).code).toBe(0);
  expect(await it.ids()).toBe('');
});

const ERASE = 'delete from {{ this }} where id = 1';
test.each([
  { hook: `post_hook="${ERASE}"`, code: 0 },
  { hook: `post_hook="{% if is_incremental() %}${ERASE}{% endif %}"`, code: 1 },
  { hook: `pre_hook="{% if is_incremental() %}${ERASE}{% endif %}"`, code: 1 },
])('a repair brings back no row that $hook deletes', async ({ hook, code }) => {
  const it = await shop(merge(hook));
  await it.run();
  await after('update sold set amount = 0 where id = 2')(it);
  expect((await it.text(verify)).stdout.includes('--repair')).toBe(code === 0);
  expect((await it.text(verify, { repair: true })).code).toBe(code);
  expect(await it.ids()).toBe('2,3');
});

test.each([
  "unique_key='id'",
  "unique_key='id', history='mirror'",
  "incremental_strategy='append'",
])(
  'a ranged repair removes nothing outside its range from a child with %s and no event time',
  async (config) => {
    const it = await shop(merge("event_time='at'"), {
      'models/below.sql': `{{ config(materialized='incremental', ${config}) }} select * from {{ ref('sold') }} ${NEWER}`,
    });
    await it.sql(
      "create table below as select * from raw.sales union all select 0, 0, '2030-01-01'::timestamp_ntz",
    );
    await after('delete from raw.sales where id < 3')(it);
    const range = { start: '2031-05-02', end: '2031-05-03', repair: true };
    expect((await it.text(verify, range)).code).toBe(0);
    expect([await it.ids(), await it.ids('below')]).toEqual(['1,3', '0,1,3']);
  },
);

test('plan names the changed rows that the run then follows', async () => {
  const it = await shop();
  await after(`${LATE}; update raw.sales set amount = 11 where id = 1`)(it);
  const changed = '1 new, 1 updated rows of raw.sales';
  expect((await it.text(plan)).stdout).toContain(changed);
  expect(modelIn(await it.run(), 'sold').followed).toBe(
    `${changed}: 1 row added, 1 updated beyond its own query`,
  );
  expect((await it.json(plan)).models[0].follows).toBeUndefined();
});

test('verify says that it has settled a doubt', async () => {
  const it = await shop();
  await it.sql('create table sold as select * from raw.sales');
  expect(modelIn(await it.run(), 'sold').doubts).toMatchObject([{ why: 'adopted' }]);
  expect((await it.text(verify)).stdout).toContain('sold: its doubts are settled.');
});
