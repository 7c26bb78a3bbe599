import { expect, test } from 'vitest';
import {
  dynamicRefreshes,
  latestRefreshes,
  refreshHistoryOf,
} from '../../src/cli/commands/advise/history.js';
import { adviseProject } from '../../src/cli/commands/advise/project-advice.js';
import { graphOf } from '../../src/manifest/graph.js';
import { createLedgerSql, ledgerOf } from '../../src/statements/ledger/ledger.js';
import { qualified, quoteText, timestampLiteral } from '../../src/sql-text/quoting.js';
import { targetLagMs } from '../../src/analysis/advice/history.js';
import { loadParser } from '../../src/analysis/parse/parser.js';
import { EMBEDDED_CAPABILITIES } from '../../src/runner/ports/warehouse.js';
import { dynamic, incremental, manifestOf, NOW_MS } from './project.js';
import { useWarehouse } from './warehouse.js';

const { session } = useWarehouse();
const M = { database: 'DEV', schema: 'PUBLIC', name: 'M' };

async function advise(models: Record<string, string>, measure = false) {
  const warehouse = { capabilities: EMBEDDED_CAPABILITIES, session: session() };
  return adviseProject({ manifest: await manifestOf(models), nowMs: NOW_MS, warehouse, measure });
}

type Run = readonly [task: string, seconds: number, rows: number];
const thrice = (run: Run): Run[] => [run, run, run];
const MERGE = incremental('select * from #taps', "unique_key='card'");
const BY_KEYS = incremental(
  'select * from #taps',
  "unique_key='card', incremental_strategy='changed_keys'",
);
const BUILT: Run = ['rebuild', 20, 1000];

// The table has 1,000 rows, and the dynamic one a lag of a minute.
test.each<[string, string, Run[], ...string[]]>([
  ['small and quick merges', MERGE, [BUILT, ...thrice(['increment', 2, 10])]],
  ['one large merge', MERGE, [BUILT, ['increment', 90, 900], ...thrice(['increment', 2, 10])]],
  ['large merges', MERGE, [BUILT, ...thrice(['increment', 2, 200])], 'high-change-volume'],
  ['slow merges', MERGE, [BUILT, ...thrice(['increment', 25, 10])], 'full-would-be-faster'],
  [
    'a rebuild from when it was small',
    MERGE,
    [['rebuild', 1, 30], ...thrice(['increment', 25, 10])],
  ],
  ['backfills', MERGE, [BUILT, ...thrice(['restate', 90, 900])]],
  ['keys that keep falling back', BY_KEYS, [BUILT, ...thrice(BUILT)], 'high-change-volume'],
  ['keys that fell back once', BY_KEYS, [BUILT, ['keys', 1, 2], BUILT, ['keys', 1, 2]]],
  ['refreshes within the lag', dynamic('select * from #taps'), thrice(['rebuild', 59, 1000])],
  [
    'refreshes past the lag',
    dynamic('select * from #taps'),
    thrice(['rebuild', 61, 1000]),
    'slower-than-lag',
  ],
])('receipts of %s', async (_, m, runs, ...rules) => {
  const ledger = ledgerOf(M);
  const rows = runs.map(([task, seconds, count], version) => {
    const times = [NOW_MS, NOW_MS + seconds * 1000].map(timestampLiteral).join(', ');
    return `(${quoteText(qualified(M))}, ${version}, 'w${version}', '${task}', ${count}, ${times})`;
  });
  for (const sql of [
    ...createLedgerSql(ledger),
    'create or replace table m as select 1 as card from table(generator(rowcount => 1000))',
    `delete from ${qualified(ledger.receipts)}`,
    `insert into ${qualified(ledger.receipts)} (relation, version, work_id, task, row_count, started_at, committed_at) values ${rows.join()}`,
  ]) {
    await session().query(sql);
  }
  const { findings, unchecked } = await advise({ m });
  expect(unchecked).toEqual([]);
  expect(findings.map(({ rule }) => rule)).toEqual(rules);
});

test("reads the successful refreshes from rows shaped like Snowflake's history", async () => {
  const row = (minute: number, state: string, action: string, statistics: object) =>
    `select '${state}' as state, '${action}' as refresh_action, parse_json('${JSON.stringify(statistics)}') as statistics, ` +
    `'2031-01-01 00:0${minute}:00'::timestamp_ltz as refresh_start_time, '2031-01-01 00:0${minute}:0${minute}'::timestamp_ltz as refresh_end_time`;
  const history = [
    row(1, 'SUCCEEDED', 'REINITIALIZE', { numInsertedRows: 500 }),
    row(2, 'SUCCEEDED', 'NO_DATA', {}),
    row(3, 'FAILED', 'INCREMENTAL', {}),
    row(4, 'SUCCEEDED', 'INCREMENTAL', { numInsertedRows: 7, numDeletedRows: 9 }),
  ].join(' union all ');
  expect(await latestRefreshes(session(), dynamicRefreshes(`(${history})`))).toEqual([
    { full: false, durationMs: 4000, rows: 9 },
    { full: true, durationMs: 1000, rows: 500 },
  ]);
  expect((await loadParser()).parse(dynamicRefreshes(refreshHistoryOf(M)))).toHaveProperty('raw');
});

test('a downstream lag is the shortest of those that wait on it', async () => {
  const lagged = (lag: string, from: string) =>
    dynamic(`select * from ${from}`).replace('1 minute', lag);
  const manifest = await manifestOf({
    a: lagged('downstream', '#taps'),
    b: 'select * from @a',
    c: lagged('5 minutes', '@b'),
    d: lagged('1 hour', '@a'),
  });
  expect(targetLagMs(graphOf(manifest), manifest.models[0] ?? expect.fail())).toBe(300_000);
});

test('measures dynamic tables, and names one whose query fails', async () => {
  const { models, unchecked } = await advise(
    {
      a: dynamic('select card, count(*) as n from #taps group by 1'),
      b: dynamic('select * from @a'),
      v: 'select 1 as n',
    },
    true,
  );
  expect(models.filter(({ measured }) => measured)).toMatchObject([
    { name: 'a', measured: { durationMs: expect.any(Number), targetLagMs: 60_000 } },
  ]);
  expect(unchecked).toMatchObject([{ model: 'b', what: 'measure' }]);
});

test("takes a column's type from the warehouse", async () => {
  await session().query('create or replace table fares (day date, at timestamp_ntz)');
  const since = (column: string) =>
    incremental(
      `select * from #fares {% if is_incremental() %} where ${column} > (select max(${column}) from {{ this }}) {% endif %}`,
    );
  const { findings } = await advise({ dated: since('day'), timed: since('"AT"') });
  expect(findings.filter(({ rule }) => rule === 'strict-boundary')).toMatchObject([
    { model: 'dated' },
  ]);
});
