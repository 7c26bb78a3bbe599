import { createHash } from 'node:crypto';
import { toPlain } from '../base/yaml-tags.js';
import type { Data } from '../manifest/code.js';
import type { Manifest } from '../manifest/manifest.js';
import { byId, describeGraph, describeMacro } from '../render/dbt/nodes/index.js';
import { idsByKey } from '../render/dbt/nodes/ids.js';
import { asRecord, asTexts, pathInPackage } from '../render/dbt/nodes/parts.js';
import { describeInvocation, type Invocation } from './metadata.js';

interface RenderedNode {
  readonly folder: string;
  readonly name: string;
  readonly sql: string;
}

const OVERVIEW =
  'Choose a model or a source on the left. To write this page, add a docs block named `__overview__`.';

/** `manifest.json`. `rendered` has the SQL of some models and tests. */
export function createManifestFile(
  manifest: Manifest,
  invocation: Invocation,
  rendered: readonly RenderedNode[] = [],
) {
  const compiled = new Map(
    rendered.map(({ folder, name, sql }) => [
      idsByKey(manifest).get(`${folder === 'tests' ? 'test' : 'model'}:${name}`),
      sql,
    ]),
  );
  const graph = toPlain(describeGraph(manifest)) as ReturnType<typeof describeGraph>;
  const { nodes, sources, exposures, groups, unit_tests: unitTests } = graph;
  const all = Object.entries({ ...nodes, ...sources, ...exposures, ...unitTests });
  const ids = new Set(all.map(([id]) => id));
  const parents = all.map(
    ([id, node]) =>
      [id, asTexts(asRecord(node.depends_on).nodes).filter((it) => ids.has(it))] as const,
  );
  const children = new Map(all.map(([id]): [string, string[]] => [id, []]));
  for (const [id, own] of parents) for (const parent of own) children.get(parent)?.push(id);
  const withSql = (node: Data): Data => {
    const sql = compiled.get(String(node.unique_id));
    return sql === undefined || node.resource_type === 'seed'
      ? node
      : { ...node, compiled: true, compiled_code: sql };
  };
  const { package: project, macros } = manifest.code;
  const membersOf = (group: unknown) =>
    all.filter(([, node]) => node.group === group).map(([id]) => id);
  return {
    metadata: {
      ...describeInvocation('manifest/v12', invocation),
      project_name: project,
      project_id: createHash('md5').update(project).digest('hex'),
      send_anonymous_usage_stats: false,
      adapter_type: 'snowflake',
    },
    nodes: byId(Object.values(nodes).map(withSql)),
    sources,
    macros: byId(macros.map((macro) => toPlain(describeMacro(manifest, macro)) as Data)),
    docs: describeBlocks(manifest),
    exposures,
    groups,
    unit_tests: unitTests,
    // Only dbt's semantic layer can give these in the form that the schema asks for.
    metrics: {},
    semantic_models: {},
    saved_queries: {},
    selectors: {},
    disabled: {},
    parent_map: Object.fromEntries(parents),
    child_map: Object.fromEntries(children),
    group_map: Object.fromEntries(
      Object.values(groups).map(({ name }) => [String(name), membersOf(name)]),
    ),
  };
}

function describeBlocks(manifest: Manifest) {
  // dbt's docs site opens on this block.
  const overview = { package: 'dbt', name: '__overview__', file: 'overview.md', text: OVERVIEW };
  return byId(
    [overview, ...(manifest.code.documentation?.blocks ?? [])].map(
      ({ package: home, name, file, text }) => ({
        name,
        unique_id: `doc.${home}.${name}`,
        resource_type: 'doc',
        package_name: home,
        path: file.slice(file.lastIndexOf('/') + 1),
        original_file_path: pathInPackage(manifest, home, file),
        block_contents: text,
      }),
    ),
  );
}
