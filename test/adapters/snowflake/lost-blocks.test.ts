import { expect, onTestFinished, test, vi } from 'vitest';
import { TransientError } from '../../../src/base/errors.js';
import { FORMATS } from '../../../src/base/formats.js';
import { localSystem } from '../../../src/local/system.js';
import { verifyNow } from '../../../src/runner/verify/verify-now.js';
import { withSession } from '../../../src/runner/ports/warehouse.js';
import { startStandIn } from '../../stand-in/index.js';
import { world } from '../../support/world.js';
import { finish, TEST, transaction, warehouseAt } from './account.js';

const APPENDS = `{{ config(materialized='incremental', incremental_strategy='append',
  watermark={'column': 'loaded_at'}, pre_hook='update dev.public.tally set n = n + 1') }} select * from dev.public.landings`;
const LATE = "insert into landings values (2, '2031-05-19 09:00')";
const always = (status: string, on: RegExp) =>
  ({ kind: 'statuses', on, statuses: Array(10_000).fill(status) }) as const;

async function harbour(files = {}, pace = { workMs: 60_000, pollMs: 60_000 }, deadlines = {}) {
  const standIn = await startStandIn({ database: 'DEV' });
  onTestFinished(() => standIn.close());
  await standIn.sql(`create table tally as select 0 as n;
    create table landings as select 1 as id, '2031-05-18 09:00'::timestamp_ntz as loaded_at`);
  const warehouse = warehouseAt(standIn, { deadlines: { noDataMs: 100, ...deadlines } });
  const w = await world({ 'tidemark.yml': 'name: harbour', ...files });
  const parts = async () => ({ ...(await w.parts()), warehouse, pace });
  return {
    ...standIn,
    warehouse,
    parts,
    async run() {
      const { workflow } = localSystem(await parts());
      await workflow.start(
        `run-${standIn.sessions.length}`,
        JSON.stringify({ format: FORMATS.payload, select: '*' }),
      );
      await workflow.idle();
      return w.logged.findLast(({ event }) => event === 'run-finished').run.status;
    },
    /** What the session of the first statement that matches went on to send, and how it ended. */
    after(pattern: RegExp) {
      const at = standIn.statements.findIndex(({ sql }) => pattern.test(sql));
      const { session } = standIn.statements[at];
      return {
        sent: standIn.statements.slice(at + 1).filter((each) => each.session === session).length,
        ended: standIn.sessions[session - 1].ended,
      };
    },
  };
}

test.each([
  ['is never reported', always('NO_DATA', /STAGE_/), {}],
  ['is never acknowledged', { kind: 'hang', on: /STAGE_/ } as const, { requestMs: 3000 }],
])('a block that %s, but runs, has its row stored once', async (_name, fault, deadlines) => {
  const h = await harbour({ 'models/catches.sql': APPENDS }, undefined, deadlines);
  expect(await h.run()).toBe('succeeded');
  await h.sql(LATE);
  const holder = await warehouseAt(h).open(TEST);
  await holder.query('begin');
  await holder.query('update dev.public.tally set n = n');
  h.faults.push(fault);
  const running = h.run();
  await vi.waitUntil(() => h.statements.filter(({ sql }) => /STAGE_/.test(sql)).length > 1, 30_000);
  await holder.query('commit');
  await holder.close();
  expect(await running).toBe('succeeded');
  expect(await h.sql('select id from catches order by id')).toEqual([['1'], ['2']]);
  expect(await h.sql('select n from tally')).toEqual([['2']]);
  const versions = await h.sql('select version from tidemark.receipts order by version');
  expect(versions.join()).toBe('1,2,3');
  expect(h.after(/STAGE_/)).toEqual({ sent: 0, ended: 'logged out' });
  const stages = h.statements.flatMap(({ sql }) => /STAGE_\w+/.exec(sql) ?? []);
  expect(new Set(stages).size).toBe(stages.length);
});

test('a block that is still storing failures keeps its session to itself', async () => {
  const files = {
    'models/catches.sql': `{{ config(materialized='incremental', incremental_strategy='microbatch',
      event_time='loaded_at', batch_size='day', begin='2031-05-19') }} select nullif(id, 2) as id, loaded_at from dev.public.landings`,
    'models/tests.yml':
      'models: [{ name: catches, columns: [{ name: id, tests: [not_null: { store_failures: true }] }] }]',
  };
  // Each block outlasts the step that sent it, so the step that settles it has sent nothing yet.
  const h = await harbour(files, { workMs: 0, pollMs: 60_000 });
  await h.sql(LATE);
  const slow = {
    kind: 'statuses',
    on: /FENCE_.*set version/,
    statuses: ['RUNNING', 'RUNNING'],
  } as const;
  h.faults.push(slow, slow, always('RUNNING', /_COPY/));
  expect(await h.run()).toBe('failed');
  expect(h.after(/_COPY/)).toEqual({ sent: 0, ended: undefined });
});

test('a comparison that is never reported is sent again in a new session', async () => {
  const h = await harbour({ 'models/catches.sql': APPENDS });
  expect(await h.run()).toBe('succeeded');
  h.statements.length = 0;
  h.faults.push(always('NO_DATA', /tidemark_note_0/));
  const parts = await h.parts();
  const verdict = await verifyNow({ ...parts, say() {} }, parts.manifest.models[0], undefined);
  expect(verdict.status).toBe('same');
  expect(h.after(/tidemark_note_0/)).toEqual({ sent: 0, ended: 'logged out' });
});

test("a run's hooks that are never reported are sent again in a new session", async () => {
  const h = await harbour({
    'dbt_project.yml': "name: harbour\non-run-start: ['update dev.public.tally set n = 7']",
    'models/catches.sql': 'select 1 as id',
  });
  h.faults.push(always('NO_DATA', /set n = 7/));
  expect(await h.run()).toBe('succeeded');
  expect(h.after(/set n = 7/)).toEqual({ sent: 0, ended: 'logged out' });
});

test.each(['RUNNING', 'NO_DATA'])(
  'a session whose block is %s sends nothing else',
  async (status) => {
    const h = await harbour();
    h.faults.push(always(status, /EXECUTE/));
    await withSession(h.warehouse, TEST, async (session) => {
      await session.outcome(await session.submit(transaction(), 'first'), 0);
      await expect(finish(session, transaction())).rejects.toThrow(TransientError);
      await expect(session.query('select 1')).rejects.toThrow(TransientError);
      await expect(session.describe('select 1')).rejects.toThrow(TransientError);
    });
    expect(h.after(/EXECUTE/).sent).toBe(0);
  },
);
