import { beforeEach, describe, expect, test, vi } from 'vitest';
import { QueryError, TransientError } from '../../../src/base/errors.js';
import type { Step } from '../../../src/sql-text/script.js';
import { withSession, type Session } from '../../../src/runner/ports/warehouse.js';
import { finish, TEST, transaction, useStandIn, warehouseAt } from './account.js';

const standIn = useStandIn();
const inSession = <T>(use: (session: Session) => Promise<T>) =>
  withSession(warehouseAt(standIn), TEST, use);
const boats = async () => (await standIn.sql('select id from boats order by id')).flat().join();
const write = (sql: string): Step => ({ kind: 'write', sql });
const APPEND = write('insert into boats values (2)');
const wait = (ms: number): Step => ({
  kind: 'run',
  sql: `CALL SYSTEM$WAIT(${ms}, 'MILLISECONDS')`,
});

beforeEach(() => standIn.sql('create or replace table boats as select 1 as id'));

describe('the stand-in acts out', () => {
  test('that DDL commits the open transaction', async () => {
    await standIn.sql('begin; delete from boats; create temporary table t (n int); rollback');
    expect(await boats()).toBe('');
  });

  test.each([
    { abortOnError: false, left: '' },
    { abortOnError: true, left: '1' },
  ])('that a failed statement leaves the transaction open: %o', async ({ abortOnError, left }) => {
    await inSession(async (session) => {
      await session.query(`alter session set transaction_abort_on_error = ${abortOnError}`);
      await session.query('begin');
      await session.query('delete from boats');
      await expect(session.query("insert into boats values ('x')")).rejects.toThrow(QueryError);
      await session.query('commit');
    });
    expect(await boats()).toBe(left);
  });

  test.each([
    'BEGIN insert into boats values (2) END',
    'BEGIN insert into boats values (2); END; END',
    'BEGIN insert into boats values (2); IF (1 <> 2) THEN END IF; END',
    'BEGIN insert into boats values (2); frobnicate; END',
    'BEGIN BEGIN TRANSACTION; insert into boats values (2); END',
  ])('that a wrong block changes nothing: %s', async (block) => {
    await expect(standIn.sql(`execute immediate $$${block}$$`)).rejects.toThrow(
      /syntax|incomplete/,
    );
    expect(await boats()).toBe('1');
  });
});

test('a block rolls back a DELETE whose INSERT fails, even where the session would not', async () => {
  const outcome = await inSession(async (session) => {
    await session.query('alter session set transaction_abort_on_error = false');
    return finish(
      session,
      transaction(write('delete from boats'), write("insert into boats values ('x')")),
    );
  });
  expect(outcome).toMatchObject({
    status: 'failed',
    message: expect.not.stringMatching(/Uncaught/),
  });
  expect(standIn.statements.at(-1)?.executed.at(-1)).toBe('ROLLBACK');
  expect(await boats()).toBe('1');
});

test('a clean-up that fails hides neither a commit nor the real error', async () => {
  const cleanup = ['drop table never_made'];
  await inSession(async (session) => {
    const wrong = transaction(write('delete from wrecks'));
    expect(await finish(session, { ...transaction(APPEND), cleanup })).toMatchObject({ rows: 1 });
    expect(await finish(session, { ...wrong, cleanup })).toMatchObject({
      message: expect.stringMatching(/wrecks/i),
    });
  });
});

test('a session logs out unless a script of its own may still be running', async () => {
  await inSession((session) => finish(session, transaction(APPEND)));
  const queryId = await inSession((session) => session.submit(transaction(wait(300), APPEND), 'b'));
  expect(await inSession((session) => session.outcome(queryId, 60_000))).toMatchObject({ rows: 1 });
  expect(standIn.sessions.map(({ ended }) => ended)).toEqual([
    'logged out',
    undefined,
    'logged out',
  ]);
});

test('a statement past its deadline is a transient error, and the log-out cancels it', async () => {
  await withSession(warehouseAt(standIn, { deadlines: { queryMs: 50 } }), TEST, async (session) => {
    await expect(session.query('CALL SYSTEM$WAIT(600)')).rejects.toThrow(TransientError);
    await vi.waitUntil(() => standIn.statements.length === 2, 30_000);
  });
  expect(standIn.statements.at(-1)?.status).toBe('FAILED_WITH_ERROR');
});

