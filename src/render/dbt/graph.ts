import type { Data } from '../../manifest/code.js';
import type { Manifest, Model, Source } from '../../manifest/manifest.js';
import { isoInstant } from '../../time/time-text.js';
import {
  asDict,
  dateTimeValue,
  Dict,
  fromJs,
  hostFunction,
  hostObject,
  toText,
  type Value,
} from '../../template/index.js';
import { memoized, nodesOf } from '../lookup.js';
import { printName } from '../names.js';
import { ANY_WINDOW, type RenderScope, type Subject, subjectOfModel } from '../scope.js';

const idOfModel = ({ type, code, name }: Model) => `${type}.${code.package}.${name}`;
const idOfSource = ({ code, name }: Source) => `source.${code.package}.${name}`;

/** A node as dbt's manifest has it. */
export function describeSubject(manifest: Manifest, subject: Subject): Data {
  const { kind, name, file, fqn, config, written, model } = subject;
  const { models, sources } = nodesOf(manifest);
  const tags = model?.tags ?? config.tags ?? [];
  const meta = config.meta ?? {};
  return {
    name,
    fqn,
    tags,
    meta,
    unique_id: `${kind}.${subject.package}.${name}`,
    resource_type: kind,
    package_name: subject.package,
    original_file_path: file,
    path: [...fqn.slice(1, -1), file.slice(file.lastIndexOf('/') + 1)].join('/'),
    database: written?.database ?? manifest.environment.database,
    schema: written?.schema ?? manifest.environment.schema,
    alias: written?.identifier ?? name,
    relation_name: written ? printName(written) : null,
    config: { enabled: true, ...config, tags, meta },
    columns: model?.code.columns ?? {},
    description: '',
    language: 'sql',
    version: model?.code.version?.v ?? null,
    depends_on: {
      macros: [],
      nodes: [
        ...(model?.parents ?? []).flatMap((it) => models.get(it) ?? []).map(idOfModel),
        ...(model?.sources ?? []).flatMap((it) => sources.get(it) ?? []).map(idOfSource),
      ],
    },
  };
}

export const describeModel = (manifest: Manifest, model: Model): Data =>
  describeSubject(manifest, subjectOfModel(model));

function describeSource(source: Source): Data {
  const { written, config, columns = {} } = source.code;
  const [group, name] = source.name.split(/\.(.*)/s);
  return {
    name,
    config,
    columns,
    source_name: group,
    unique_id: idOfSource(source),
    resource_type: 'source',
    package_name: source.code.package,
    database: written.database,
    schema: written.schema,
    identifier: written.identifier,
    relation_name: printName(written),
    loaded_at_field: source.loadedAt?.field ?? null,
    tags: source.tags,
    meta: config.meta ?? {},
  };
}

const wholeGraph = memoized((manifest: Manifest) => ({
  nodes: new Map(manifest.models.map((it) => [idOfModel(it), describeModel(manifest, it)])),
  sources: new Map(manifest.sources.map((it) => [idOfSource(it), describeSource(it)])),
}));

/** As in dbt, it is empty until `execute` is true. */
export function graph({ context, reading, answers }: RenderScope): Value {
  reading.deferred = true;
  const empty = { nodes: {}, sources: {}, exposures: {}, metrics: {}, groups: {} };
  return fromJs(answers ? { ...empty, ...wholeGraph(context.manifest) } : empty);
}

const BATCH_ID_LENGTHS: Readonly<Record<string, number>> = { year: 4, month: 6, hour: 11 };

function batchOf({ options, subject, reading, unlinked }: RenderScope): Value {
  reading.batch = true;
  const build = subject.model?.build;
  const sliced = build?.kind === 'incremental' ? build.slicing?.unit : undefined;
  // While its settings are read, any model may turn out to have batches.
  const [window, unit] = unlinked ? [ANY_WINDOW, 'day'] : [options.window, sliced];
  if (!window || !unit) return null;
  const id = isoInstant(window.startMs).replaceAll('-', '');
  return fromJs({
    id: id.slice(0, BATCH_ID_LENGTHS[unit] ?? 8),
    event_time_start: dateTimeValue(window.startMs, { utc: true }),
    event_time_end: dateTimeValue(window.endMs, { utc: true }),
  });
}

/** The older spelling of the batch's bounds, as settings. */
export function batchSetting(scope: RenderScope, name: string): Value | undefined {
  const bound = /^__dbt_internal_microbatch_(event_time_(?:start|end))$/.exec(name)?.[1];
  return bound === undefined ? undefined : asDict(batchOf(scope))?.get(bound);
}

/** A dict with some members that are worked out, and noted, only when they are read. */
function watched(name: string, dict: Dict, special: (key: string) => Value | undefined): Value {
  const member = (key: string) => {
    const value = special(key);
    return value === undefined ? dict.get(key) : value;
  };
  const methods: Readonly<Record<string, Value>> = {
    get: hostFunction('get', ['key', 'default?'], (key, or) => member(toText(key)) ?? or ?? null),
  };
  const find = (key: string) => (key === 'get' ? methods.get : member(key));
  return hostObject(name, find, { asDict: () => dict, text: () => toText(dict) });
}

export function modelValue(scope: RenderScope): Value {
  const node = asDict(fromJs(describeSubject(scope.context.manifest, scope.subject))) ?? new Dict();
  return watched('model', node, (key) => {
    if (key === 'batch') return batchOf(scope);
    if (key === 'depends_on') scope.reading.deferred = true;
    if (key !== 'config') return undefined;
    return watched('config', asDict(node.get(key)) ?? new Dict(), (setting) => {
      scope.reading.settings.add(setting);
      return batchSetting(scope, setting);
    });
  });
}
