import { expect, test } from 'vitest';
import { compileProject } from '../../../src/project/compile.js';
import { readSettings } from '../../../src/project/settings/index.js';
import { refusal } from '../scratch-project.js';
import { projectFolder } from '../../support/folders.js';
import { APPEND, DAILY, MERGE, modelFile, template, traitsOf } from './shop.js';

const ROWS = 'select id, ts, amount from #sales s';
const MAX = '(select max(ts) from THIS)';
const ASK = "run_query('select max(ts) as m from ' ~ this)";

test.each([
  ROWS,
  `${ROWS} [[where ts > ${MAX}]]`,
  `${ROWS} where 1=1 [[and ${MAX} <= s.ts]]`,
  `${ROWS} [[where true and ts::date >= (select dateadd(day, -3, coalesce(max(t.ts), '1900-01-01')) from THIS t)]]`,
  `${ROWS} where amount > 0 [[and (ts > ${MAX} or loaded > ${MAX} or ${MAX} is null)]]`,
  `${ROWS} [[where ts > ${MAX} ELSE where ts >= '2020-01-01']]`,
  `${ROWS} [[where ts > current_date - interval '3 days']]`,
  `${ROWS} [[where datediff(day, ts, current_date) <= 3]]`,
  `${ROWS} [[where ts > '{{ run_started_at - modules.datetime.timedelta(days=3) }}']]`,
  `${ROWS} [[where ts > '{{ var("since", "2026-01-01") }}']]`,
  `${ROWS} [[{% set m = ${ASK}.columns[0].values()[0] %} where ts > '{{ m }}']]`,
  `${ROWS} [[{% if execute %} where ts > '{{ ${ASK}.rows[0]['M'].strftime("%Y-%m-%d") }}' {% endif %}]]`,
  `{% if execute and is_incremental() %}{% set m = ${ASK}[0][0] %}{% endif %} ${ROWS} [[where id > {{ m }}]]`,
  `with a as (${ROWS} [[where ts > ${MAX}]]) select * from a`,
  `[[with b as (select max(ts) as m from THIS)]] ${ROWS} [[where ts > (select m from b)]]`,
  `[[with b as (select max(ts) as m from THIS)]] ${ROWS} [[cross join b where ts > m]]`,
  `${ROWS} [[join (select max(ts) as m from THIS) b on s.ts > b.m]]`,
  `${ROWS} join #items i on i.item = s.item [[and s.ts > ${MAX}]]`,
  `select id, max(ts) as ts from #sales group by id [[having max(ts) > ${MAX}]]`,
  `${ROWS} [[where id in (select id from #refunds where ts > ${MAX})]]`,
  `[[with k as (select id from #refunds where ts > ${MAX})]] ${ROWS} [[join k using (id)]]`,
  `${ROWS} where id in (select id from #refunds [[where ts > ${MAX}]])`,
  `${ROWS} [[where ts > ${MAX}]] union all select id, ts, 0 from #refunds [[where ts > ${MAX}]]`,
  `${ROWS} [[where not exists (select 1 from THIS t where t.id = s.id and t.amount = s.amount)]]`,
  `${ROWS} [[left join THIS t on t.id = s.id where t.id is null or s.ts > t.ts]]`,
  'select id, current_timestamp() as built_at, sum(amount) from #sales group by all',
  'select id from #sales )',
])('the full query is the specification of: %s', async (sql) => {
  const { history, inputs } = await traitsOf(MERGE, sql);
  expect(history).toMatchObject({ value: 'keep', chosen: false, insertOnly: false });
  expect(inputs.some(({ readings }) => readings.some(({ driving }) => driving))).toBe(true);
});

test.each([
  'where id not in (select id from THIS)',
  'where not exists (select 1 from THIS t where t.id = s.id)',
  'left join THIS t on t.id = s.id where t.id is null',
  `where ts > ${MAX} and not id in (select id from THIS)`,
])('the first write wins with: %s', async (filter) => {
  for (const config of [MERGE, APPEND]) {
    const { history } = await traitsOf(config, `${ROWS} [[${filter}]]`);
    expect(history).toMatchObject({ value: 'keep', insertOnly: true });
  }
});

