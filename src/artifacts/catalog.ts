import { findDocumented } from '../manifest/documentation.js';
import type { Input, Manifest } from '../manifest/manifest.js';
import type { Questions } from '../render/contract.js';
import { idsByKey } from '../render/dbt/nodes/ids.js';
import type { CatalogEntry } from '../sql-text/catalog.js';
import { qualified } from '../sql-text/quoting.js';
import { QueryError } from '../base/errors.js';
import { describeInvocation, type Invocation } from './metadata.js';

const TYPES = {
  table: 'BASE TABLE',
  view: 'VIEW',
  dynamic_table: 'DYNAMIC TABLE',
  stream: 'STREAM',
};

/** `catalog.json`: the tables and columns that exist. A database that cannot be read is one of its `errors`. */
export async function createCatalog(
  manifest: Manifest,
  invocation: Invocation,
  warehouse: Pick<Questions, 'inspect'>,
) {
  const models = manifest.models.filter(({ build }) => build.kind !== 'ephemeral');
  const relations = [...models, ...manifest.sources].map(({ relation }) => relation);
  const found = new Map<string, CatalogEntry>();
  const errors: string[] = [];
  for (const database of new Set(relations.map((relation) => relation.database))) {
    try {
      for (const entry of await warehouse.inspect(
        relations.filter((it) => it.database === database),
      ))
        found.set(qualified(entry.relation), entry);
    } catch (error) {
      if (!(error instanceof QueryError)) throw error;
      errors.push(`${database}: ${error.message}`);
    }
  }
  const describe = (kind: string, inputs: readonly Input[]) =>
    Object.fromEntries(
      inputs.flatMap(({ name, relation }) => {
        const [id = '', entry] = [
          idsByKey(manifest).get(`${kind}:${name}`),
          found.get(qualified(relation)),
        ];
        const comment = findDocumented(manifest, `${kind}:${name}`)?.description ?? null;
        return entry ? [[id, { unique_id: id, ...describeEntry(entry, comment) }] as const] : [];
      }),
    );
  return {
    metadata: describeInvocation('catalog/v1', invocation),
    nodes: describe('model', models),
    sources: describe('source', manifest.sources),
    errors: errors.length > 0 ? errors : null,
  };
}

function describeEntry(
  { relation, kind, columns, rowCount }: CatalogEntry,
  comment: string | null,
) {
  const stat = (id: string, label: string, value: number | boolean, include: boolean) => ({
    [id]: { id, label, value, include, description: null },
  });
  return {
    metadata: { ...relation, type: TYPES[kind], comment, owner: null },
    columns: Object.fromEntries(
      columns.map(({ name, type }, at) => [name, { name, type, index: at + 1, comment: null }]),
    ),
    stats: {
      ...stat('has_stats', 'Has Stats?', rowCount !== undefined, false),
      ...(rowCount !== undefined && stat('row_count', 'Row Count', rowCount, true)),
    },
  };
}
