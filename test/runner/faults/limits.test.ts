import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { InputError } from '../../../src/base/errors.js';
import { compileProject } from '../../../src/project/compile.js';
import { readSettings } from '../../../src/project/settings/index.js';
import { assetUpdatedEvent, updatesIn } from '../../../src/runner/triggers/events/index.js';
import { parseRequest } from '../../../src/runner/records/run-request.js';
import { projectFolder } from '../../support/folders.js';
import { world } from '../../support/world.js';

const PROJECT = { 'tidemark.yml': 'name: big', 'models/a.sql': 'select 1 as n' };

async function compile(files, change = (directory: string): unknown => directory) {
  const directory = projectFolder({ ...PROJECT, ...files });
  change(directory);
  return compileProject({ directory, settings: readSettings(directory).settings, nowMs: 0 });
}
const model = (sql: string) => compile({ 'models/a.sql': sql });
const when = (condition: string) =>
  compile({ 'tidemark.yml': `name: big\npipelines: { p: { select: a, when: ${condition} } }` });
const event = async (update, more = {}) =>
  updatesIn(readSettings(projectFolder(PROJECT)).settings, {
    ...assetUpdatedEvent(update),
    ...more,
  });

/** Thirty lines that would expand to 9^30 values. */
const ALIASES = Array.from(
  { length: 30 },
  (_, at) =>
    `k${at}: &k${at} [${Array(9)
      .fill(at === 0 ? 'x' : `*k${at - 1}`)
      .join(', ')}]`,
).join('\n');

// Unrefused, most of these would outlast the test's timeout or its memory.
test.each([
  [
    'a model file',
    /a\.sql.*64 MiB/,
    () => compile({}, (folder) => truncateSync(join(folder, 'models/a.sql'), 2 ** 26 + 1)),
  ],
  [
    'template steps',
    /a\.sql.*20,000,000 steps/,
    () =>
      model(
        '{% set l = range(100000) | list %}{% for a in l %}{% for b in l %}{% endfor %}{% endfor %}',
      ),
  ],
  ['template text', /a\.sql.*16,000,000 characters/, () => model("{{ 'x' * 10000000000 }}")],
  [
    'template calls',
    /a\.sql.*limit/,
    () => model('{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}'),
  ],
  [
    'template nesting',
    /a\.sql.*100 levels/,
    () => model(`{{ ${'('.repeat(50_000)}1${')'.repeat(50_000)} }}`),
  ],
  ['aliases in a property file', /p\.yml.*alias/, () => compile({ 'models/p.yml': ALIASES })],
  ['aliases in the settings', /tidemark\.yml.*alias/, () => compile({ 'tidemark.yml': ALIASES })],
  [
    'condition nesting',
    /tidemark\.yml.*16 deep/,
    () => when(`${'{ any: ['.repeat(17)}x${'] }'.repeat(17)}`),
  ],
  [
    'assets in a condition',
    /tidemark\.yml.*250/,
    () => when(`[${Array.from({ length: 251 }, (_, at) => `a${at}`).join()}]`),
  ],
  [
    'an event',
    /limit is 262144/,
    () => event({ asset: 'a', id: '1' }, { note: 'x'.repeat(2 ** 18) }),
  ],
  ['an asset’s name', /255 characters/, () => event({ asset: 'a'.repeat(256), id: '1' })],
  [
    'an execution’s input',
    /98304 bytes/,
    async () => parseRequest({ select: 'x'.repeat(96 * 1024) }),
  ],
])('past the limit on %s, there is a refusal that names it', async (_, message, attempt) => {
  const error = await attempt().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(`${error.message} ${error.hint}`).toMatch(message);
});

test('past the limit on batches in a run, the model fails before its first', async () => {
  const site = await world({
    ...PROJECT,
    'models/a.sql': `{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='at',
      begin='1031-05-20', batch_size='hour') }} select current_timestamp() as at`,
  });
  expect((await site.run()).models[0].errors[0].message).toMatch(
    /batches to run, and the limit is 200000/,
  );
  expect(site.logged.filter(({ window }) => window)).toEqual([]);
});