test.each<[string, string, RegExp]>([
  [MERGE, `${ROWS} [[where state = 'open']]`, /more than a lower bound/],
  [MERGE, `${ROWS} [[where amount > 100]]`, /more than a lower bound/],
  [MERGE, `${ROWS} [[where ts > ${MAX} and ts < current_date]]`, /more than a lower bound/],
  [MERGE, `${ROWS} [[where ts > ${MAX} ELSE where state = 'old']]`, /more than a lower bound/],
  [MERGE, `${ROWS} [[where ts < ${MAX}]]`, /its own table/],
  [
    MERGE,
    'select s.id, s.amount [[+ coalesce(t.amount, 0)]] as amount from #sales s [[left join THIS t on t.id = s.id]]',
    /its own table/,
  ],
  [MERGE, `${ROWS} ) [[where ts > ${MAX}]]`, /cannot be analysed/],
  [
    MERGE,
    `${ROWS} {% if adapter.get_relation(this.database, this.schema, this.name) %} where ts > ${MAX} {% endif %}`,
    /outside is_incremental/,
  ],
  [MERGE, `${ROWS} where ts > current_date - 30`, /clock/],
  [MERGE, `${ROWS} where ts > '{{ run_started_at }}'`, /clock/],
  [MERGE, 'select * from @@recent', /clock/],
  [MERGE, 'select id || current_date as id from #sales', /key reads the clock/],
  [MERGE, 'select uuid_string() as id from #sales', /key differs/],
  [MERGE, `${ROWS} qualify row_number() over (partition by id order by random()) = 1`, /chance/],
  [MERGE, `${ROWS} limit 5`, /LIMIT/],
  [MERGE, 'select * from #sales sample (10)', /SAMPLE/],
  [APPEND, 'select current_date as day, * from #sales', /appends all/],
  [`${MERGE}, incremental_predicates=["DBT_INTERNAL_DEST.state = 'open'"]`, ROWS, /predicates/],
  [`${MERGE}, post_hook="delete from {{ this }} where amount = 0"`, ROWS, /hooks/],
  [
    `${MERGE}, pre_hook="{% if is_incremental() %} update {{ this }} set old = true {% endif %}"`,
    ROWS,
    /hooks/,
  ],
  [`${APPEND}, incremental_strategy='insert_overwrite'`, `${ROWS} [[where ts > ${MAX}]]`, /later/],
  [
    "MODEL (name shop.m, kind INCREMENTAL_UNMANAGED (disable_restatement false), start '2026-05-01')",
    'select * from raw.sales',
    /appends each batch/,
  ],
])('own: %s %s', async (config, sql, reason) => {
  const view = { 'models/recent.sql': template('select * from #sales where ts > sysdate() - 1') };
  const { history, inputs } = await traitsOf(config, sql, view);
  expect(history).toMatchObject({
    value: 'own',
    chosen: false,
    reason: expect.stringMatching(reason),
  });
  expect(inputs.flatMap(({ readings }) => readings)).toEqual([]);
});

const FILTERED = `${ROWS} [[where state = 'open']]`;

