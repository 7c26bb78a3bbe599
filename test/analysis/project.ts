import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Manifest } from '../../src/manifest/manifest.js';
import { compileProject } from '../../src/project/compile.js';
import { readSettings } from '../../src/project/settings/index.js';

export const NOW_MS = Date.UTC(2031, 1, 10);

const SOURCES = `
sources:
  - name: transit
    schema: public
    tables:
      - { name: taps, config: { event_time: ts, loaded_at_field: loaded } }
      - { name: fares }
      - { name: zones }
`;

export const dynamic = (sql: string, settings = '') =>
  `{{ config(materialized='dynamic_table', target_lag='1 minute', snowflake_warehouse='w', ${settings}) }}\n${sql}`;

export const incremental = (sql: string, settings = '') =>
  `{{ config(materialized='incremental', ${settings}) }}\n${sql}`;

/** Compiles these models, in which `#taps` is a source and `@name` a ref. */
export async function manifestOf(models: Readonly<Record<string, string>>): Promise<Manifest> {
  const directory = mkdtempSync(join(tmpdir(), 'tidemark-advice-'));
  try {
    mkdirSync(join(directory, 'models'));
    writeFileSync(join(directory, 'models', 'sources.yml'), SOURCES);
    for (const [name, text] of Object.entries(models)) {
      const sql = text
        .replace(/#(\w+)/g, "{{ source('transit', '$1') }}")
        .replace(/@(\w+)/g, "{{ ref('$1') }}");
      writeFileSync(join(directory, 'models', `${name}.sql`), sql);
    }
    const { settings } = readSettings(directory);
    return (await compileProject({ directory, settings, nowMs: NOW_MS })).manifest;
  } finally {
    rmSync(directory, { recursive: true });
  }
}
