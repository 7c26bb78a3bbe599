import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inOrder } from '../../src/project/link/order.js';
import { withOwners } from '../../src/project/link/test-owners.js';
import { compile, FEEDS, refusal } from './scratch-project.js';

const from = (...names: string[]) =>
  `select 1 as id from ${names.map((name) => `{{ ref('${name}') }}`).join(', ')}`;

test.each([
  [
    { 'models/a.sql': from('b'), 'models/b.sql': from('c'), 'models/c.sql': from('b') },
    /cycle: b → c → b/,
  ],
  [{ 'models/a.sql': from('a') }, /a → a.*this/],
  [
    { 'models/a.sql': `\n${from('otetrs')}`, 'models/otters.sql': 'select 1' },
    /a\.sql:2.*"otters"/,
  ],
  [
    { 'models/a.sql': from('b'), 'models/b.sql': '{{ config(enabled=false) }}{{ x() }}' },
    /disabled/,
  ],
  [{ ...FEEDS, 'models/a.sql': "{{ source('keeper', 'feed') }}" }, /"keeper.feeds"/],
  [
    { 'models/a.sql': 'select 1', 'models/x/a.sql': 'select 1' },
    /x\/a\.sql: models\/a\.sql is named/,
  ],
  [
    { 'models/a.sql': 'select 1', 'models/b.sql': "{{ config(alias='A') }} select 1" },
    /builds "DEV"/,
  ],
  [{ 'models/a.sql': 'select 1 {% if true %}; select 2 {% endif %}' }, /more than one statement/],
  [{ 'models/a.sql': '-- later' }, /no query/],
  [
    { 'models/a.sql': 'select 1', 'macros/m.sql': '{% macro m() %}\n{{ 1 + }}{% endmacro %}' },
    /m\.sql:2/,
  ],
  [{ 'models/a.sql': "select {{ var('age') }}" }, /a\.sql:1.*"age".*--vars/],
  [{ 'models/a.sql': 'select {{ nope() }}' }, /a\.sql:1.*nope/],
  [
    { 'models/a.sql': 'select 1', 'models/p.yml': 'models: { name: a }' },
    /p\.yml:1.*must be a list/,
  ],
])('a broken project is refused (%#)', async (files, message) => {
  expect(await refusal(files)).toMatch(message);
});

test('parents come from both branches, from hooks and from comments', async () => {
  const { model } = await compile({
    ...Object.fromEntries(['b', 'c', 'd'].map((name) => [`models/${name}.sql`, 'select 1'])),
    'models/a.sql': `{{ config(materialized='incremental', post_hook="delete from {{ ref('a') }} using {{ ref('d') }}") }}
-- depends_on: {{ ref('b') }}
select 1 {% if is_incremental() %} from {{ ref('c') }} {% endif %}`,
  });
  expect(model('a').parents).toEqual(['b', 'c', 'd']);
});

test('a Python model and a custom materialization keep their places in the graph', async () => {
  const { model } = await compile({
    'macros/m.sql': "{% materialization stream, adapter='snowflake' %}{% endmaterialization %}",
    'models/a.sql': 'select 1',
    'models/learn.py': 'def model(dbt, session):\n    return dbt.ref("a")',
    'models/flow.sql': `{{ config(materialized='stream') }} ${from('a')}`,
    'models/child.sql': from('learn'),
  });
  expect([model('learn').parents, model('child').build.kind]).toEqual([['a'], 'view']);
  expect([model('flow').parents, model('flow').code.custom?.role]).toEqual([
    ['a'],
    'materialization',
  ]);
});

test('ref finds a version, and the latest without one', async () => {
  const { sql } = await compile({
    'models/p.yml':
      'models: [{ name: pens, latest_version: 1, versions: [{ v: 1, defined_in: old }, { v: 2 }] }]',
    'models/old.sql': 'select 1',
    'models/pens_v2.sql': 'select 2',
    'models/m.sql': "select {{ ref('pens') }}, {{ ref('pens', v=2) }}",
  });
  expect(await sql('m')).toBe('select dev.public.pens_v1, dev.public.pens_v2');
});

test('a test runs with its own model unless another must come later', async () => {
  const points = (to: string) => `{ relationships: { to: "ref('${to}')", field: id } }`;
  const project = await compile({
    'models/a.sql': 'select 1 as id',
    'models/b.sql': from('a'),
    'models/z.sql': 'select 1 as id',
    'models/off.sql': '{{ config(enabled=false) }}',
    'models/p.yml': `models:
  - name: a
    columns:
      - { name: id, tests: [unique, ${['z', 'b', 'a', 'off', 'gone'].map(points).join(', ')}] }`,
  });
  expect(project.manifest.tests.map((it) => [it.name, it.owner, it.scope, it.uniqueOn])).toEqual([
    ['unique_a_id', 'a', 'batch', 'id'],
    ['relationships_a_id', 'a', 'batch', undefined],
    ['relationships_a_id_2', 'b', 'table', undefined],
    ['relationships_a_id_3', 'a', 'table', undefined],
  ]);
  expect(project.manifest.models.map(({ name }) => name)).toEqual(['z', 'a', 'b']);
  expect(project.warnings).toEqual([expect.stringMatching(/p\.yml:4.*"gone"/)]);
});

test('a test on an ephemeral model runs with a model that is built', async () => {
  const ephemeral = (sql: string) => `{{ config(materialized='ephemeral') }} ${sql}`;
  const checked = (name: string) => `{ name: ${name}, columns: [{ name: id, tests: [not_null] }] }`;
  const { manifest } = await compile({
    'models/root.sql': ephemeral('select 1 as id'),
    'models/middle.sql': ephemeral(from('root')),
    'models/built.sql': from('middle'),
    'models/leaf.sql': ephemeral(from('built')),
    'models/p.yml': `models: [${checked('root')}, ${checked('leaf')}]`,
  });
  expect(manifest.tests).toMatchObject([
    { models: ['leaf', 'built'], owner: 'built', scope: 'table' },
    { models: ['root'], owner: 'built', scope: 'table' },
  ]);
});

async function samples() {
  const files = { 'models/a.sql': 'select 1', 'tests/t.sql': from('a') };
  const project = await compile(files);
  return { model: project.model('a'), check: project.test('t') };
}

test('any tests on any graph leave an order in which each owner is last', async () => {
  const { model, check } = await samples();
  const pairs = fc.array(fc.tuple(fc.nat(7), fc.nat(7)), { maxLength: 12 });
  const groups = fc.array(fc.uniqueArray(fc.nat(7), { minLength: 1, maxLength: 3 }), {
    maxLength: 10,
  });
  const property = fc.property(pairs, groups, (edges, read) => {
    const models = Array.from({ length: 8 }, (_, n) => {
      const parents = edges.filter(([a, b]) => a === n && b < n).map(([, b]) => `m${b}`);
      return { ...model, name: `m${n}`, parents };
    });
    const tests = read.map((ns) => ({
      ...check,
      models: ns.map((n) => `m${n}`),
      owner: `m${ns[0]}`,
    }));
    const result = withOwners(models, tests);
    const position = (name?: string) => result.models.findIndex((it) => it.name === name);
    for (const { models: names, owner } of result.tests) {
      expect(position(owner)).toBe(Math.max(...names.map(position)));
    }
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test('a chain of 20,000 models needs no deep stack', async () => {
  const { model } = await samples();
  const chain = Array.from({ length: 20_000 }, (_, n) => ({
    ...model,
    name: `m${n}`,
    parents: [`m${n + 1}`],
  }));
  expect(inOrder(chain).at(-1)?.name).toBe('m0');
});