test.each<[string, string, string | undefined, string, boolean]>([
  ["materialized='table'", `${ROWS} where ts > current_date`, undefined, 'mirror', false],
  [`${APPEND}, incremental_strategy='insert_overwrite'`, ROWS, undefined, 'mirror', false],
  [`${MERGE}, incremental_strategy='changed_keys'`, ROWS, undefined, 'mirror', false],
  [`${APPEND}, watermark='ts'`, ROWS, undefined, 'keep', false],
  [
    `${MERGE}, post_hook="insert into log select count(*) from {{ this }}"`,
    ROWS,
    undefined,
    'keep',
    false,
  ],
  [MERGE, ROWS, 'mirror', 'mirror', true],
  [MERGE, ROWS, 'keep', 'keep', true],
  [MERGE, FILTERED, 'mirror', 'own', false],
  [`${MERGE}, full_refresh=false`, ROWS, 'mirror', 'keep', true],
  [`${MERGE}, full_refresh=false`, FILTERED, undefined, 'own', true],
  [`${MERGE}, history='mirror'`, FILTERED, 'own', 'mirror', true],
  [
    'MODEL (name shop.m, kind INCREMENTAL_BY_UNIQUE_KEY (unique_key id), history own)',
    'select * from raw.sales',
    'mirror',
    'own',
    true,
  ],
])('%s on %s, under %s, is %s', async (config, sql, folder, value, chosen) => {
  const project = folder && `name: zoo\nmodels: { zoo: { +history: ${folder} } }`;
  const { history } = await traitsOf(config, sql, project ? { 'dbt_project.yml': project } : {});
  expect(history).toMatchObject({ value, chosen, keepsEveryRow: config.includes('full_refresh') });
});

test('tidemark.yml sets history for the project, and row limits for each environment', async () => {
  const directory = projectFolder({
    'tidemark.yml':
      'history: mirror\nshadow_max_rows: 5\nenvironments: { local: { compare_max_rows: 0 } }',
    'models/m.sql': modelFile(MERGE, 'select 1 as id'),
  });
  const { settings } = readSettings(directory);
  const { manifest } = await compileProject({ directory, settings, nowMs: 0 });
  expect(manifest.environment).toMatchObject({ shadowMaxRows: 5, compareMaxRows: 0 });
  expect(manifest.models[0]?.traits.history).toMatchObject({ value: 'mirror', chosen: true });
});

test('a wrong history is refused', async () => {
  const model = { 'models/m.sql': modelFile("history='miror'", 'select 1') };
  expect(await refusal(model)).toMatch(/history must be one of.*mirror/s);
  expect(() => readSettings(projectFolder({ 'tidemark.yml': 'history: all' }))).toThrow(/history/);
});

test('a var that is given for each run and decides the rows is no edit', async () => {
  const sql = `select id, {{ var('rate', 1) }} * amount as amount from #sales where day = '{{ var("day", "2026-01-01") }}' and 1 = 1`;
  const given = (vars: Record<string, unknown>) => traitsOf(MERGE, sql, {}, { vars });
  const [usual, daily, dearer] = [
    await given({}),
    await given({ day: '2026-02-03' }),
    await given({ rate: 2 }),
  ];
  expect([usual, daily, dearer].map(({ history }) => history.value)).toEqual([
    'keep',
    'own',
    'keep',
  ]);
  expect(daily.history.perRunVar).toBe(true);
  expect(daily.definition).not.toBe(usual.definition);
  expect(daily.definitionWithoutVars).toBe(usual.definitionWithoutVars);
  expect(dearer.definitionWithoutVars).not.toBe(usual.definitionWithoutVars);
});

test('the definition changes only with what a rebuild would give', async () => {
  const files = (view: string, inlined: string) => ({
    'models/v.sql': template(`select ${view} from #sales`),
    'models/e.sql': modelFile("materialized='ephemeral'", `select ${inlined} from @@v`),
  });
  const of = async (config: string, tail: string, more = files('*', '*'), schema = 'public') =>
    (await traitsOf(config, `select * from @@e ${tail}`, more, { environment: { schema } }))
      .definition;
  const usual = await of(MERGE, '');
  expect(await of(MERGE, `/* new */ [[where ts > ${MAX}]]`)).toBe(usual);
  expect(await of(`${MERGE}, watermark='ts', history='own'`, '')).toBe(usual);
  expect(await of(MERGE, '', files('id', '*'), 'other')).toBe(usual);
  expect(await of(MERGE, '', files('*', 'id'))).not.toBe(usual);
  expect(await of(MERGE.replace("'id'", "'ts'"), '')).not.toBe(usual);
  expect(await of(MERGE, "[[where a = 'x']]")).not.toBe(await of(MERGE, "[[where a = 'y']]"));
  expect(await of(`${DAILY}, lookback=3`, '')).toBe(await of(`${DAILY}, lookback=7`, ''));
});
