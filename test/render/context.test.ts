import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { openEmbeddedWarehouse } from '../../src/adapters/duckdb/index.js';
import { lineInFile, renderHooks, renderRunHooks } from '../../src/render/index.js';
import { withSession } from '../../src/runner/ports/warehouse.js';
import { compile, FEEDS, MICROBATCH, refusal } from '../project/scratch-project.js';
import { projectFolder } from '../support/folders.js';

afterEach(() => vi.unstubAllEnvs());

const DAY = { startMs: Date.UTC(2026, 4, 2), endMs: Date.UTC(2026, 4, 3) };
const CUT =
  "fed_at >= '2026-05-02 00:00:00'::timestamp_ntz and fed_at < '2026-05-03 00:00:00'::timestamp_ntz";

test.each([
  ['{{ this }} {{ this.name }} {{ target.type }}', 'dev.public.m m snowflake'],
  ['{{ this.include(database=false).quote(identifier=true) }}', 'public."m"'],
  ["{{ this.incorporate(path={'identifier': 'x'}) }}", 'dev.public.x'],
  ["{{ api.Relation.create(schema='s', identifier='t') }}", 's.t'],
  ['{{ this is mapping }} {{ this.get("metadata").type }}', 'True SnowflakeRelation'],
  ["{{ api.Column('a', 'varchar', 9).data_type }}", 'character varying(9)'],
  ["{{ var('nope', none) }} {{ var('constructor', 1) }} {{ var.has_var('nope') }}", 'None 1 False'],
  [
    "{{ config(meta={'a': 2}) }}{{ config.get('meta').a }} {{ model.config.materialized }}",
    '2 view',
  ],
  ['{{ fromjson("[1]") }} {{ fromjson("{", 7) }} {{ tojson({"a": none}) }}', '[1] 7 {"a": null}'],
  ['{{ fromyaml("a: [1, b]").a }} {{ toyaml({"a": 1}) | trim }}', "[1, 'b'] a: 1"],
  [
    '{{ zip([1, 2], "a") | list }} {{ set([1, 1]) | length }} {{ 1 | as_number + 1 }}',
    "[(1, 'a')] 1 2",
  ],
  [
    '{{ run_started_at.year }} {{ modules.datetime.date.today() }} {{ invocation_id }}',
    '2026 2026-05-20 run-1',
  ],
  ["{{ dbt.datediff('a', 'b', datepart='day') }}", 'datediff(day, a, b)'],
  ["{{ context['local_md5']('') | truncate(4, true, '') }}", 'd41d'],
])('%s', async (template, expected) => {
  const { sql } = await compile({ 'models/m.sql': `select ${template}` });
  expect(await sql('m')).toBe(`select ${expected}`);
});

test('a no-break space is a space, except in a string', async () => {
  const { render } = await compile({ 'models/m.sql': "select\u00a0'a\u00a0b'" });
  expect((await render('m')).sql).toBe("select 'a\u00a0b'");
});

test('names print as written and are stored exactly', async () => {
  const { sql, model, manifest } = await compile({
    'dbt_project.yml': 'name: zoo\nquoting: { identifier: true }',
    'models/s.yml': `sources: [{ name: k, database: Raw, quoting: { schema: true }, tables: [{ name: t, identifier: order }] }]`,
    'models/Owls.sql': "select * from {{ this }}, {{ source('k', 't') }}",
  });
  expect(await sql('Owls')).toBe('select * from dev.public."Owls", Raw."k"."ORDER"');
  expect(model('Owls').relation).toEqual({ database: 'DEV', schema: 'PUBLIC', name: 'Owls' });
  expect(manifest.sources[0]?.relation).toEqual({ database: 'RAW', schema: 'k', name: 'ORDER' });
});

test('a project overrides naming, ref and dbt macros', async () => {
  const { sql } = await compile({
    'macros/o.sql': `
{% macro generate_schema_name(custom, node) %} {{ custom or node.fqn[1] }} {% endmacro %}
{% macro generate_alias_name(custom=none, node=none) %}{{ return('t_' ~ dbt.default__generate_alias_name(custom, node)) }}{% endmacro %}
{% macro ref(name) %}{{ return(builtins.ref(name).include(database=false)) }}{% endmacro %}
{% macro snowflake__type_string() %}varchar(9){% endmacro %}`,
    'models/birds/owls.sql': 'select 1',
    'models/m.sql': "select {{ dbt.type_string() }} from {{ ref('owls') }}",
  });
  expect(await sql('m')).toBe('select varchar(9) from birds.t_owls');
});

