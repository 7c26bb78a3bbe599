import { expect, test } from 'vitest';
import { describeGraph } from '../../src/render/dbt/nodes/index.js';
import { compile } from '../project/scratch-project.js';

const FILES = {
  'dbt_project.yml': 'name: zoo\nversion: 2.1.0',
  'macros/m.sql': '{% macro one() %}1{% endmacro %}',
  'models/docs.md': '{% docs key %} The key of {{ target.type }}. {% enddocs %}',
  'models/cats.sql':
    "select {{ one() }} as id, '{{ builtins.ref.config.dependencies.zoo.version }}' as v from {{ source('keeper', 'pens') }}\n",
  'models/p.yml': `
sources: [{ name: keeper, description: Kept., loader: hand, tables: [{ name: pens }] }]
models:
  - name: cats
    description: "{{ doc('lost') }}"
    columns:
      - { name: id, description: "{{ doc('key') }}", config: { meta: { pii: true } }, tests: [not_null] }
exposures: [{ name: map, type: dashboard, depends_on: [ref('cats')] }]`,
};

test('the graph has tests, exposures, code and descriptions', async () => {
  const { manifest, warnings, sql } = await compile(FILES);
  const { nodes, sources, exposures } = describeGraph(manifest);
  expect(await sql('cats')).toContain("'2.1.0'");
  expect(warnings).toEqual([expect.stringMatching(/p\.yml:5: no docs block is named "lost"/)]);
  expect(sources['source.zoo.keeper.pens']).toMatchObject({
    source_description: 'Kept.',
    loader: 'hand',
  });
  expect(exposures['exposure.zoo.map']).toMatchObject({
    depends_on: { nodes: ['model.zoo.cats'] },
  });
  expect(Object.values(nodes)).toMatchObject([
    {
      raw_code: FILES['models/cats.sql'].trim(),
      columns: { id: { description: 'The key of snowflake.', config: { meta: { pii: true } } } },
      depends_on: { macros: ['macro.zoo.one'], nodes: ['source.zoo.keeper.pens'] },
    },
    {
      name: 'not_null_cats_id',
      attached_node: 'model.zoo.cats',
      test_metadata: { name: 'not_null' },
    },
  ]);
});

test('a description is no part of the version', async () => {
  const edited = { ...FILES, 'models/docs.md': '{% docs key %}Another.{% enddocs %}' };
  expect((await compile(edited)).manifest.version).toBe((await compile(FILES)).manifest.version);
});
