import { expect, test } from 'vitest';
import { renderHooks } from '../../../src/render/index.js';
import { compile, refusal } from '../scratch-project.js';
import { BY_DAY, MAY_2, oneModel, openWarehouse } from './mesh.js';

const warehouse = await openWarehouse(
  'create schema raw',
  `create table raw.calls as select * from (values (1, 'tug', 4, '2026-05-02 10:00'::timestamp), (2, 'tug', null, '2026-05-02 11:00'::timestamp),
    (3, 'ferry', 0, '2026-05-03 10:00'::timestamp)) as v (id, kind, tons, seen)`,
  "create table raw.old_calls as select 'yawl' as kind, 9 as id, true as gone",
);

const PROJECT = {
  'config.yaml': `
gateways:
  quay:
    connection: { type: snowflake, database: harbour }
    state_connection:
      password: {{ env_var('NEVER_SET') }}
    variables: { Limit: 3 }
variables:
  limit: 1
  kinds: [tug, ferry]
  area: {{ env_var('NEVER_SET', 'raw') }}`,
  'macros/heavy.sql': '{% macro heavy(c, over=5) %}{{ c }} > {{ over }} -- why\n{% endmacro %}',
};

test.each([
  [
    'SELECT @start_ds, @END_DS, @end_ts',
    "SELECT '2026-05-02', '2026-05-02', '2026-05-02 23:59:59.999999'",
  ],
  [
    'SELECT @start_date, @start_dt',
    "SELECT '2026-05-02'::DATE, '2026-05-02 00:00:00+00:00'::TIMESTAMP_TZ",
  ],
  [
    'SELECT @end_hour, @end_millis, @start_epoch, @execution_ds',
    "SELECT 23, 1777766399999, 1777680000.0, '2026-05-20'",
  ],
  [
    "SELECT '@limit', @limit, @VAR('none', 7), @gateway /* @x */",
    "SELECT '@limit', 3, 7, 'quay' /* @x */",
  ],
  [
    'SELECT 1 FROM @{area}.calls WHERE kind IN @kinds',
    "SELECT 1 FROM dev.raw.calls WHERE kind IN ('tug', 'ferry')",
  ],
  ['@DEF(n, 2); @DEF(twice, x -> x * @n); SELECT @twice(@twice(id))', 'SELECT id * 2 * 2'],
  [
    "SELECT @EACH(@kinds, k -> kind = k AS is_@k), @'@area!'",
    "SELECT kind = 'tug' AS is_tug, kind = 'ferry' AS is_ferry, 'raw!'",
  ],
  [
    'SELECT @EACH([(a, 1), (b, 2)], (c, n) -> t.c AS "@{c}_@n")',
    'SELECT t.a AS "a_1", t.b AS "b_2"',
  ],
  ['SELECT @REDUCE(@FILTER([1, 2, 3], n -> n % 2 = 1), (l, r) -> l + r)', 'SELECT 1 + 3'],
  [
    "SELECT @IF(@limit > 5, a), b, @IF(@area IN ('raw'), c, d), @IF(FALSE, e) FROM t",
    'SELECT b, c FROM t',
  ],
  [
    'SELECT 1 WHERE @IF(@limit BETWEEN 1 AND 2, a) AND @OR(b, NULL, c)',
    'SELECT 1 WHERE ((b) OR (c))',
  ],
  ["SELECT @EVAL(@limit * 2 + 1), @SQL('x_@limit')", 'SELECT 7, x_3'],
  [
    'SELECT a FROM t LEFT @JOIN(FALSE) u ON LEFT(a, 1) = b @WHERE(TRUE) a @GROUP_BY(1 = 2) a LIMIT 1',
    'SELECT a FROM t WHERE a LIMIT 1',
  ],
  ['SELECT 1 WHERE @heavy(t.tons, over := @limit) AND b', 'SELECT 1 WHERE t.tons > 3 AND b'],
  ['SELECT $1 FROM @landing/files', 'SELECT $1 FROM @landing/files'],
  [
    'SELECT t.id::INT, CAST(b AS TEXT), c::INT d, (e + 1)::INT',
    'SELECT t.id::INT AS id, CAST(b AS TEXT) AS b, c::INT d, (e + 1)::INT',
  ],
  [
    "JINJA_QUERY_BEGIN;\n{# it's #}SELECT {{ var('limit') }}, '{{ end_dt.day }}', @limit;\nJINJA_END;",
    "SELECT 3, '2', 3",
  ],
])('%s', async (query, expected) => {
  const { sql } = await compile({ ...PROJECT, ...oneModel(BY_DAY, query) });
  expect(await sql('port.m', { window: MAY_2 })).toBe(expected);
});

