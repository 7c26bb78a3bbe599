import { expect, test } from 'vitest';
import { adviseProject } from '../../src/cli/commands/advise/project-advice.js';
import { renderModel } from '../../src/render/index.js';
import { dynamic, manifestOf, NOW_MS } from './project.js';
import { randomQuery } from './random-query.js';
import { useWarehouse } from './warehouse.js';

const { rowsOf, session } = useWarehouse();

/** Builds the models as views, in order, and reads the last. */
async function resultOf(models: Record<string, string>) {
  const manifest = await manifestOf(models);
  const context = {
    manifest,
    runId: 'test',
    nowMs: NOW_MS,
    fullRefresh: false,
    say: () => undefined,
  };
  let sql = '';
  for (const model of manifest.models) {
    ({ sql } = await renderModel(context, model, { incremental: false }));
    if (model.name !== 'm') await session().query(`create or replace view ${model.name} as ${sql}`);
  }
  const names = (await session().describe(sql)).map(({ name }) => name);
  return { names, rows: await rowsOf(sql) };
}

/** Pastes each printed rewrite over the model, requires the same result, and returns their rules. */
async function checkRewrites(sql: string): Promise<string[]> {
  const { findings } = await adviseProject({
    manifest: await manifestOf({ m: dynamic(sql) }),
    nowMs: NOW_MS,
  });
  const rewrites = findings.flatMap(({ rule, rewrite }) => (rewrite ? { rule, ...rewrite } : []));
  for (const { sql: m, upstream } of rewrites) {
    const after = await resultOf({ m, ...(upstream && { [upstream.name]: upstream.sql }) });
    expect(after, `${sql}\nbecame\n${m}`).toEqual(await resultOf({ m: sql }));
  }
  return rewrites.map(({ rule }) => rule);
}

const LATEST = 'select card, max(ts) as latest from #taps group by card';

test.each<[string, ...string[]]>([
  ['select distinct card, zone from #taps', 'distinct-over-qualify'],
  [
    "select distinct 'x' as tag, mod(v, 2) as v from #taps where zone > 0 or card = 1",
    'distinct-over-qualify',
  ],
  [
    "select date_trunc('day', ts) as d, zone, sum(v) as s from #taps group by 1, 2",
    'compound-group-key',
  ],
  [
    'select t.v + 1 as k, count(*) as n from #taps t where t.card > 0 group by t.v + 1',
    'compound-group-key',
  ],
  ['select ts::date as d, max(ts) as m from #taps group by d', 'compound-group-key'],
  [
    'select card, sum(v) as s from #taps where v = 1 or v > 2 group by card having card > 1 and sum(v) > 3',
    'filter-early',
  ],
  [
    'select t.v, z.card from #taps t left outer join #zones z on z.zone = t.zone where z.v > 1',
    'outer-join',
  ],
  [
    `select t.* from #taps t join (${LATEST}) l on l.card = t.card and l.latest = t.ts`,
    'self-join-for-latest',
  ],
  [
    `with l as (${LATEST}) select l.card, latest, v from l join #taps t on t.ts = l.latest and t.card = l.card where v > 2 or zone = 0`,
    'self-join-for-latest',
  ],
  [
    'select t.v from #taps t join (select zone, card, min(v) low from #taps group by 1, 2) l on l.card = t.card and l.zone = t.zone and low = t.v',
    'self-join-for-latest',
  ],
  [
    `select distinct parse_json('{"a":1}'):a::string as a, pow(v, 2) as p from #taps`,
    'distinct-over-qualify',
  ],
  // These have a finding, and no rewrite that is sure to keep the rows.
  ['select distinct * from #taps'],
  [`select distinct j:"a.b" from #taps`],
  ['select distinct count(*) from #taps group by card'],
  ['select t.v from #taps t left join #zones z on z.zone = t.zone where z.v is null'],
  [`select t.v from #taps t join (${LATEST}) l on l.latest = t.ts`],
  [`select count(*) from #taps t join (${LATEST}) l on l.card = t.card and l.latest = t.ts`],
  [
    'select t.v from #taps t join (select card, max(ts) m from #taps where v > 2 group by 1) l on l.card = t.card and l.m = t.ts',
  ],
])('a rewrite keeps the rows of: %s', async (sql, ...rules) => {
  expect(await checkRewrites(sql)).toEqual(rules);
});

test('rewrites keep the rows of generated queries', async () => {
  const count = Number(process.env.QUERIES ?? 60);
  const rules: string[] = [];
  for (let seed = 0; seed < count; seed++)
    rules.push(...(await checkRewrites(randomQuery(seed, 'card'))));
  expect(rules.length).toBeGreaterThan(count / 20);
});
