import { expect, test } from 'vitest';
import { adviseProject } from '../../src/cli/commands/advise/project-advice.js';
import { adviceLines } from '../../src/cli/commands/advise/text.js';
import { dynamic, incremental, manifestOf, NOW_MS } from './project.js';

type Models = string | Record<string, string>;

async function advise(models: Models) {
  const manifest = await manifestOf(typeof models === 'string' ? { m: models } : models);
  return adviseProject({ manifest, nowMs: NOW_MS });
}

/** The rules that warn about the model `m`. */
async function warnings(models: Models): Promise<string[]> {
  const { findings, unchecked } = await advise(models);
  expect(unchecked).toEqual([]);
  return findings
    .filter(({ model, level }) => model === 'm' && level === 'warning')
    .map(({ rule }) => rule);
}

test.each<[string, ...string[]]>([
  ["select card, 'select distinct' as words from #taps -- rank() over ()"],
  ['select card, sum(v) from #taps group by card having sum(v) > 1'],
  ['select ts::date, sum(v) from #taps group by 1', 'compound-group-key'],
  ['select mod(card, 2) as parity, count(*) from #taps group by parity', 'compound-group-key'],
  [
    'with a as (select lower(card) c from #taps) select c, count(*) from a group by all',
    'compound-group-key',
  ],
  [
    'select t.v from #taps t join #zones z on t.ts between z.opened and z.closed',
    'non-equality-join',
  ],
  ['select v from #taps join #zones on ts >= opened and open = true', 'non-equality-join'],
  ['select t.v from #taps t, #zones z where t.ts > z.opened', 'non-equality-join'],
  ['select t.v from #taps t join #zones z on z.a = t.zone or z.b = t.zone', 'non-equality-join'],
  ['select t.v from #taps t join #zones z on z.zone = t.zone and t.ts > z.opened'],
  ['select t.v from #taps t, #zones z where t.zone = z.zone and t.ts > z.opened'],
  ['select t.v from #taps t asof join #fares f match_condition (t.ts >= f.ts)'],
  ['select t.v from #taps t, lateral flatten(t.j) f where f.value > t.v'],
  ['select t.v from #taps t full join #fares f using (card)', 'outer-join'],
  ['select card, row_number() over (order by v) from #taps', 'window-without-partition'],
  ['select count(*) over (partition by 1) from #taps', 'window-without-partition'],
  [
    'with a as (select distinct card from #taps) select card from a union all select card from a',
    'distinct-over-qualify',
  ],
  ['select card, count(distinct zone) from #taps group by card'],
  [
    'select card, v from #taps qualify row_number() over (partition by card order by ts) = 1',
    'qualify-keys-not-selected',
  ],
  [
    'select * exclude (card) from #taps qualify 1 = rank() over (partition by card order by ts)',
    'qualify-keys-not-selected',
  ],
  ['select * from #taps qualify row_number() over (partition by card order by ts) = 1'],
  [
    'select t.card as id, ts, rank() over (partition by card order by t.ts) n from #taps t qualify n = 1',
  ],
  [
    'select * from #taps t where ts = (select max(ts) from #taps u where u.card = t.card)',
    'self-join-for-latest',
  ],
  [
    'select * from #taps where (card, ts) in (select card, max(ts) from #taps group by 1)',
    'self-join-for-latest',
  ],
  [
    'select t.* from #taps t join (select card, max(ts) m from #fares group by 1) l on l.card = t.card and l.m = t.ts',
  ],
  [
    'select zone, card, rank() over (partition by zone order by sum(v)) from #taps group by 1, 2',
    'several-blocking-operators',
  ],
  [
    'select sum(v) over (partition by card), max(v) over (partition by card order by ts) from #taps',
  ],
  ['select card, sum(v) from #taps group by card having card > 1', 'filter-early'],
  [
    'select * from (select card, sum(v) s from #taps group by 1) where card > 1 and s > 2',
    'filter-early',
  ],
  ['select * from (select card, v, sum(v) over (partition by card) from #taps) where v > 1'],
])('a dynamic table of: %s', async (sql, ...rules) => {
  expect(await warnings(dynamic(sql))).toEqual(rules);
});

const since = (condition: string) =>
  `select * from #taps {% if is_incremental() %} where ${condition} {% endif %}`;
const latest = (column: string) => `(select max(${column}) from {{ this }})`;
const KEYED = "unique_key='card'";
const recent = (days: number, cluster = 'ts::date') =>
  `${KEYED}, cluster_by='${cluster}', incremental_predicates=['DBT_INTERNAL_DEST.ts > dateadd(day, -${days}, current_date)']`;

test.each<[string, string, ...string[]]>([
  [`ts > ${latest('ts')}`, KEYED, 'load-time-filter'],
  [`${latest('ts')} - interval '3 days' <= ts`, KEYED, 'load-time-filter'],
  ['ts >= dateadd(day, -3, current_date)', KEYED, 'load-time-filter'],
  [`loaded > ${latest('loaded')}`, ''],
  [`loaded > ${latest('loaded')} or ts > ${latest('ts')}`, KEYED],
  [`loaded::date > ${latest('loaded::date')}`, KEYED, 'strict-boundary'],
  [`loaded::date >= ${latest('loaded::date')}`, KEYED],
  [`loaded >= ${latest('loaded')}`, '', 'append-on-mutable'],
  [`updated_at > ${latest('updated_at')}`, '', 'load-time-filter', 'append-on-mutable'],
  [
    `loaded > (select dateadd(day, -7, max(loaded)) from {{ this }})`,
    recent(3),
    'predicate-narrower-than-lookback',
  ],
  [
    `loaded > ${latest('loaded')} - interval '4' day`,
    recent(3),
    'predicate-narrower-than-lookback',
  ],
  [`loaded > dateadd(hour, -48, ${latest('loaded')})`, recent(3)],
  [`loaded > ${latest('loaded')}`, recent(3, 'card'), 'predicate-not-clustered'],
])('an incremental model where %s, with %s', async (condition, settings, ...rules) => {
  expect(await warnings(incremental(since(condition), settings))).toEqual(rules);
});

