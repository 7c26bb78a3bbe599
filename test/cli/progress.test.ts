import { afterEach, expect, test, vi } from 'vitest';
import { print } from '../../src/cli/output/print.js';
import { progressPrinter } from '../../src/cli/output/progress.js';
import run from '../../src/cli/commands/run.js';
import { DAY_MS } from '../../src/time/calendar.js';
import { newProgress } from '../../src/runner/records/records.js';
import { bikes, captured } from './bikes.js';

const terminal = { isTTY: process.stderr.isTTY, columns: process.stderr.columns };
afterEach(() => {
  vi.useRealTimers();
  Object.assign(process.stderr, terminal);
});

/** Ten daily batches: two of five seconds each, and then one that goes on for twenty. */
function slowRun(stream) {
  Object.assign(process.stderr, stream);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  return captured(() => {
    const log = progressPrinter();
    log({
      event: 'run-started',
      run: { id: 'r', request: { kind: 'run' }, warnings: [] },
      modelCount: 1,
    });
    [5000, 5000, 20_000].forEach((tookMs, day) => {
      const window = { startMs: day * DAY_MS, endMs: (day + 1) * DAY_MS };
      log({ event: 'batch-started', runId: 'r', model: 'rides', window, unitsLeft: 10 - day });
      vi.advanceTimersByTime(tookMs);
    });
    log({
      event: 'model-finished',
      runId: 'r',
      progress: { ...newProgress('rides', 0), status: 'succeeded', reasons: ['missing'] },
    });
    print({ json: false }, {}, () => []);
    return vi.getTimerCount();
  });
}

const CLEAR = '\r\u001b[K';

test('a terminal has one line that counts down during a query, and is gone at the end', async () => {
  const { stderr, code: timers } = await slowRun({ isTTY: true, columns: 100 });
  const frames = stderr.split(CLEAR);
  expect(frames).toContain('  [0/1] 10s, about 40s left: rides 20% 1970-01-03/1970-01-04');
  expect(frames).toContain('  [0/1] 25s, about 25s left: rides 20% 1970-01-03/1970-01-04');
  expect([frames.at(-1), timers]).toEqual(['  ok      rides: 0ms\n', 0]);
});

test('a narrow terminal is never wrapped', async () => {
  const frames = (await slowRun({ isTTY: true, columns: 18 })).stderr.split(CLEAR).slice(1, -1);
  expect(Math.max(...frames.map((frame) => frame.length))).toBe(17);
});

test('a pipe gets plain lines, and a sign of life in a long silence', async () => {
  expect((await slowRun({ isTTY: false })).stderr.split('\n')).toEqual([
    'run starts: 1 model (r)',
    '  [0/1] 15s, about 35s left: rides 20% 1970-01-03/1970-01-04',
    '  [0/1] 30s, about 20s left: rides 20% 1970-01-03/1970-01-04',
    '  ok      rides: 0ms',
    '',
  ]);
});

test('a failed run ends with the root failure, what it blocked, and the next command', async () => {
  const project = await bikes();
  await project.addRide('2031-05-04', 0, '2031-05-09 00:00');
  const { code, stdout } = await project.text(run);
  expect(code).toBe(1);
  const id = /^Run (\S+)/.exec(stdout)[1];
  expect(stdout.trimEnd().split('\n')).toEqual([
    expect.stringMatching(/failed.*: 2 succeeded, 1 failed, 2 skipped\.$/),
    expect.stringMatching(/^ {2}rides, batch 2031-05-04\/2031-05-05: .*zero/),
    '    blocked: station_days, leaderboard',
    `Next: tidemark retry ${id}`,
  ]);
  const { stderr } = await captured(() => project.logged.forEach(progressPrinter()));
  expect(stderr).toContain(
    'FAILED  rides: 2031-05-04/2031-05-05, wrote 2031-05-01/2031-05-04, 2031-05-05/2031-05-11, 1 row',
  );
  expect(stderr).toContain('skipped leaderboard, because rides failed');
});
