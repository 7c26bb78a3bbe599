import { isRecord } from '../../base/is-record.js';
import type { Consumer, Manifest } from '../../manifest/manifest.js';
import { nodesOf } from '../../render/lookup.js';
import type { Project } from '../project.js';
import { asFlag } from './config.js';
import type { DescribedConsumer } from './properties.js';

/** Exposures and the semantic layer. Nothing builds them, but selectors, `graph` and artifacts have them. */
export function readConsumers(
  project: Project,
  manifest: Manifest,
  entries: readonly DescribedConsumer[],
): Consumer[] {
  return entries.flatMap((entry) => {
    const { type, name, home, node, folders } = entry;
    const config = project.rendered(node.get('config'), home.name).mapping();
    if (asFlag(config.enabled ?? true) === false) return [];
    const tags = [node.get('tags').value, config.tags]
      .flat()
      .filter((it) => typeof it === 'string');
    return {
      type,
      name,
      file: node.file,
      fqn: [home.name, ...folders, name],
      tags,
      config,
      parents: [...new Set(findParents(manifest, entry, entries))],
      properties: node.mapping(),
    };
  });
}

function findParents(
  manifest: Manifest,
  { type, node }: DescribedConsumer,
  all: readonly DescribedConsumer[],
): string[] {
  const {
    depends_on: dependsOn,
    model,
    type_params: parameters,
    query_params: query,
  } = node.mapping();
  const called = listTexts([dependsOn, model]).flatMap((call) => resolveCall(manifest, call));
  // A metric names measures and other metrics, at any depth of its parameters.
  const named = new Set(
    listTexts(type === 'metric' ? parameters : isRecord(query) && query.metrics),
  );
  const provides = (other: DescribedConsumer): string[] =>
    other.type === 'metric'
      ? [other.name]
      : other.node
          .get('measures')
          .items()
          .map((measure) => measure.get('name').text());
  const used = all.filter((it) => it.node !== node && provides(it).some((name) => named.has(name)));
  return [...called, ...used.map((it) => `${it.type}:${it.name}`)];
}

function listTexts(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(listTexts) : [];
}

/** `ref('a')`, `ref('package', 'a', v=2)`, `source('a', 'b')` or `metric('a')`, as a node's key. */
function resolveCall(manifest: Manifest, call: string): string[] {
  const [, kind, list = ''] = /\b(ref|source|metric)\s*\(([^)]*)\)/.exec(call) ?? [];
  const [names = '', version] = list
    .split(/,\s*v(?:ersion)?\s*=/)
    .map((it) => it.replace(/['"\s]/g, ''));
  const parts = names.split(',');
  if (kind === undefined) return [];
  if (kind !== 'ref')
    return [`${kind}:${kind === 'source' ? parts.join('.') : (parts.at(-1) ?? '')}`];
  const found = nodesOf(manifest)
    .referable.get(parts.at(-1) ?? '')
    ?.find(({ code }) => {
      if (parts.length > 1 && code.package !== parts[0]) return false;
      return version === undefined ? (code.version?.latest ?? true) : code.version?.v === version;
    });
  return found ? [`model:${found.name}`] : [];
}
