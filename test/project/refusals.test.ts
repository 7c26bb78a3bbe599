import { expect, test } from 'vitest';
import { compileProject } from '../../src/project/compile.js';
import { readSettings } from '../../src/project/settings/index.js';
import { projectFolder } from '../support/folders.js';
import { NOW_MS, refusal } from './scratch-project.js';

test.each([
  ['select: cast', 'when: food', /tidemark\.yml:3: .*"cast" matches no model/],
  ['select: cats', "when: 'model:dogs'", /tidemark\.yml:4: .*model:dogs/],
  ['select: cats', "when: 'model:cats'", /tidemark\.yml:4: .*cycle/],
])('a pipeline with %s and %s is refused at its line', async (select, when, message) => {
  const directory = projectFolder({
    'models/cats.sql': 'select 1 as id',
    'tidemark.yml': `pipelines:\n  feed:\n    ${select}\n    ${when}`,
  });
  const { settings } = readSettings(directory);
  await expect(compileProject({ directory, settings, nowMs: NOW_MS })).rejects.toThrow(message);
});

test('a macro of a package that is not installed points to tidemark deps', async () => {
  const files = { 'models/cats.sql': 'select {{ vet.weight() }}' };
  expect(await refusal(files)).not.toMatch(/deps/);
  expect(await refusal({ ...files, 'packages.yml': 'packages: [{ local: ../vet }]' })).toMatch(
    /cats\.sql:1: .*tidemark deps/,
  );
});

test.each(['delete+insert', 'append'])('%s cannot keep to a version_column', async (strategy) => {
  const config = `materialized='incremental', incremental_strategy='${strategy}', unique_key='id', version_column='v'`;
  expect(
    await refusal({ 'models/cats.sql': `{{ config(${config}) }} select 1 as id, 1 as v` }),
  ).toMatch(/cats\.sql:1: version_column does not apply.*merge/);
});
