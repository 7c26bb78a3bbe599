import { expect, test } from 'vitest';
import { selectTests } from '../../src/manifest/test-selectors.js';
import { compile } from '../project/scratch-project.js';

const FILES = {
  'models/cats.sql': "{{ config(tags='furry') }} select 1 as id",
  'models/eels.sql': 'select 1 as id',
  'models/p.yml': `models:
  - { name: cats, columns: [{ name: id, tests: [unique, not_null] }] }
  - { name: eels, columns: [{ name: id, tests: [unique] }] }`,
  'tests/fed.sql': "select * from {{ ref('cats') }} where id < 0",
};

test.each([
  ['test_type:singular', 'fed'],
  ['cats,test_type:generic', 'not_null_cats_id unique_cats_id'],
  ['test_name:unique', 'unique_cats_id unique_eels_id'],
  ['tag:furry,test_name:unique fed', 'fed unique_cats_id'],
  ['test_type:unit', ''],
])('%s selects the tests %j', async (selector, names) => {
  const { manifest } = await compile(FILES);
  const chosen = selectTests(manifest, { select: [selector], exclude: [] }).map(({ name }) => name);
  expect(chosen.sort().join(' ')).toBe(names);
});

test.each(['test_type:odd', 'cats,dogs'])('%s is refused', async (selector) => {
  const { manifest } = await compile(FILES);
  expect(() => selectTests(manifest, { select: [selector], exclude: [] })).toThrow(/odd|dogs/);
});