test('a blocked script is waited for, and commits once the lock is free', async () => {
  await inSession((holder) =>
    inSession(async (waiter) => {
      await holder.query('begin');
      await holder.query('update boats set id = 5');
      const queryId = await waiter.submit(transaction(write('update boats set id = id + 1')), 'b');
      await vi.waitUntil(() => standIn.statements.at(-1)?.status === 'BLOCKED', 30_000);
      expect(await waiter.outcome(queryId, 30)).toBeUndefined();
      await holder.query('commit');
      expect(await waiter.outcome(queryId, 60_000)).toMatchObject({ status: 'done' });
    }),
  );
  expect(await boats()).toBe('6');
});

test.each([
  [['QUEUED', 'RESUMING_WAREHOUSE', 'RESTARTED', 'ABORTING', 'NEW_IN_2030'], 'done'],
  [['NO_DATA'], 'done'],
  [['ABORTED'], 'unknown'],
  [['DISCONNECTED'], 'unknown'],
])('a script that first reports %s is %s', async (statuses, status) => {
  standIn.faults.push({ kind: 'statuses', on: /EXECUTE/, statuses });
  const patient = warehouseAt(standIn, { deadlines: {} });
  const outcome = await withSession(patient, TEST, (session) => finish(session, transaction()));
  expect(outcome?.status).toBe(status);
});

test.each([
  { code: '000625', message: 'too many waiters', transient: true },
  { code: '000630', message: 'the statement timed out', transient: false },
  { code: '100038', message: "Numeric value '000625 lock' is not recognized", transient: false },
])('error $code is transient: $transient', async ({ code, message, transient }) => {
  const fault = { kind: 'fail', on: /^insert/, code, message } as const;
  standIn.faults.push(fault, fault);
  await inSession(async (session) => {
    expect(await finish(session, transaction(APPEND))).toEqual({
      status: 'failed',
      message,
      transient,
    });
    await expect(session.query('insert into boats values (2)')).rejects.toThrow(
      transient ? TransientError : QueryError,
    );
  });
});

test.each([
  { by: 'a cancel', stop: (queryId: string) => inSession((session) => session.cancel(queryId)) },
  { by: 'the end of its session', stop: () => standIn.expireSessions() },
])('a script stopped by $by is unknown, and holds no lock', async ({ stop }) => {
  const script = transaction(write('delete from boats'), wait(600_000));
  const queryId = await inSession((session) => session.submit(script, 'b'));
  await vi.waitUntil(() => standIn.statements.at(-1)?.executed.length === 3, 30_000);
  await stop(queryId);
  expect(await inSession((other) => other.outcome(queryId, 60_000))).toEqual({ status: 'unknown' });
  await standIn.sql('alter session set lock_timeout = 0; update boats set id = id + 1');
  expect(await boats()).toBe('2');
});

test('an expired token is renewed, for a poll as for a statement', async () => {
  await inSession(async (session) => {
    standIn.expireTokens();
    const queryId = await session.submit(transaction(APPEND), 'b');
    standIn.expireTokens();
    expect(await session.outcome(queryId, 60_000)).toMatchObject({ status: 'done' });
  });
  expect(await boats()).toBe('1,2');
});

test('an expired session is a transient error for every call', async () => {
  await inSession(async (session) => {
    const queryId = await session.submit(transaction(), 'b');
    await standIn.expireSessions();
    await expect(session.outcome(queryId, 0)).rejects.toThrow(TransientError);
    await expect(session.query('select 1')).rejects.toThrow(TransientError);
    await expect(session.submit(transaction(), 'b')).rejects.toThrow(TransientError);
    await expect(session.outcome(queryId, 0)).rejects.toThrow(TransientError);
    await expect(session.cancel(queryId)).rejects.toThrow(TransientError);
  });
});

test('a submit whose reply is lost is sent again, and runs once', async () => {
  standIn.faults.push({ kind: 'lose-reply', on: /EXECUTE/ });
  const outcome = await inSession((session) => finish(session, transaction(APPEND)));
  expect([outcome?.status, standIn.faults, await boats()]).toEqual(['done', [], '1,2']);
});

test('a submit that is never answered is a transient error', async () => {
  standIn.faults.push({ kind: 'hang', on: /EXECUTE/ });
  const hasty = warehouseAt(standIn, { deadlines: { requestMs: 1000 } });
  await withSession(hasty, TEST, async (session) => {
    await expect(session.submit(transaction(APPEND), 'b')).rejects.toThrow(TransientError);
  });
});
