import { didYouMean, InputError } from '../../base/errors.js';
import { reach } from '../graph.js';
import type { Criterion, IndirectSelection, SelectorTree } from './criteria.js';
import { COMPARING_METHODS, createMatcher, hasFixedValues } from './methods.js';
import { buildNodeGraph, type NodeGraph, type Selectable } from './nodes.js';

export interface Evaluation {
  readonly project: Selectable;
  readonly indirect: IndirectSelection;
  /** The keys of the nodes that `state:`, `result:` or `source_status:` stands for, where that is known. */
  readonly compare?: ((criterion: Criterion) => Iterable<string> | undefined) | undefined;
  /** Which criteria are an error if they match nothing. */
  readonly mustMatch: 'all' | 'names' | 'none';
}

/** The keys of the nodes that a selector chooses. */
export function evaluateSelector(tree: SelectorTree, evaluation: Evaluation): Set<string> {
  const evaluate = (part: SelectorTree) => evaluateSelector(part, evaluation);
  if ('method' in tree) return expandCriterion(tree, evaluation);
  if ('union' in tree) return new Set(tree.union.flatMap((part) => [...evaluate(part)]));
  if ('from' in tree) {
    const excluded = evaluate(tree.without);
    return new Set([...evaluate(tree.from)].filter((key) => !excluded.has(key)));
  }
  const [first = [], ...others] = tree.intersection.map(evaluate);
  return new Set([...first].filter((key) => others.every((other) => other.has(key))));
}

function expandCriterion(criterion: Criterion, evaluation: Evaluation): Set<string> {
  const graph = buildNodeGraph(evaluation.project);
  const matched = findMatches(criterion, evaluation);
  const steps = (count: number | 'all') => (count === 'all' ? Infinity : count);
  const below = (depth: number) => reach(matched, (key) => graph.children.get(key), depth);
  const keys = criterion.withNeeds
    ? withNeeds(graph, below(Infinity))
    : new Set([...withNeeds(graph, matched, steps(criterion.up)), ...below(steps(criterion.down))]);
  // A named selector has said for itself which tests it takes.
  if (criterion.method === 'selector') return keys;
  return new Set([
    ...keys,
    ...findIndirectTests(graph, keys, criterion.indirect ?? evaluation.indirect),
  ]);
}

const withNeeds = ({ nodes }: NodeGraph, keys: Iterable<string>, depth?: number) =>
  reach(keys, (key) => nodes.get(key)?.parents, depth);

/** The tests that come with these nodes. */
export function findIndirectTests(
  graph: NodeGraph,
  keys: ReadonlySet<string>,
  indirect: IndirectSelection,
): string[] {
  if (indirect === 'empty') return [];
  const readable = indirect === 'buildable' ? withNeeds(graph, keys) : keys;
  const mayRead = (key: string) =>
    indirect === 'eager' ||
    readable.has(key) ||
    (indirect === 'buildable' && key.startsWith('source:'));
  return [...keys]
    .flatMap((key) => graph.children.get(key) ?? [])
    .filter((key) => key.startsWith('test:') && graph.nodes.get(key)?.parents.every(mayRead));
}

function findMatches(criterion: Criterion, evaluation: Evaluation): string[] {
  const { project, compare, mustMatch } = evaluation;
  const { method, value } = criterion;
  if (method === 'selector')
    return [
      ...evaluateSelector(findSelector(project, value), { ...evaluation, mustMatch: 'none' }),
    ];
  if (COMPARING_METHODS.includes(method)) {
    const keys = compare?.(criterion);
    if (keys) return [...keys];
    throw new InputError(`${method}:${value} compares the project with an earlier state of it`, {
      hint: 'use it on the command line with --state DIR, not in a pipeline or the console',
    });
  }
  const nodes = [...buildNodeGraph(project).nodes.values()];
  const keys = nodes.filter(createMatcher(project, criterion)).map(({ key }) => key);
  const isRequired = mustMatch === 'all' || (mustMatch === 'names' && method === 'fqn');
  if (keys.length > 0 || !isRequired || hasFixedValues(method) || method === 'test_name')
    return keys;
  const term = method === 'fqn' ? value : `${method}:${value}`;
  const known = nodes.flatMap(({ key, type, name, tags }) => [
    type === 'source' ? key : name,
    ...tags.map((tag) => `tag:${tag}`),
  ]);
  throw new InputError(`the selector "${term}" matches no model`, {
    hint: didYouMean(term, known, 'use the name of a model or a folder, or tag:NAME'),
  });
}

export function findSelector({ selectors = [] }: Selectable, name: string): SelectorTree {
  const found = selectors.find((selector) => selector.name === name);
  if (found) return found.tree;
  const names = selectors.map((selector) => selector.name);
  throw new InputError(`no selector is named "${name}"`, {
    hint: didYouMean(name, names, 'define it in selectors.yml'),
  });
}
