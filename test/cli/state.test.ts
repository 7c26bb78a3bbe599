import { expect, test } from 'vitest';
import { commandLineOn } from '../support/command-line.js';
import { writeFiles } from '../support/folders.js';

const properties = (columns) => `models:
  - { name: rooms, versions: [{ v: 1, defined_in: rooms }], config: { contract: { enforced: true } }, columns: [${columns}] }`;

test('state:modified sees the macros of hooks, tests, removed models and broken contracts', async () => {
  const project = commandLineOn({
    'macros/note.sql': '{% macro note() %} select 1 {% endmacro %}',
    'models/hooked.sql': "{{ config(post_hook='{{ note() }}') }} select 1 as n",
    'models/gone.sql': 'select 1 as n',
    'models/rooms.sql': 'select 1 as n',
    'models/p.yml': properties('{ name: n, data_type: int }'),
    'tests/kept.sql': "select * from {{ ref('hooked') }} where n > 1",
    'tests/edited.sql': "select * from {{ ref('rooms') }} where n > 1",
  });
  await project.run('run');
  writeFiles(project.directory, {
    'macros/note.sql': '{% macro note() %} select 2 {% endmacro %}',
    'models/gone.sql': '{{ config(enabled=false) }}',
    'tests/edited.sql': "select * from {{ ref('rooms') }} where n > 0",
  });
  const { code, stderr, runs } = await project.json('run', '--select', 'state:modified');
  expect(runs[0].models.map(({ name, status }) => `${name} ${status}`)).toEqual([
    'hooked succeeded',
    'tests:other failed',
  ]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/no longer built: gone/)]);

  writeFiles(project.directory, { 'models/p.yml': properties('{ name: m, data_type: int }') });
  const broken = await project.json('run', '--select', 'state:modified');
  expect([broken.code, broken.error.message]).toEqual([2, expect.stringContaining('N is removed')]);
});