test.each([
  [
    'SELECT @SAFE_ADD(tons, NULL), @SAFE_SUB(id, tons), @SAFE_DIV(id + 7, tons)::INT FROM raw.calls ORDER BY id',
    '4,-3,2 ,2, 0,3,',
  ],
  ["SELECT @PIVOT(kind, ['tug', 'ferry']) FROM raw.calls", '2,1'],
  ["SELECT @GENERATE_SURROGATE_KEY(id, kind) = MD5('1|tug') FROM raw.calls WHERE id = 1", 'true'],
  ["SELECT ROUND(@HAVERSINE_DISTANCE(0, 0, 0, 1, 'km'))::INT", '111'],
  ["SELECT id FROM (@DEDUPLICATE(raw.calls, [kind], ['seen DESC'])) ORDER BY id", '2 3'],
  ["@DATE_SPINE('month', '2026-01-15', '2026-03-14')", '2026-01-15 2026-02-15'],
  [
    "SELECT c_kind FROM (SELECT @STAR(raw.calls, exclude := [id], prefix := 'C_') FROM raw.calls) WHERE c_tons = 0",
    'ferry',
  ],
  [
    "SELECT * FROM (@UNION('all', raw.calls, raw.old_calls)) WHERE id > 2 ORDER BY id",
    '3,ferry 9,yawl',
  ],
])('%s runs', async (query, expected) => {
  const { render } = await compile(oneModel('kind FULL', query));
  const { rows } = await warehouse.query((await render('port.m', { warehouse })).sql);
  expect(rows.join(' ')).toBe(expected);
});

test.each([
  ['\nSELECT @execution_dz', /m\.sql:3: .*@execution_dz.*did you mean "execution_d/],
  ['SELECT @start_ds', /not incremental/],
  ['SELECT @safe_ad(a)', /no macro is named @safe_ad.*"safe_add"/],
  ['SELECT @IF(tons > 1, a)', /"tons" cannot be worked out/],
  ['@DEF(f, x -> @f(x)); SELECT @f(1)', /limit of 100 levels/],
  [`@DEF(a, 1); ${'@DEF(a, @a + @a);'.repeat(40)} SELECT @a`, /limit of \d+ characters/],
  ['SELECT 1; SELECT 2', /second query/],
])('%j is refused', async (query, message) => {
  expect(await refusal(oneModel('kind FULL', query))).toMatch(message);
});

test('statements around the query are hooks, and name the table that is being built', async () => {
  const { context, model } = await compile(
    oneModel(
      'kind FULL',
      `@DEF(who, pilots); USE WAREHOUSE big; SELECT 1 AS id; DELETE FROM port.m;
      @IF(@runtime_stage = 'creating', GRANT SELECT, INSERT ON @this_model TO ROLE @who)`,
    ),
  );
  const self = { database: 'DEV', schema: 'PORT', name: 'ASIDE' };
  const hooks = async (when: 'pre' | 'post', incremental: boolean) =>
    (await renderHooks(context, model('port.m'), when, { incremental, self })).map(
      ({ sql }) => sql,
    );
  expect(await hooks('pre', false)).toEqual(['USE WAREHOUSE big']);
  expect(await hooks('post', true)).toEqual(['DELETE FROM "DEV"."PORT"."ASIDE"']);
  expect((await hooks('post', false))[1]).toBe(
    'GRANT SELECT, INSERT ON "DEV"."PORT"."ASIDE" TO ROLE pilots',
  );
});

test.each([
  ['seen BETWEEN @start_ds AND @end_ds', 1],
  ['c.seen <= @end_date', 1],
  ['seen::DATE BETWEEN @start_ds AND @end_ds', 0],
  ['seen < @end_date + 1', 0],
  ['kind <= @end_ds', 0],
])('a date filter on a timestamp is reported once in a run: %s', async (filter, count) => {
  const { render, said } = await compile(
    oneModel(BY_DAY, `SELECT seen FROM raw.calls c WHERE ${filter}`),
  );
  await render('port.m', { warehouse, window: MAY_2 });
  await render('port.m', { warehouse, window: MAY_2 });
  expect(said.filter((text) => text.includes('@end_dt'))).toHaveLength(count);
});
