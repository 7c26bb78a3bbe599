import type { Reach } from '../../../src/manifest/traits.js';
import { type Choices, compile } from '../scratch-project.js';
import type { Files } from '../../support/folders.js';

export const MERGE = "materialized='incremental', unique_key='id'";
export const APPEND = "materialized='incremental'";
export const DAILY =
  "materialized='incremental', incremental_strategy='microbatch', event_time='ts', begin='2026-05-01', batch_size='day'";

const SOURCES = `
sources:
  - name: raw
    tables:
      - { name: sales, config: { event_time: ts } }
      - { name: refunds }
      - { name: items, columns: [{ name: item, data_tests: [unique] }] }
`;

/** `#name` is a source, `@@name` a model, THIS the model itself, and `[[a ELSE b]]` is `a` on a later run. */
export const template = (sql: string): string =>
  sql
    .replace(/#(\w+)/g, "{{ source('raw', '$1') }}")
    .replace(/@@(\w+)/g, "{{ ref('$1') }}")
    .replaceAll('THIS', '{{ this }}')
    .replace(/\[\[([^]*?)\]\](?!\])/g, (_, branches: string) => {
      const [later, first = ''] = branches.split(' ELSE ');
      return `{% if is_incremental() %} ${later} {% else %} ${first} {% endif %}`;
    });

export const modelFile = (config: string, sql: string) =>
  config.startsWith('MODEL') ? `${config};\n${sql}` : `{{ config(${config}) }}\n${template(sql)}`;

export const compileShop = (files: Files, choices?: Choices) =>
  compile({ 'models/sources.yml': SOURCES, ...files }, choices);

export async function traitsOf(config: string, sql: string, more: Files = {}, choices?: Choices) {
  const { manifest } = await compileShop(
    { 'models/m.sql': modelFile(config, sql), ...more },
    choices,
  );
  const model = manifest.models.find(({ file }) => file === 'models/m.sql');
  if (!model) throw new Error('the model is missing');
  return model.traits;
}

/** The reach's query, with `read` in each place for an input. */
export const printReach = (reach: Reach, read: (table: string, rows: string) => string): string =>
  reach.kind === 'all'
    ? 'all'
    : reach.query
        .map((part) =>
          typeof part === 'string' ? part : read(part.input.replace(/.*[:.]/, ''), part.rows),
        )
        .join('');
