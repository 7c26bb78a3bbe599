// A project as dbt's `graph` and `manifest.json` describe it.
import { mergeMappings } from '../../../base/yaml-tags.js';
import type { Data, MacroCode } from '../../../manifest/code.js';
import { findDocumented } from '../../../manifest/documentation.js';
import type { Consumer, Manifest, Source } from '../../../manifest/manifest.js';
import { memoized } from '../../lookup.js';
import { printName } from '../../names.js';
import { idOfConsumer, idOfMacro, idOfSource, idsByKey, isUnitTest } from './ids.js';
import { describeModel } from './models.js';
import {
  asRecord,
  asText,
  describeColumns,
  describeInputs,
  findCalledMacros,
  patchPathOf,
  pathInPackage,
} from './parts.js';
import { describeTest } from './tests.js';

export function describeFreshness(given: unknown) {
  const { warn_after: warn, error_after: error, filter } = asRecord(given);
  const limit = (it: unknown) => ({
    count: asText(asRecord(it).count) === null ? null : Number(asRecord(it).count),
    period: asText(asRecord(it).period),
  });
  return { warn_after: limit(warn), error_after: limit(error), filter: asText(filter) };
}

export function describeSource(manifest: Manifest, source: Source) {
  const { written, config, package: home } = source.code;
  const [group = '', name = ''] = source.name.split(/\.(.*)/s);
  const documented = findDocumented(manifest, `source:${source.name}`);
  const [own, shared] = [documented?.properties ?? {}, documented?.parent?.properties ?? {}];
  const file = pathInPackage(manifest, home, source.file ?? '');
  const freshness = [shared, asRecord(shared.config), config, own]
    .map((it) => it.freshness)
    .reduce(
      (all, next) => (next === undefined ? all : next && { ...asRecord(all), ...asRecord(next) }),
      {},
    );
  return {
    name,
    source_name: group,
    unique_id: idOfSource(source),
    resource_type: 'source',
    package_name: home,
    path: file,
    original_file_path: file,
    fqn: source.fqn ?? [home, group, name],
    database: written.database,
    schema: written.schema,
    identifier: written.identifier,
    relation_name: printName(written),
    quoting: { database: null, schema: null, identifier: null, column: null, ...written.quoting },
    loader: asText(shared.loader) ?? '',
    loaded_at_field: source.loadedAt?.field ?? null,
    freshness: freshness === null ? null : describeFreshness(freshness),
    description: documented?.description ?? '',
    source_description: documented?.parent?.description ?? '',
    columns: describeColumns(documented),
    tags: source.tags,
    meta: asRecord(config.meta),
    source_meta: asRecord(shared.meta),
    config: { ...config, enabled: true, freshness: describeFreshness(freshness) },
  };
}

/** dbt writes out each short form, and gives what is missing as none. */
function describeMetric({ filter = null, type_params: given }: Data): Data {
  const parameters = asRecord(given);
  const inFull = (key: string) => {
    const input = parameters[key] ?? null;
    return [
      key,
      input && {
        filter: null,
        alias: null,
        ...(typeof input === 'string' ? { name: input } : asRecord(input)),
      },
    ] as const;
  };
  const absent = { expr: null, window: null, grain_to_date: null, cumulative_type_params: null };
  const inputs = Object.fromEntries(['measure', 'numerator', 'denominator'].map(inFull));
  return { filter, type_params: { ...absent, ...parameters, ...inputs } };
}

function describeConsumer(manifest: Manifest, consumer: Consumer): Data {
  const { type, name, fqn, tags, parents, properties } = consumer;
  const named = (kind: string) =>
    parents.flatMap((key) => (key.startsWith(kind) ? key.slice(kind.length) : []));
  const { refs, sources } = describeInputs(manifest, named('model:'), named('source:'));
  const file = pathInPackage(manifest, fqn[0] ?? '', consumer.file);
  const meta = mergeMappings(properties.meta, consumer.config.meta);
  return {
    ...(type === 'exposure'
      ? { owner: { name: null, email: null, ...asRecord(properties.owner) } }
      : properties),
    ...(type === 'metric' && describeMetric(properties)),
    ...Object.fromEntries(
      ['type', 'label', 'maturity', 'url'].map((key) => [key, asText(properties[key])]),
    ),
    name,
    fqn,
    tags,
    meta,
    refs,
    sources,
    unique_id: idOfConsumer(consumer),
    resource_type: type,
    package_name: fqn[0],
    path: file.split('/').slice(1).join('/'),
    original_file_path: file,
    description: findDocumented(manifest, `${type}:${name}`)?.description ?? '',
    config: { enabled: true, tags, meta },
    depends_on: { macros: [], nodes: parents.flatMap((key) => idsByKey(manifest).get(key) ?? []) },
  };
}

export function describeMacro(manifest: Manifest, macro: MacroCode): Data {
  const documented = findDocumented(manifest, `macro:${macro.package}.${macro.name}`);
  const file = pathInPackage(manifest, macro.package, macro.file);
  const listed = documented?.properties.arguments;
  return {
    name: macro.name,
    unique_id: idOfMacro(macro),
    resource_type: 'macro',
    package_name: macro.package,
    path: file,
    original_file_path: file,
    patch_path: patchPathOf(manifest, documented),
    macro_sql: macro.text,
    depends_on: {
      macros: findCalledMacros(manifest, macro.package, macro.text).filter(
        (id) => id !== idOfMacro(macro),
      ),
    },
    description: documented?.description ?? '',
    meta: asRecord(documented?.properties.meta),
    docs: { show: true, node_color: null },
    arguments: (Array.isArray(listed) ? listed : []).map(asRecord).map((it) => ({
      name: asText(it.name) ?? '',
      type: asText(it.type),
      description: asText(it.description) ?? '',
    })),
  };
}

const describeGroups = ({ code: { documentation } }: Manifest): Data[] =>
  Object.entries(documentation?.entries ?? {})
    .filter(([key]) => key.startsWith('group:'))
    .map(([key, { package: home, file, description, properties }]) => ({
      name: key.slice('group:'.length),
      unique_id: key.replace(':', `.${home}.`),
      resource_type: 'group',
      package_name: home,
      path: file,
      original_file_path: file,
      description,
      owner: asRecord(properties.owner),
    }));

export const byId = (nodes: readonly Data[]): Record<string, Data> =>
  Object.fromEntries(nodes.map((node) => [String(node.unique_id), node]));

export const describeGraph = memoized((manifest: Manifest) => {
  const { models, sources, tests, consumers = [] } = manifest;
  const consumersOf = (wanted: Consumer['type']) =>
    byId(
      consumers.filter(({ type }) => type === wanted).map((it) => describeConsumer(manifest, it)),
    );
  const describeTests = (unit: boolean) =>
    tests.filter((test) => isUnitTest(test) === unit).map((it) => describeTest(manifest, it));
  return {
    nodes: byId([...models.map((it) => describeModel(manifest, it)), ...describeTests(false)]),
    sources: byId(sources.map((it) => describeSource(manifest, it))),
    exposures: consumersOf('exposure'),
    metrics: consumersOf('metric'),
    semantic_models: consumersOf('semantic_model'),
    saved_queries: consumersOf('saved_query'),
    groups: byId(describeGroups(manifest)),
    unit_tests: byId(describeTests(true)),
  };
});
