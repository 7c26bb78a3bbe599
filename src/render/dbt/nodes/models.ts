import type { Data, HookCode } from '../../../manifest/code.js';
import { findDocumented } from '../../../manifest/documentation.js';
import type { Manifest, Model } from '../../../manifest/manifest.js';
import { isoInstant, parseInstant } from '../../../time/time-text.js';
import { printName } from '../../names.js';
import { type Subject, subjectOfModel } from '../../scope.js';
import { idOfModel, nameOfModel } from './ids.js';
import {
  asRecord,
  asText,
  asTexts,
  checksumOf,
  describeColumns,
  describeConstraints,
  describeInputs,
  findCalledMacros,
  isOn,
  patchPathOf,
  pathInPackage,
} from './parts.js';

/** What dbt gives a model that does not say. */
export const DEFAULT_CONFIG: Data = {
  enabled: true,
  alias: null,
  schema: null,
  database: null,
  group: null,
  incremental_strategy: null,
  unique_key: null,
  full_refresh: null,
  event_time: null,
  on_schema_change: 'ignore',
  on_configuration_change: 'apply',
  meta: {},
  persist_docs: {},
  quoting: {},
  column_types: {},
  grants: {},
  packages: [],
  docs: { show: true, node_color: null },
  contract: { enforced: false, alias_types: true },
};

const describeHooks = (hooks: readonly HookCode[] = []) =>
  hooks.map(({ text, transaction }) => ({ sql: text, transaction, index: null }));

export const withoutNulls = (config: Data): Data =>
  Object.fromEntries(Object.entries(config).filter(([, value]) => value !== null));

function describeConfig({ config: given, model }: Subject) {
  const config = { ...DEFAULT_CONFIG, ...withoutNulls(given) };
  const [docs, contract] = [asRecord(config.docs), asRecord(config.contract)];
  return {
    ...config,
    enabled: true,
    tags: model?.tags ?? asTexts(config.tags),
    meta: asRecord(config.meta),
    full_refresh: config.full_refresh === null ? null : isOn(config.full_refresh),
    docs: { show: isOn(docs.show ?? true), node_color: asText(docs.node_color) },
    contract: {
      enforced: isOn(contract.enforced),
      alias_types: isOn(contract.alias_types ?? true),
    },
    'pre-hook': describeHooks(model?.code.preHooks),
    'post-hook': describeHooks(model?.code.postHooks),
  };
}

/** What every node has, as dbt's manifest spells it. */
export function describeBase(manifest: Manifest, subject: Subject) {
  const { kind, file, fqn, written, model } = subject;
  const name = model ? nameOfModel(model) : subject.name;
  const config = describeConfig(subject);
  const documented = findDocumented(manifest, `${model ? 'model' : kind}:${subject.name}`);
  const body = model?.code.body;
  const rawCode = body && 'template' in body ? body.template.text.trim() : '';
  const stored = manifest.code.documentation?.checksums[file];
  return {
    name,
    fqn: model?.code.version ? [...fqn.slice(0, -1), name, `v${model.code.version.v}`] : fqn,
    unique_id: model ? idOfModel(model) : `${kind}.${subject.package}.${name}`,
    resource_type: kind,
    package_name: subject.package,
    original_file_path: pathInPackage(manifest, subject.package, file),
    path: [
      ...fqn.slice(1, kind === 'snapshot' ? -2 : -1),
      file.slice(file.lastIndexOf('/') + 1),
    ].join('/'),
    patch_path: patchPathOf(manifest, documented),
    database: written?.database ?? manifest.environment.database,
    schema: written?.schema ?? manifest.environment.schema,
    alias: written?.identifier ?? name,
    relation_name: written && model?.build.kind !== 'ephemeral' ? printName(written) : null,
    checksum: stored === undefined ? checksumOf(rawCode) : { name: 'sha256', checksum: stored },
    raw_code: rawCode,
    config,
    unrendered_config: model?.code.declared ?? subject.config,
    tags: config.tags,
    meta: config.meta,
    docs: config.docs,
    group: asText(subject.config.group),
    description: documented?.description ?? '',
    columns: documented ? describeColumns(documented) : (model?.code.columns ?? {}),
  };
}

export function describeSubject(manifest: Manifest, subject: Subject): Data {
  const { kind, model } = subject;
  const base = describeBase(manifest, subject);
  const hooks = [...base.config['pre-hook'], ...base.config['post-hook']].map(({ sql }) => sql);
  const macros = findCalledMacros(manifest, subject.package, [base.raw_code, ...hooks].join('\n'));
  if (kind === 'seed') return { ...base, depends_on: { macros } };
  const { nodes, ...inputs } = describeInputs(manifest, model?.parents ?? [], model?.sources ?? []);
  const compiled = {
    ...base,
    ...inputs,
    metrics: [],
    language: subject.file.endsWith('.py') ? 'python' : 'sql',
    contract: base.config.contract,
    depends_on: { macros, nodes },
  };
  return kind === 'model' ? { ...compiled, ...describeGovernance(manifest, subject) } : compiled;
}

function describeGovernance(manifest: Manifest, { name, config, model }: Subject): Data {
  const properties = findDocumented(manifest, `model:${name}`)?.properties ?? {};
  const version = model?.code.version;
  const latest =
    version &&
    manifest.models.find(({ code }) => code.version?.of === version.of && code.version.latest);
  const asVersion = (v: string | undefined) =>
    v !== undefined && /^\d+$/.test(v) ? Number(v) : (v ?? null);
  const spine = asText(asRecord(properties.time_spine).standard_granularity_column);
  const deprecatedMs = parseInstant(asText(properties.deprecation_date) ?? '');
  return {
    access: asText(config.access ?? properties.access)?.toLowerCase() ?? 'protected',
    group: asText(config.group ?? properties.group),
    constraints: describeConstraints(properties.constraints),
    version: asVersion(version?.v),
    time_spine: spine === null ? null : { standard_granularity_column: spine },
    latest_version: asVersion(latest?.code.version?.v),
    deprecation_date: deprecatedMs === undefined ? null : isoInstant(deprecatedMs),
  };
}

export const describeModel = (manifest: Manifest, model: Model): Data =>
  describeSubject(manifest, subjectOfModel(model));