test('a package has its own models, vars and macros, which the project can override', async () => {
  const dispatching = (name: string) =>
    `{% macro ${name}() %}{{ adapter.dispatch('${name}', 'vet')() }}{% endmacro %}{% macro default__${name}() %}theirs{% endmacro %}`;
  const { sql, model } = await compile(
    {
      'dbt_project.yml':
        'name: zoo\nvars: { vet: { b: root }, c: root }\nmodels: { vet: { +schema: clinic } }',
      'macros/o.sql': '{% macro default__dose() %}ours{% endmacro %}',
      'models/visits.sql':
        "select {{ vet.dose() }}, {{ vet.fee() }} from {{ ref('vet', 'visits') }}",
      'dbt_packages/vet/dbt_project.yml': `name: vet\nvars: { a: own, b: own, c: own, t: "{{ this.name }}" }`,
      'dbt_packages/vet/macros/m.sql': dispatching('dose') + dispatching('fee'),
      'dbt_packages/vet/models/visits.sql':
        "select {{ var('a') }} {{ var('b') }} {{ var('c') }} {{ var('t') }}",
    },
    { vars: { c: 'flag' } },
  );
  expect(await sql('visits')).toBe('select ours, theirs from dev.public_clinic.visits');
  expect(await sql('vet.visits')).toBe('select own root flag visits');
  expect(model('visits').parents).toEqual(['vet.visits']);
});

test('a setting made from `this` or a ref gets the final name', async () => {
  const { model } = await compile({
    'models/m.sql': "{{ config(schema='x', post_hook='delete from ' ~ this) }} select 1",
  });
  expect(model('m').code.postHooks[0]?.text).toBe('delete from dev.public_x.m');
});

test('a batch cuts its inputs, replaced or not, and keeps one shape', async () => {
  const { sql, render } = await compile({
    ...FEEDS,
    'models/m.sql': `{{ config(${MICROBATCH}) }}{% set f = source('keeper', 'feeds') %}
select * from {{ f }}, {{ f.render() }}, {{ source('keeper', 'pens') }}, {{ this }}`,
  });
  expect(await sql('m', { window: DAY })).toBe(
    `select * from (select * from dev.keeper.feeds where ${CUT}), dev.keeper.feeds, dev.keeper.pens, dev.public.m`,
  );
  const self = { database: 'DEV', schema: 'S', name: 'aside' };
  const replaced = { window: DAY, self, inputs: { 'source:keeper.feeds': '(select $$a$$)' } };
  expect(await sql('m', replaced)).toBe(
    `select * from (select * from (select $$a$$) where ${CUT}), (select $$a$$), dev.keeper.pens, "DEV"."S"."aside"`,
  );
  const other = await render('m', { window: { startMs: 0, endMs: 1 } });
  expect((await render('m', replaced)).shape).toBe(other.shape);
});

test('a template that reads its batch has no shape', async () => {
  const { render } = await compile({
    'models/m.sql': `{{ config(${MICROBATCH}) }} select {{ model.batch.id }}, {{ model.batch.event_time_start.strftime('%d') }}, {{ model.config.__dbt_internal_microbatch_event_time_end }}`,
  });
  const sql = 'select 20260502, 02, 2026-05-03 00:00:00+00:00';
  expect(await render('m', { window: DAY })).toEqual({ sql, shape: undefined, header: [] });
});

test('hooks and headers become single statements', async () => {
  const { context, model, render } = await compile({
    'dbt_project.yml': `name: zoo\non-run-end: "{% for r in results %}log {{ r.node.name }} {{ r.status }} {{ schemas }};{% endfor %}"`,
    'models/m.sql': `{{ config(sql_header='set a = 1;', pre_hook=['one {{ this.name }}; two', ' -- none', before_begin('three')]) }}
{% call set_sql_header(config) %} set b = 2 {% endcall %} select 1; -- done`,
  });
  expect(await render('m')).toMatchObject({ sql: 'select 1', header: ['set b = 2', 'set a = 1'] });
  expect(await renderHooks(context, model('m'), 'pre', { incremental: false })).toEqual([
    { sql: 'one m', transaction: true },
    { sql: 'two', transaction: true },
    { sql: 'three', transaction: false },
  ]);
  const result = {
    kind: 'model',
    name: 'm',
    status: 'success',
    startedAtMs: 0,
    durationMs: 5,
    message: '',
  } as const;
  const { statements } = await renderRunHooks(context, 'end', [result]);
  expect(statements.map(({ sql }) => sql)).toEqual(["log m success ['public']"]);
});

