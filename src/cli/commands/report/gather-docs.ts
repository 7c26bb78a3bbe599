import { type OutputColumn, traceColumns } from '../../../analysis/index.js';
import { InputError, ModelError } from '../../../base/errors.js';
import { isRecord } from '../../../base/is-record.js';
import type { InputName } from '../../../manifest/build.js';
import { findDocumented } from '../../../manifest/documentation.js';
import type { Manifest, Model } from '../../../manifest/manifest.js';
import { ephemeralName } from '../../../render/names.js';
import { renderOwnOffline } from '../../../render/offline.js';
import type { CatalogEntry } from '../../../sql-text/catalog.js';
import { foldName, qualified } from '../../../sql-text/quoting.js';
import type { ColumnDocs, Docs } from './docs.js';
import type { Entry } from './entries.js';

type Known = Map<InputName, NonNullable<ReturnType<Docs['get']>>>;
type Traced = Pick<ColumnDocs, 'name' | 'from'>;

const isSameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** Each entry's columns: those of its table, of its query and of its properties. `entries` have parents first. */
export async function gatherDocs(
  manifest: Manifest,
  entries: readonly Entry[],
  catalog: readonly CatalogEntry[],
): Promise<Docs> {
  const tables = new Map(catalog.map(({ relation, columns }) => [qualified(relation), columns]));
  const docs: Known = new Map();
  for (const entry of entries) {
    const { id, node, model } = entry;
    const stored = tables.get(qualified(node.relation)) ?? [];
    const outputs = model ? await traceModel(manifest, model) : [];
    const traced = outputs.flatMap((output) => resolveColumn(output, entry, docs));
    const declared = Object.values(node.code.columns ?? {}).flatMap(readDeclared);
    const { description, columns: described = [] } = findDocumented(manifest, id) ?? {};
    const lists = [traced, stored, declared, described] as const;
    const names = new Map(lists.flat().map(({ name }) => [name.toLowerCase(), name]));
    const columns = [...names.values()].map((name): ColumnDocs => {
      const isIt = (column: { readonly name: string }) => isSameName(column.name, name);
      const own = declared.find(isIt);
      return {
        name: own?.name ?? asTyped(name),
        type: stored.find(isIt)?.type.toLowerCase() ?? own?.type,
        description: described.find(isIt)?.description,
        from: traced.find(isIt)?.from,
      };
    });
    docs.set(id, { description, columns });
  }
  return docs;
}

/** A name that needs no quotes reads better in lower case. */
const asTyped = (name: string): string =>
  /^[A-Z_][A-Z\d_$]*$/.test(name) ? name.toLowerCase() : name;

function readDeclared(column: unknown): ColumnDocs[] {
  if (!isRecord(column) || typeof column.name !== 'string') return [];
  const { name, data_type: type } = column;
  return [{ name, type: typeof type === 'string' ? type : undefined }];
}

/** Nothing, for a query that only a run can render or that is not understood. */
async function traceModel(manifest: Manifest, model: Model): Promise<readonly OutputColumn[]> {
  if (model.type === 'seed' || model.build.kind === 'unsupported') return [];
  try {
    const { sql, reading } = await renderOwnOffline(manifest, model);
    const lineage = reading.deferred ? undefined : await traceColumns(sql);
    return !lineage || 'error' in lineage ? [] : lineage.columns;
  } catch (error) {
    if (error instanceof InputError || error instanceof ModelError) return [];
    throw error;
  }
}

function findInput({ reads }: Entry, table: readonly string[]): Entry | undefined {
  return reads.find(({ kind, name, node: { relation } }) => {
    const parts =
      kind === 'ephemeral'
        ? [foldName(ephemeralName(name))]
        : [relation.database, relation.schema, relation.name];
    return parts.slice(-table.length).join('.') === table.join('.');
  });
}

/** A star stands for the known columns of its inputs, which also say whose an unqualified name is. */
function resolveColumn(output: OutputColumn, entry: Entry, docs: Known): Traced[] {
  const { name, sources, except = [] } = output;
  const from = sources.flatMap(({ table, column, isCertain }) => {
    const input = findInput(entry, table)?.id;
    if (!input) return [];
    const known = (docs.get(input)?.columns ?? []).map((each) => each.name);
    if (column === '*') return known.map((each) => ({ input, column: each }));
    const spelt = known.find((each) => isSameName(each, column));
    return (spelt ?? isCertain) ? { input, column: spelt ?? asTyped(column) } : [];
  });
  if (name !== '*') return name === null ? [] : [{ name, from }];
  return from
    .filter(({ column }) => !except.some((left) => isSameName(left, column)))
    .map(({ column }) => ({
      name: column,
      from: from.filter((source) => isSameName(source.column, column)),
    }));
}
