import { expect, test } from 'vitest';
import { useStandIn } from './account.js';
import { FROM_LANDINGS, LANDINGS, projectAt } from './project.js';

const standIn = useStandIn();
const MODELS = {
  'models/catches.sql': `{{ config(materialized='table') }} select id ${FROM_LANDINGS}`,
};

test('credits are summed by tag, with the idle remainder of each warehouse that was used', async () => {
  const { tidemark, sent } = projectAt(standIn, 'credits', MODELS);
  await standIn.sql(LANDINGS);
  const { tag: real } = (await sent('run', '--pipeline', 'daily'))[0];
  const tag = (changes: object) => JSON.stringify({ ...JSON.parse(real), ...changes });
  const query = (id: string, query_tag: string, credits: number, more = {}) => ({
    query_id: id,
    query_tag,
    credits_attributed_compute: credits,
    warehouse_name: 'SMALL_WH',
    start_time: '2026-05-03 12:00:00',
    ...more,
  });
  const backfill = tag({ kind: 'backfill', pipeline: undefined, model: "o'dd" });
  standIn.history.attribution.push(
    query('block', real, 0.1),
    query('untagged child', '', 0.2, { root_query_id: 'block' }),
    query('big', backfill, 1.5, { warehouse_name: 'BIG_WH', credits_used_query_acceleration: 0.5 }),
    query('too old', real, 100, { start_time: '2026-04-01 00:00:00' }),
    query('other environment', tag({ environment: 'prod' }), 100),
    query('other project', tag({ project: 'mill' }), 100),
    query('not JSON', 'dbt', 100),
  );
  const metered = (warehouse_name: string, used: number, attributed: number | null) => ({
    warehouse_name,
    start_time: '2026-05-03 12:00:00',
    credits_used_compute: used,
    credits_attributed_compute_queries: attributed,
  });
  standIn.history.metering.push(
    metered('SMALL_WH', 1, 0.25),
    metered('SMALL_WH', 1, 0.25),
    metered('BIG_WH', 4, null),
    metered('LOADER_WH', 100, 1),
  );

  expect((await tidemark('cost', '--json')).json()).toEqual({
    start: '2026-04-27T07:00:00Z',
    end: '2026-05-04T07:00:00Z',
    total: { credits: 2.3 },
    pipelines: [
      { name: null, credits: 2 },
      { name: 'daily', credits: 0.3 },
    ],
    models: [
      { name: "o'dd", credits: 2 },
      { name: 'catches', credits: 0.3 },
    ],
    kinds: [
      { name: 'backfill', credits: 2 },
      { name: 'run', credits: 0.3 },
    ],
    warehouses: [
      { name: 'BIG_WH', credits: 4, queries: null, idle: null },
      { name: 'SMALL_WH', credits: 2, queries: 0.5, idle: 1.5 },
    ],
  });
  const { stdout } = await tidemark('cost', '--start', '2026-04-01', '--end', '2026-05-04');
  expect(stdout).toContain('From 2026-04-01 to 2026-05-04: 102.300 credits.');
  expect(stdout).toMatch(/^SMALL_WH +2\.000 +0\.500 +1\.500$/m);
});

test('on the embedded warehouse it gives time and rows', async () => {
  const { tidemark } = projectAt(standIn, 'unused', MODELS);
  const local = (...words: string[]) => tidemark(...words, '--env', 'local', '--json');
  await local('sql', LANDINGS);
  await local('run', '--now', '2026-04-01');
  await local('run', '--pipeline', 'daily', '--force');
  await local('run', '--full-refresh');
  const cost = (await local('cost')).json();
  expect(cost.total).toEqual({ seconds: expect.any(Number), rows: 4 });
  expect(cost.models).toMatchObject([{ name: 'catches', rows: 4 }]);
  expect(cost.kinds.map(({ name }: { name: string }) => name).sort()).toEqual([
    'full-refresh',
    'run',
  ]);
  expect((await local('cost', '--last', '90d')).json().total.rows).toBe(6);
});

test.each([
  ['--last', 'a while'],
  ['--last', '0'],
  ['--start', '2026-02-30'],
  ['--start', '2026-05-02', '--end', '2026-05-01'],
  ['--start', '2026-05-02', '--last', '1d'],
])('%s %s is refused before any session', async (...flags) => {
  const { code } = await projectAt(standIn, 'unused', MODELS).tidemark('cost', ...flags);
  expect([code, standIn.sessions]).toEqual([2, []]);
});