const table = (sql: string, settings = '') =>
  `{{ config(materialized='table', ${settings}) }}\n${sql}`;
const byCard = dynamic('select card, count(*) as n from @p group by card');

test.each<[string, Models, ...string[]]>([
  [
    'a full refresh needs no incremental advice',
    dynamic('select distinct card from #taps', "refresh_mode='full'"),
  ],
  ['nor does a table', table('select distinct card from #taps')],
  [
    'a view is refreshed with its reader',
    { m: 'select distinct card from #taps', c: dynamic('select * from @m') },
    'distinct-over-qualify',
  ],
  ['the parent is not clustered', { p: table('select * from #taps'), m: byCard }, 'cluster-by-key'],
  ['the parent is clustered', { p: table('select * from #taps', "cluster_by='card'"), m: byCard }],
  [
    'a child ignores the cluster key',
    {
      m: table('select * from #taps', "cluster_by='zone'"),
      c: table('select card from @m where v > 1'),
    },
    'cluster-key-unused',
  ],
  [
    'a child filters by the cluster key',
    {
      m: table('select * from #taps', "cluster_by='zone'"),
      c: table('select card from @m where zone > 1'),
    },
  ],
  [
    'the only reader filters',
    { p: dynamic('select * from #taps'), m: dynamic('select * from @p where v > 1') },
    'filter-early',
  ],
  [
    'another reader needs the rows',
    {
      p: dynamic('select * from #taps'),
      m: dynamic('select * from @p where v > 1'),
      o: 'select * from @p',
    },
  ],
  [
    'the parent merges',
    { p: incremental('select * from #taps', KEYED), m: incremental('select * from @p') },
    'append-on-mutable',
  ],
  [
    'an unbuilt parent makes a date',
    {
      p: 'select ts::date as d from #fares',
      m: incremental(
        `select * from @p {% if is_incremental() %} where d > ${latest('d')} {% endif %}`,
      ),
    },
    'strict-boundary',
  ],
  [
    'a rule is silenced',
    dynamic(
      'select distinct rank() over (order by v) from #taps',
      "silence_advice=['distinct-over-qualify', 'several-blocking-operators']",
    ),
    'window-without-partition',
  ],
])('%s', async (_, models, ...rules) => {
  expect(await warnings(models)).toEqual(rules);
});

test('gives lines of the file, past comments, loops and an inlined parent', async () => {
  const { findings } = await advise({
    e: "{{ config(materialized='ephemeral') }}\nselect *\nfrom #taps\nwhere v > 0",
    m: dynamic(
      [
        '{# two',
        '   lines #}',
        'select distinct',
        '{% for n in range(3) %}',
        "  '😀😀😀😀😀😀😀😀😀' as c{{ n }},",
        '{% endfor %}',
        '  e.v',
        'from @e e',
        'left join',
        '  #zones z on z.zone = e.zone',
      ].join('\n'),
    ),
  });
  const warned = findings.filter(({ level }) => level === 'warning');
  expect(warned.map(({ file, line, rule }) => `${file}:${line} ${rule}`)).toEqual([
    'models/m.sql:4 distinct-over-qualify',
    'models/m.sql:10 outer-join',
  ]);
});

test('gives the line in a MODEL-style file', async () => {
  const m = [
    'MODEL (name public.m, kind FULL);',
    '',
    'select a.v',
    'from public.taps a',
    'join public.fares b on a.ts > b.ts',
    'where a.v > 0',
  ];
  expect((await advise(m.join('\n'))).findings).toMatchObject([
    { rule: 'non-equality-join', line: 5 },
  ]);
});

test('classes operators, and prints each finding with its cost and fix', async () => {
  const advice = await advise(
    dynamic('select distinct t.card from #taps t join #zones using (zone) where t.v > 1'),
  );
  expect(advice.models[0]?.operators).toEqual({
    linear: ['SELECT', 'WHERE'],
    locality: ['INNER JOIN', 'DISTINCT'],
  });
  expect(adviceLines(advice).join('\n')).toMatch(
    /m\.sql:2: warning distinct-over-qualify: .*\n +Why: .*\n +Fix: [^]*source\('transit', 'taps'\)[^]*1 warning and 2 notes in 1 model\.$/,
  );
});

test('names a model that it cannot read, and goes on', async () => {
  const { unchecked, findings } = await advise({
    bad: 'select ) from',
    m: dynamic('select distinct 1'),
  });
  expect(unchecked).toMatchObject([{ model: 'bad', what: 'sql' }]);
  expect(findings).toHaveLength(1);
});

test('refuses to silence a rule that does not exist', async () => {
  await expect(
    advise(dynamic('select 1 as n', "silence_advice='outer-joins'")),
  ).rejects.toMatchObject({
    name: 'InputError',
    hint: 'did you mean "outer-join"?',
  });
});