test('env_var keeps the process out of the manifest', async () => {
  vi.stubEnv('FEEDER_TOKEN', 'kipper-4242');
  const inSql = { 'models/m.sql': "select '{{ env_var('FEEDER_TOKEN', 'none') }}'" };
  const local = await compile(inSql);
  expect(await local.sql('m')).toContain('kipper-4242');
  expect(JSON.stringify(local.manifest)).not.toContain('kipper');

  const aws = { account: '1', region: 'r' };
  const deployed = await compile(inSql, { environment: { aws } });
  expect(await deployed.sql('m')).toBe("select 'none'");
  expect(deployed.warnings.join()).toMatch(/FEEDER_TOKEN.*not deployed/);
  const listed = await compile(inSql, { environment: { aws, env: { FEEDER_TOKEN: 'x' } } });
  expect(await listed.sql('m')).toBe("select 'x'");

  const inSetting = "{{ config(query_tag=env_var('FEEDER_TOKEN')) }} select 1";
  expect(await refusal({ 'models/m.sql': inSetting })).toMatch(/secret in a setting/);
  expect(await refusal({ 'models/m.sql': "{{ env_var('DBT_ENV_SECRET_A', '') }}" })).toMatch(
    /secret/,
  );
});

test('a line of rendered SQL maps back to its line in the file', async () => {
  const { model, render } = await compile({
    'macros/m.sql': '{% macro two() %}first_of_macro,\nsecond_of_macro,{% endmacro %}',
    'models/e.sql': "{{ config(materialized='ephemeral') }}\nselect 1",
    'models/m.sql': [
      "{{ config(\nmaterialized='table') }}",
      'select',
      "{% for c in ['a', 'b'] -%}",
      '  sum({{ c }}) as total,',
      '{%- endfor %}',
      '  {{ two() }}',
      '  {# a note #} last',
      "from {{ ref('e') }} x",
      'group by all',
    ].join('\n'),
  });
  const { sql } = await render('m');
  const lineOf = (text: string) =>
    lineInFile(model('m'), sql, sql.split('\n').findLastIndex((line) => line.includes(text)) + 1);
  expect(['select', 'sum(b)', 'second_of', 'last', 'from', 'group'].map(lineOf)).toEqual([
    3, 5, 7, 8, 9, 10,
  ]);
});

test("meta and a project's own settings are as exact as vars", async () => {
  const reads = [
    ["config.get('meta')", "{'rate': 2.0, 10: 'a', 2: 'b', 'own': 3.0}"],
    ['model.meta[10]', 'a'],
    ['model.columns.c.meta if execute', "{10: 1.0, 2: 'b'}"],
    ["config.get('bare')", '4.0'],
    ['model.config.bands', "{10: 'a', 2: 'b'}"],
    ["config.get('big', 0) + 1", '1234567890123456790'],
    ["graph.nodes['model.zoo.m'].meta.rate if execute", '2.0'],
  ];
  const { sql } = await compile({
    'dbt_project.yml':
      'name: zoo\nmodels: { zoo: { +meta: { rate: 2.0 }, bare: 4.0, +bands: { 10: a, 2: b } } }',
    'models/p.yml': `models:
      - name: m
        meta: { 10: a, 2: b }
        config: { big: 1234567890123456789 }
        columns: [{ name: c, meta: { 10: 1.0, 2: b } }]`,
    'models/m.sql': `{{ config(meta={'own': 3.0}) }}select $$${reads.map(([read]) => `{{ ${read} }}`).join('|')}$$`,
  });
  const place = { directory: projectFolder(), database: 'dev', schema: 'public' };
  const embedded = await openEmbeddedWarehouse(place);
  onTestFinished(() => embedded.close());
  const rendered = await withSession(embedded, { tag: { kind: 'test' } }, (warehouse) =>
    sql('m', { warehouse }),
  );
  expect(rendered).toBe(`select $$${reads.map(([, text]) => text).join('|')}$$`);
});
