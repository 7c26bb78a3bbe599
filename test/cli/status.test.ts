import fc from 'fast-check';
import { expect, test } from 'vitest';
import status from '../../src/cli/commands/status/index.js';
import { cellsOf, HEALTHS } from '../../src/cli/commands/status/coverage.js';
import why from '../../src/cli/commands/why/index.js';
import { HOUR_MS } from '../../src/time/calendar.js';
import { NO_COVERAGE } from '../../src/planning/model-state.js';
import { newProgress } from '../../src/runner/records/records.js';
import { keys } from '../../src/runner/records/keys.js';
import { modelIn } from '../support/world.js';
import { bikes, RIDES_ASSET } from './bikes.js';

type Project = Awaited<ReturnType<typeof bikes>>;

const bars = async (project: Project) =>
  Object.fromEntries((await project.json(status)).models.map(({ name, bar }) => [name, bar]));
const loadBoth = async (project: Project, more = {}) => [
  ...(await project.emit('docks')),
  ...(await project.emit(RIDES_ASSET, more)),
];
const said = async (project: Project, name: string) => {
  const { reasons, next } = await project.json(why, {}, name);
  return { next, lines: reasons.map(({ depth, subject, text }) => `${depth} ${subject} ${text}`) };
};

test('from a missing load, through a failure, to its repair', async () => {
  const project = await bikes();
  await project.emit(RIDES_ASSET);
  expect(await said(project, 'board')).toMatchObject({
    next: 'tidemark emit docks',
    lines: expect.arrayContaining([
      '0 pipeline board waits for model:station_days',
      '1 model station_days has never been built',
      expect.stringMatching(/pipeline trips waits for docks$/),
      expect.stringMatching(/asset docks has never been updated/),
    ]),
  });
  expect(
    (await project.json(status)).pipelines[0].inputs.map(({ freshness }) => freshness),
  ).toEqual(['fresh', 'awaited']);
  project.at('2031-05-11T01:00Z');
  expect((await project.text(status)).stdout).toMatch(
    /\[ ] snowflake:\S+ +expired +updated 13h ago/,
  );

  await project.addRide('2031-05-04', 0, '2031-05-11 00:30');
  const [run] = await loadBoth(project);
  expect(await bars(project)).toMatchObject({
    rides: '###X#######',
    station_days: '...........',
    leaderboard: '.',
  });
  const { stdout } = await project.text(status);
  expect(stdout).toMatch(
    /^rides +FAILED .* 2031-05-04 .*\n +failed: 2031-05-04\/2031-05-05\n +error: .*zero/m,
  );
  expect(stdout).toContain('Next: tidemark why rides');
  expect(await said(project, 'leaderboard')).toMatchObject({
    next: `tidemark retry ${run.id}`,
    lines: expect.arrayContaining([
      `1 model station_days was skipped in run ${run.id}, because rides failed`,
      expect.stringMatching(
        /^2 model rides failed in run .*, batch 2031-05-04\/2031-05-05: .*zero/,
      ),
    ]),
  });

  project.at('2031-05-13T12:00Z');
  expect((await project.json(status)).pipelines[0]).toMatchObject({
    state: 'failed',
    pastDeadline: true,
  });
  await project.sql('update raw.rides set minutes = 4');
  await project.run({ retry: run.id });
  expect((await bars(project)).rides).toMatch(/^#{10}/);
  await project.run();
  expect(new Set((await project.json(status)).models.map(({ health }) => health))).toEqual(
    new Set(['done']),
  );
  expect(project.opened).toEqual(new Set(['store']));
});

test('stale is what a parent or an event says has changed, and a pause is the reason it stays so', async () => {
  const project = await bikes();
  await loadBoth(project);
  project.at('2031-05-10T13:00Z');
  await project.run({ select: 'rides', start: '2031-05-02', end: '2031-05-04', downstream: false });
  await project.ask({ chore: 'pause', pipeline: 'trips' });
  await loadBoth(project, {
    range: { startMs: Date.parse('2031-05-07'), endMs: Date.parse('2031-05-08') },
  });
  expect(await bars(project)).toMatchObject({ rides: '######~###', station_days: '#~~#######' });
  expect(await said(project, 'station_days')).toEqual({
    next: 'tidemark resume trips',
    lines: [
      '0 model station_days owes 2031-05-02/2031-05-04: a parent changed',
      '1 model rides owes 2031-05-07/2031-05-08: requested',
      '2 pipeline trips is paused',
    ],
  });
  await project.run({
    select: 'station_days',
    start: '2031-05-02',
    end: '2031-05-04',
    downstream: false,
  });
  await project.ask({ chore: 'pause', pipeline: 'board' });
  project.at('2031-05-10T14:00Z');
  await project.run({ select: 'station_days' });
  expect(modelIn(await project.json(status), 'leaderboard')).toMatchObject({
    health: 'stale',
    behind: ['station_days'],
  });
});

test('a lease shows its holder and what is left of its job, until it lapses', async () => {
  const project = await bikes();
  await project.run({ select: '+rides' });
  const { store } = project.server;
  const { relation } = modelIn(await project.compile(), 'rides');
  const nowMs = project.clock.nowMs();
  await store.acquire(keys.model(relation), 'other', nowMs, nowMs + HOUR_MS);
  const range = { startMs: Date.parse('2031-05-08'), endMs: Date.parse('2031-05-10') };
  const progress = {
    ...newProgress('rides', nowMs),
    job: {
      version: 1,
      tasks: [{ kind: 'slice', range, unitsMax: 1, requested: [] }],
      coverage: NO_COVERAGE,
      shadows: [],
      marks: { changed: [], restated: [] },
      mode: 'extend',
      hasRows: true,
      hasBegun: true,
      existing: { hasLedger: true, asides: [], sideTables: [], unreadable: [] },
    },
  };
  await store.write(keys.progress('other', 'rides'), progress, undefined);
  expect(modelIn(await project.json(status), 'rides')).toMatchObject({
    health: 'running',
    bar: '#######>>#',
    lock: { run: 'other', lapsed: false },
  });
  expect((await project.text(status)).stdout).toMatch(
    /other \(cut off\).*Next: tidemark why rides/s,
  );
  project.at('2031-05-10T14:00Z');
  expect(modelIn(await project.json(status), 'rides')).toMatchObject({
    bar: '##########',
    lock: { lapsed: true },
    inDoubt: true,
  });
  expect((await said(project, 'rides')).next).toBe('tidemark tick');
});

test('an unknown name is refused with the nearest', async () => {
  const project = await bikes();
  await expect(project.text(why, {}, 'leaderbord')).rejects.toMatchObject({
    hint: 'did you mean "leaderboard"?',
  });
});

test('a bar of any length shows its one bad batch, in the right place', () => {
  const bad = fc.constantFrom(...HEALTHS.filter((health) => health !== 'done'));
  fc.assert(
    fc.property(fc.nat(50_000), fc.nat(50_000), bad, (before, after, health) => {
      const edges = [0, before, before + 1, before + 1 + after].map((hours) => hours * HOUR_MS);
      const segments = ['done', health, 'done']
        .map((each, at) => ({ startMs: edges[at], endMs: edges[at + 1], health: each }))
        .filter(({ startMs, endMs }) => startMs < endMs);
      const cells = cellsOf('hour', segments, 30);
      expect(cells.filter((cell) => cell !== 'done')).toEqual([health]);
      const place = (before / (before + 1 + after)) * cells.length;
      expect(Math.abs(cells.indexOf(health) - place)).toBeLessThanOrEqual(1);
    }),
    { seed: 9 },
  );
});

test('why answers drift with a repair of the time that was compared', async () => {
  const project = await bikes({
    'tidemark.yml': "pipelines: { audit: { select: rides, cron: '@daily', verify: { last: 9d } } }",
  });
  await project.run();
  await project.sql('update rides set pace = 0');
  await project.tick();
  for (const name of ['audit', 'rides']) {
    expect((await project.json(why, {}, name)).next).toBe(
      'tidemark verify --select rides --repair --start 2031-05-01T12:00:00Z --end 2031-05-10T12:00:00Z',
    );
  }
});
