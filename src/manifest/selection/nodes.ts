import type { Data } from '../code.js';
import type { Consumer, Manifest, Model, Source, Test } from '../manifest.js';

/** The part of a manifest that selectors see. */
export type Selectable = Pick<Manifest, 'models' | 'sources'> &
  Partial<Pick<Manifest, 'tests' | 'consumers' | 'selectors' | 'code'>>;

/** Anything that a selector can name. */
export interface GraphNode {
  /** `model:NAME`, `source:NAME`, `test:NAME`, `exposure:NAME` and so on. */
  readonly key: string;
  /** dbt's resource type. */
  readonly type: Model['type'] | Consumer['type'] | 'source' | 'test' | 'unit_test';
  readonly name: string;
  readonly fqn: readonly string[];
  readonly file: string;
  readonly tags: readonly string[];
  readonly config: Data;
  /** Keys. */
  readonly parents: readonly string[];
  readonly model?: Model;
  readonly test?: Test;
}

export interface NodeGraph {
  readonly nodes: ReadonlyMap<string, GraphNode>;
  readonly children: ReadonlyMap<string, readonly string[]>;
}

const graphs = new WeakMap<Selectable, NodeGraph>();

export function buildNodeGraph(project: Selectable): NodeGraph {
  const known = graphs.get(project);
  if (known) return known;
  const { models, sources, tests = [], consumers = [] } = project;
  const nodes = new Map(
    [...sources.map(sourceNode), ...models.map(modelNode)].map((node) => [node.key, node]),
  );
  for (const node of [...tests.map((it) => testNode(it, nodes)), ...consumers.map(consumerNode)])
    nodes.set(node.key, node);
  const children = new Map([...nodes.keys()].map((key): [string, string[]] => [key, []]));
  for (const { key, parents } of nodes.values())
    for (const parent of parents) children.get(parent)?.push(key);
  graphs.set(project, { nodes, children });
  return { nodes, children };
}

const inputKeys = (models: readonly string[], sources: readonly string[]): string[] => [
  ...models.map((name) => `model:${name}`),
  ...sources.map((name) => `source:${name}`),
];

function modelNode(model: Model): GraphNode {
  const { name, type, fqn, file, tags, build, code } = model;
  const strategy =
    build.kind === 'incremental' ? build.strategy.name.replace('window', 'microbatch') : undefined;
  const config = {
    materialized: type === 'seed' ? type : build.kind,
    incremental_strategy: strategy,
    ...code.config,
    tags,
  };
  const parents = inputKeys(model.parents, model.sources);
  return { key: `model:${name}`, type, name, fqn, file, tags, config, parents, model };
}

function sourceNode({ name, tags, code, file = '', fqn }: Source): GraphNode {
  return {
    key: `source:${name}`,
    type: 'source',
    name,
    fqn: fqn ?? [code.package, ...name.split('.')],
    file,
    tags,
    config: code.config,
    parents: [],
  };
}

function testNode(test: Test, inputs: ReadonlyMap<string, GraphNode>): GraphNode {
  const { name, file, tags, severity, code } = test;
  const parents = inputKeys(test.models, test.sources);
  // A source's tests have its tags. A model's tests are reached through the model.
  const target = code.body.style === 'generic' ? inputs.get(code.body.target) : undefined;
  return {
    key: `test:${name}`,
    type: test.scope === 'unit' ? 'unit_test' : 'test',
    name,
    fqn: [code.package, ...file.split('/').slice(1, -1), name],
    file,
    tags: target?.type === 'source' ? [...tags, ...target.tags] : tags,
    config: { materialized: 'test', ...code.config, severity },
    parents,
    test,
  };
}

function consumerNode({ type, name, fqn, file, tags, config, parents }: Consumer): GraphNode {
  return { key: `${type}:${name}`, type, name, fqn, file, tags, config, parents };
}
