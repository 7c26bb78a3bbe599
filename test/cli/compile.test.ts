import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import compile from '../../src/cli/commands/compile/index.js';
import { bikes } from './bikes.js';

test('writes each branch and test, and opens neither the warehouse nor the state', async () => {
  const project = await bikes({
    'models/log.sql': `{{ config(materialized='incremental', file_format='delta') }}
select 1 as id {% if is_incremental() %} where false {% endif %}`,
    'models/log.yml': 'models: [{ name: log, columns: [{ name: id, data_tests: [not_null] }] }]',
    'target/manifest.json': '{}',
  });
  const path = (file) => join(project.directory, 'target', file);
  const read = (file) => readFileSync(path(`tidemark/${file}.sql`), 'utf8');
  const { ignored } = await project.json(compile);
  expect(project.opened).toEqual(new Set());
  expect(ignored).toEqual([expect.stringContaining('file_format')]);
  expect(read('models/rides')).toMatch(/2031-05-10.*2031-05-11/s);
  expect([read('models/log'), read('incremental/log')].map((sql) => sql.includes('false'))).toEqual(
    [false, true],
  );
  expect(read('tests/not_null_log_id')).toMatch(/id.* is null/i);

  rmSync(join(project.directory, 'models/leaderboard.sql'));
  project.write({ 'tidemark.yml': 'name: bikes' });
  await project.json(compile);
  expect(
    ['tidemark/models/leaderboard.sql', 'manifest.json'].map((file) => existsSync(path(file))),
  ).toEqual([false, true]);
});

test("a template's question is answered, or else said to be open", async () => {
  const asking = (
    table,
  ) => `{% if execute %}{% set n = run_query('select count(*) from ' ~ ${table}).rows[0][0] %}{% endif %}
select {{ n or 0 }} as n`;
  const project = await bikes({
    'models/known.sql': asking("source('raw', 'rides')"),
    'models/unbuilt.sql': `-- depends_on: {{ ref('rides') }}\n${asking("ref('rides')")}`,
  });
  const { warnings } = await project.json(compile);
  const read = (name) =>
    readFileSync(join(project.directory, `target/tidemark/models/${name}.sql`), 'utf8');
  expect([read('known'), read('unbuilt')]).toEqual([
    expect.stringContaining('select 1 as n'),
    expect.stringContaining('select 0 as n'),
  ]);
  expect(warnings).toEqual([expect.stringMatching(/^unbuilt is written without/)]);
});
