import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { initProject } from '../../../src/cli/commands/init/project.js';
import { compileProject } from '../../../src/project/compile.js';
import { readSettings } from '../../../src/project/settings/index.js';
import { settingsJsonSchema } from '../../../src/project/settings/json-schema.js';
import { folderWith } from './project.js';

const nowMs = Date.UTC(2027, 0, 1);

async function initialized(files: Record<string, string>) {
  const directory = folderWith(files);
  const result = await initProject(directory, nowMs);
  const { settings, warnings } = readSettings(directory, 'prod');
  expect(warnings).toEqual([]);
  return { ...result, directory, settings };
}

test('an empty folder becomes a project that compiles for its placeholder environment', async () => {
  const { directory, settings, created } = await initialized({});
  const { manifest, warnings } = await compileProject({ directory, settings, nowMs });
  expect(manifest.models.map(({ name }) => name)).toEqual(['raw_visits', 'visits', 'daily_visits']);
  expect(warnings).toEqual([]);
  expect(created).toContain('cdk.json');
});

test('a dbt project gains its settings, and a pipeline on the sources that it reads', async () => {
  const { directory, settings } = await initialized({
    'dbt_project.yml': 'name: quay\nmodel-paths: [sql]',
    'sql/sources.yml': `sources:
      - { name: raw, tables: [{ name: ships }, { name: unread }] }
      - { name: met, database: weather, tables: [{ name: tides }] }`,
    'sql/m.sql': "select * from {{ source('raw', 'ships') }}, {{ source('met', 'tides') }}",
  });
  expect(readdirSync(directory).sort()).toEqual([
    '.github',
    '.gitignore',
    '.tidemark',
    'cdk.json',
    'dbt_project.yml',
    'sql',
    'tidemark.yml',
  ]);
  expect(settings).toMatchObject({
    name: 'quay',
    pipelines: [
      { when: { any: ['snowflake://weather/met/tides', 'snowflake://analytics/raw/ships'] } },
    ],
  });
});

test('a SQLMesh project waits on the tables that no model builds', async () => {
  const { settings, created } = await initialized({
    'models/m.sql': 'MODEL (name port.m, kind FULL);\nselect ship_id from raw.ships',
  });
  expect(created).toEqual([
    'tidemark.yml',
    'cdk.json',
    '.gitignore',
    '.github/workflows/tidemark.yml',
  ]);
  expect(settings.pipelines[0]?.when).toEqual({ any: ['snowflake://analytics/raw/ships'] });
});

test('a project that does not compile yet still gets its settings', async () => {
  const { settings, warnings } = await initialized({
    'models/m.sql': "select * from {{ ref('gone') }}",
  });
  expect(settings.pipelines[0]?.cron).toBe('@daily');
  expect(warnings).toEqual([expect.stringContaining('gone')]);
});

test('nothing is overwritten, and a second time adds nothing', async () => {
  const { directory, kept } = await initialized({
    '.gitignore': 'mine\r\n/target\r\n**/node_modules/',
  });
  expect([kept, readFileSync(join(directory, '.gitignore'), 'utf8')]).toEqual([
    ['.gitignore'],
    'mine\r\n/target\r\n**/node_modules/\r\n.tidemark/\r\ncdk.out/\r\n',
  ]);
  expect(await initProject(directory, nowMs)).toMatchObject({ created: [], extended: [] });
});

test('the JSON Schema offers the keys of each level, with their help', () => {
  const schema = JSON.stringify(settingsJsonSchema());
  for (const key of ['pipelines', 'skip_unchanged', 'access_url', 'sweep_every', 'stop_reason']) {
    expect(schema).toContain(`"${key}":{"description":`);
  }
});
