import { expect, test } from 'vitest';
import { QueryError, TransientError } from '../../../src/base/errors.js';
import { pollPipes } from '../../../src/runner/triggers/events/snowpipe.js';
import type { Session } from '../../../src/runner/ports/warehouse.js';

const NOW = Date.parse('2027-02-03T12:00:00Z');

/** Polls a warehouse whose pipes have these statuses. A pipe with `undefined` does not exist. */
async function poll(pipes: Record<string, object | undefined>, isReachable = true) {
  const seen = { opened: 0, closed: 0, logged: [] as unknown[] };
  const session: Partial<Session> = {
    async query(sql) {
      const status =
        pipes[/^select system\$pipe_status\('(.*)'\)$/.exec(sql)?.[1]?.replaceAll("''", "'") ?? ''];
      if (!status) throw new QueryError('Pipe does not exist or not authorized.');
      return { columns: [], rows: [[JSON.stringify(status)]] };
    },
    close: async () => void seen.closed++,
  };
  const updates = await pollPipes({
    manifest: {
      ingestion: Object.keys(pipes).map((pipe) => ({ kind: 'snowpipe', pipe, assets: [pipe] })),
    },
    warehouse: {
      capabilities: { pipes: true },
      async open() {
        seen.opened++;
        return isReachable ? (session as Session) : Promise.reject(new TransientError('no route'));
      },
    },
    clock: { nowMs: () => NOW, elapsedMs: () => 0, sleep: async () => undefined },
    log: (entry) => seen.logged.push(entry),
  });
  return { updates, ...seen };
}

const loaded = (at: string, pendingFileCount = 0) => ({
  executionState: 'RUNNING',
  pendingFileCount,
  lastIngestedTimestamp: at,
  lastIngestedFilePath: 'a.csv',
});

test('opens no session when no pipe is configured', async () => {
  expect(await poll({})).toMatchObject({ updates: [], opened: 0 });
});

test('reports only a pipe that has lately loaded all that it was given', async () => {
  const result = await poll({
    missing: undefined,
    "it's done": loaded('2027-02-03T11:58:00.250Z'),
    busy: loaded('2027-02-03T11:58:00.250Z', 3),
    idle: loaded('2027-01-03T11:58:00.250Z'),
    unused: { executionState: 'RUNNING', pendingFileCount: 0 },
  });
  expect(result).toMatchObject({
    updates: [{ asset: "it's done", atMs: NOW - 119_750 }],
    logged: [{ text: expect.stringContaining('the pipe missing') }],
    opened: 1,
    closed: 1,
  });
});

test('one load keeps its id from poll to poll, and the next has another', async () => {
  const idAt = async (at: string) => (await poll({ p: loaded(at) })).updates[0]?.id;
  const ids = await Promise.all(
    ['2027-02-03T11:00:00Z', '2027-02-03T11:00:00Z', '2027-02-03T11:00:01Z'].map(idAt),
  );
  expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 0, 2]);
});

test('a warehouse that cannot be reached does not stop the sweep', async () => {
  expect(await poll({ p: {} }, false)).toMatchObject({ updates: [], logged: [{ level: 'error' }] });
});
