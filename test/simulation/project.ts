import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Manifest } from '../../src/manifest/manifest.js';
import { compileProject } from '../../src/project/compile.js';
import { readSettings } from '../../src/project/settings/index.js';

/** Shortly before midnight, so that a new batch opens while the faults strike. */
export const START_MS = Date.parse('2031-05-20T23:50Z');
export const BEGIN = '2031-05-18';
export const ASSET = 'gauge-feed';

export const CREATE_SOURCE = [
  'create schema raw',
  'create table raw.readings (id integer, gauge integer, read_at timestamp_ntz, loaded_at timestamp_ntz)',
];

const READINGS = "{{ source('raw', 'readings') }}";
const incremental = (settings: string) => `{{ config(materialized='incremental', ${settings}) }}`;
const microbatch = (more: string) =>
  incremental(`incremental_strategy='microbatch', begin='${BEGIN}', batch_size='day', ${more}`);

/** Each model, and what a rebuild from the source would hold, worked out without Tidemark. */
export const MODELS: Record<string, { sql: string; rebuilt?: string }> = {
  // It has no filter and no key, so a batch that commits twice shows as a second row of its run.
  tally: {
    sql: `${incremental("incremental_strategy='append', full_refresh=false")} select '{{ invocation_id }}'::varchar as run_id`,
  },
  arrivals: {
    sql: `${incremental("incremental_strategy='append', watermark={'column': 'loaded_at'}")} select * from ${READINGS}`,
    rebuilt: 'select * from raw.readings',
  },
  totals: {
    sql: "{{ config(materialized='table') }} select gauge, count(*) as n from {{ ref('arrivals') }} group by 1",
    rebuilt: 'select gauge, count(*) from raw.readings group by 1',
  },
  latest: {
    sql: `${incremental("unique_key='gauge', version_column='id'")} select gauge, id from ${READINGS}
      {% if is_incremental() %} where id > (select coalesce(max(id), 0) from {{ this }}) {% endif %}`,
    rebuilt: 'select gauge, max(id) from raw.readings group by 1',
  },
  combined: {
    sql: `${microbatch("event_time='read_at'")} select id, read_at from ${READINGS}`,
    rebuilt: 'select id, read_at from raw.readings',
  },
  singly: {
    sql: `${microbatch("event_time='read_at', max_combined_batches=1")} select id, read_at from ${READINGS}`,
    rebuilt: 'select id, read_at from raw.readings',
  },
  per_day: {
    sql: `${microbatch("event_time='day'")} select date_trunc('day', read_at) as day, count(*) as n from {{ ref('singly') }} group by 1`,
    rebuilt: "select date_trunc('day', read_at), count(*) from raw.readings group by 1",
  },
};

/** A seed takes some of these beside `tally`: small projects find more per minute than large ones. */
export const FAMILIES = [['arrivals', 'totals'], ['latest'], ['combined'], ['singly', 'per_day']];

const compiled = new Map<string, Promise<Manifest>>();

/** Each `release` is another version of the same models. */
export function manifestOf(models: readonly string[], release: number): Promise<Manifest> {
  const key = `${models.join()} ${release}`;
  const manifest = compiled.get(key) ?? compile(models, release);
  compiled.set(key, manifest);
  return manifest;
}

export function filesOf(models: readonly string[], release = 0): Record<string, string> {
  const pipelines = models.includes('totals')
    ? {
        main: { select: '*', exclude: 'totals', when: ASSET },
        report: { select: 'totals', when: 'model:arrivals' },
      }
    : { main: { select: '*', when: ASSET } };
  const tables = [
    { name: 'readings', config: { event_time: 'read_at' }, loaded_at_field: 'loaded_at' },
  ];
  return {
    'tidemark.yml': JSON.stringify({ name: 'gauges', pipelines }),
    'models/sources.yml': JSON.stringify({ sources: [{ name: 'raw', tables }] }),
    ...Object.fromEntries(models.map((name) => [`models/${name}.sql`, MODELS[name].sql])),
    'models/tally.sql': `${MODELS.tally.sql} where ${release} >= 0`,
  };
}

async function compile(models: readonly string[], release: number): Promise<Manifest> {
  const directory = mkdtempSync(join(tmpdir(), 'tidemark-simulation-'));
  try {
    mkdirSync(join(directory, 'models'));
    for (const [name, text] of Object.entries(filesOf(models, release)))
      writeFileSync(join(directory, name), text);
    const { settings } = readSettings(directory);
    return (await compileProject({ directory, settings, nowMs: START_MS })).manifest;
  } finally {
    rmSync(directory, { recursive: true });
  }
}
