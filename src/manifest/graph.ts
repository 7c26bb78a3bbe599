import type { InputName } from './build.js';
import type { Input, Manifest, Model, Source } from './manifest.js';

export interface Graph {
  readonly models: ReadonlyMap<string, Model>;
  readonly sources: ReadonlyMap<string, Source>;
  readonly children: ReadonlyMap<string, readonly string[]>;
}

const graphs = new WeakMap<Manifest['models'], Graph>();

export function graphOf({ models, sources }: Pick<Manifest, 'models' | 'sources'>): Graph {
  const known = graphs.get(models);
  if (known) return known;
  const children = new Map(models.map(({ name }): [string, string[]] => [name, []]));
  for (const { name, parents } of models) {
    for (const parent of parents) children.get(parent)?.push(name);
  }
  const graph = {
    models: new Map(models.map((model) => [model.name, model])),
    sources: new Map(sources.map((source) => [source.name, source])),
    children,
  };
  graphs.set(models, graph);
  return graph;
}

/** `names` and all that `next` leads to from them within `depth` steps. */
export function reach(
  names: Iterable<string>,
  next: (name: string) => readonly string[] | undefined,
  depth = Infinity,
): Set<string> {
  const found = new Set(names);
  for (let frontier = [...found], step = 0; frontier.length > 0 && step < depth; step++) {
    frontier = frontier
      .flatMap((name) => next(name) ?? [])
      .filter((name) => !found.has(name) && found.add(name));
  }
  return found;
}

export const withAncestors = (graph: Graph, names: Iterable<string>, depth?: number): Set<string> =>
  reach(names, (name) => graph.models.get(name)?.parents, depth);

export const withDescendants = (
  graph: Graph,
  names: Iterable<string>,
  depth?: number,
): Set<string> => reach(names, (name) => graph.children.get(name), depth);

export const modelsNamed = (graph: Graph, names: Iterable<string>): Model[] =>
  [...names].flatMap((name) => graph.models.get(name) ?? []);

/** It stores no rows: reading it reads its parents. */
export const isTransparent = ({ build }: Model): boolean =>
  build.kind === 'view' || build.kind === 'ephemeral';

export function inputNamed(graph: Graph, name: InputName): Input | undefined {
  const bare = name.slice(name.indexOf(':') + 1);
  return name.startsWith('model:') ? graph.models.get(bare) : graph.sources.get(bare);
}
