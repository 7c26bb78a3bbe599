import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {} from '../support/folders.js';
import { type Choices, compile, FEEDS, MICROBATCH, refusal } from './scratch-project.js';

const MODEL = `{{ config(materialized='incremental', unique_key='id') }}
select {{ grams('kg') }}, {{ var('n', 1) }}, '{{ run_started_at }}{{ invocation_id }}' from {{ ref('e') }}, {{ ref('t') }}
{% if is_incremental() %} where at > (select max(at) from {{ this }}) {% endif %}`;
const BASE = {
  'macros/g.sql': '{% macro grams(c) %}{{ c }} * 1000{% endmacro %}',
  'models/e.sql': "{{ config(materialized='ephemeral') }} select 1",
  'models/t.sql': 'select 1',
  'models/m.sql': MODEL,
};
const edited = (old: string, by: string) => ({ 'models/m.sql': MODEL.replaceAll(old, by) });

test.each<[string, boolean, Files, Choices?]>([
  ['line ends', false, edited('\n', '\r\n')],
  ['a comment', false, edited('select', 'select /* why */ {# and how #}  ')],
  ['the clock', false, {}, { nowMs: 0 }],
  ['the environment', false, {}, { environment: { database: 'LIVE', schema: 'marts' } }],
  ["a parent view's SQL", false, { 'models/t.sql': 'select 2' }],
  ['clustering', false, edited("'id'", "'id', cluster_by='at'")],
  ['a var', true, {}, { vars: { n: 2 } }],
  ['a macro', true, { 'macros/g.sql': BASE['macros/g.sql'].replace('1000', '100') }],
  ['an ephemeral parent', true, { 'models/e.sql': BASE['models/e.sql'].replace('1', '2') }],
  ['the incremental branch', true, edited('at >', 'at >=')],
  ['the key', true, edited("'id'", "'pen'")],
])('a change of %s changes the fingerprint: %s', async (_, changes, files, choices) => {
  const [before, after] = [await compile(BASE), await compile({ ...BASE, ...files }, choices)];
  expect(after.model('m').fingerprint !== before.model('m').fingerprint).toBe(changes);
});

test('SQL that only a run can render still counts', async () => {
  const of = async (n: number) =>
    (await compile({ 'models/m.sql': `select 1 {% if execute %} + ${n} {% endif %}` })).model('m');
  expect((await of(1)).fingerprint).not.toBe((await of(2)).fingerprint);
});

test('the version follows the code and not the clock', async () => {
  const versionOf = async (choices: Choices) => (await compile(BASE, choices)).manifest.version;
  expect(await versionOf({ nowMs: 0 })).toBe(await versionOf({}));
  expect(await versionOf({ vars: { n: 3 } })).not.toBe(await versionOf({}));
});

test.each([
  ['with a (n) as (select * from REF), b as (select 1) select * from a, b join REF on true', false],
  [
    "select extract(day from d), a is distinct from b, 'current_date' from REF, lateral flatten(v)",
    false,
  ],
  ['select current_date from REF', true],
  ['select uuid_string()', true],
  ['select * from REF r, raw.pens', true],
  ['select (select max(n) from pens) from REF', true],
  ["select '{{ run_started_at }}'", true],
])('%s is volatile: %s', async (sql, volatile) => {
  const files = {
    'models/t.sql': 'select 1',
    'models/m.sql': sql.replaceAll('REF', "{{ ref('t') }}"),
  };
  expect((await compile(files)).model('m').volatile).toBe(volatile);
});

const ROWS = "select id, fed_at from {{ source('keeper', 'feeds') }}";
const batches = (sql: string, more = '') => ({
  ...FEEDS,
  'models/m.sql': `{{ config(${MICROBATCH}${more}) }}\n${sql}`,
});

test.each([
  [batches(ROWS), 5000],
  [batches(ROWS, ', max_combined_batches=30'), 30],
  [batches(ROWS, ', max_combined_batches=1'), undefined],
  [batches(`${ROWS} limit 5`), undefined],
  [batches(`${ROWS} -- {{ run_started_at }}`), undefined],
  [batches(`${ROWS} -- {{ this }}`), undefined],
  [batches(`${ROWS} -- {{ model.batch.id }}`), undefined],
  [batches(`${ROWS} -- {{ run_query('select 1') }}`), undefined],
  [batches(`${ROWS} {% if is_incremental() %} where id > 0 {% endif %}`), undefined],
])('batches are combined only where that is proved (%#)', async (files, batchesMax) => {
  const { model, render } = await compile(files);
  const { build } = model('m');
  const { shape } = await render('m', { window: { startMs: 0, endMs: 864e5 }, incremental: true });
  const slicing = build.kind === 'incremental' ? build.slicing : undefined;
  expect(slicing?.style === 'microbatch' && slicing.combine).toEqual(
    batchesMax && { shape, batchesMax, truncates: expect.any(Boolean) },
  );
});

test('a proof is read from the cache, and made again when that is damaged', async () => {
  const { directory, manifest } = await compile(batches(ROWS));
  const file = join(directory, '.tidemark/cache/analysis.json');
  const store = (text: string) => writeFileSync(file, text);
  store(readFileSync(file, 'utf8').replace('"proved":true', '"proved":false'));
  expect((await compile({}, { directory })).manifest.models).not.toEqual(manifest.models);
  store('{"pro');
  expect((await compile({}, { directory })).manifest.models).toEqual(manifest.models);
});

test('changed_keys carries its proof, or is refused', async () => {
  const byKey = (sql: string) => ({
    ...FEEDS,
    'models/m.sql': `{{ config(materialized='incremental', incremental_strategy='changed_keys', unique_key='pen') }}
${sql.replace('FEEDS', "{{ source('keeper', 'feeds') }}")}`,
  });
  const { model, render } = await compile(
    byKey('select pen, sum(kg) as kg from FEEDS group by pen'),
  );
  expect(model('m').build).toMatchObject({ strategy: { shareMax: 0.05 } });
  expect(model('m').traits.rows.cuts).toMatchObject({
    shape: (await render('m')).shape,
    inputs: [{ input: 'source:keeper.feeds' }],
  });
  expect(await refusal(byKey('select pen, sum(kg) over () as kg from FEEDS'))).toMatch(
    /m\.sql: changed_keys/,
  );
});
