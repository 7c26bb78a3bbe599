import { InputError } from '../base/errors.js';
import type { Model, Source } from './manifest.js';
import {
  type Criterion,
  type IndirectSelection,
  listCriteria,
  parseSelectors,
  splitWords,
} from './selection/criteria.js';
import {
  evaluateSelector,
  type Evaluation,
  findIndirectTests,
  findSelector,
} from './selection/evaluate.js';
import { buildNodeGraph, type GraphNode, type Selectable } from './selection/nodes.js';

export interface Selection {
  /** Without any, everything. Spaces unite, and commas intersect. */
  readonly select: readonly string[];
  readonly exclude: readonly string[];
  /** By default `eager`: every test that reads a selected model. */
  readonly indirect?: IndirectSelection | undefined;
  readonly compare?: Evaluation['compare'];
}

/** The selected sources, models, tests and exposures. Models come after their parents. */
export function selectNodes(project: Selectable, selection: Selection): GraphNode[] {
  const { select, exclude, compare, indirect = 'eager' } = selection;
  if (select.length > 0 && splitWords(select).length === 0) {
    throw new InputError('the selector is empty', {
      hint: 'name a model, or leave it out to select all',
    });
  }
  const graph = buildNodeGraph(project);
  const evaluate = (words: readonly string[], rules: Pick<Evaluation, 'mustMatch' | 'indirect'>) =>
    evaluateSelector(parseSelectors(words), { project, compare, ...rules });
  const choose = (tests: IndirectSelection) =>
    select.length > 0
      ? evaluate(select, { mustMatch: 'all', indirect: tests })
      : new Set(graph.nodes.keys());
  // An --exclude may name a tag that nothing has yet, but a misspelt model would be run in silence.
  const excluded = evaluate(exclude, { mustMatch: 'names', indirect: 'eager' });
  const reached = [...choose('eager')].filter((key) => !excluded.has(key));
  // A test may need two models that different words of the selector name.
  const direct = indirect === 'eager' ? new Set(reached) : choose('empty');
  const allowed = new Set([...direct, ...findIndirectTests(graph, direct, indirect)]);
  const chosen = new Set(reached.filter((key) => allowed.has(key)));
  return [...graph.nodes.values()].filter(({ key }) => chosen.has(key));
}

/** The selected models, each after its parents. */
export const selectModels = (project: Selectable, selection: Selection): Model[] =>
  selectNodes(project, selection).flatMap(({ model }) => model ?? []);

/** Every criterion of these selectors, with those of the named selectors that they use. */
export function listAllCriteria(project: Selectable, selectors: readonly string[]): Criterion[] {
  const expand = (criterion: Criterion): Criterion[] =>
    criterion.method === 'selector'
      ? listCriteria(findSelector(project, criterion.value)).flatMap(expand)
      : [criterion];
  return listCriteria(parseSelectors(selectors)).flatMap(expand);
}

/** The sources with freshness limits that a selection names, or that its models read. */
export function selectFreshSources(project: Selectable, nodes: readonly GraphNode[]): Source[] {
  const keys = new Set(nodes.flatMap(({ key, model, parents }) => (model ? parents : key)));
  return project.sources.filter(({ name, freshness }) => freshness && keys.has(`source:${name}`));
}
