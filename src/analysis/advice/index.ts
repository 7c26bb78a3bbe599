import type { CatalogEntry } from '../../sql-text/catalog.js';
import { graphOf, isTransparent, modelsNamed, reach } from '../../manifest/graph.js';
import type { Input, Manifest, Model } from '../../manifest/manifest.js';
import { tokenize } from '../../sql-text/lexer.js';
import type { Relation } from '../../sql-text/quoting.js';
import { loadParser } from '../parse/parser.js';
import type { Table, Term } from '../bind/plan.js';
import { planQuery } from '../bind/planned.js';
import { clusterByKey, clusterKeyUnused } from './clustering.js';
import { filterEarly } from './filters.js';
import { compoundGroupKey, distinctOverQualify, severalBlockingOperators } from './grouping.js';
import { nonEqualityJoin, outerJoin } from './joins.js';
import * as late from './late-rows.js';
import { selfJoinForLatest } from './latest-row.js';
import { type Operator, operatorsOf } from './operators.js';
import { plain, type Remark, type AdviceSubject } from './subject.js';
import { qualifyKeysNotSelected, windowWithoutPartition } from './windows.js';

const FOR_ANY_QUERY = [nonEqualityJoin, selfJoinForLatest, clusterKeyUnused];
const FOR_INCREMENTAL_MODELS = [
  late.loadTimeFilter,
  late.strictBoundary,
  late.appendOnMutable,
  late.predicateNarrowerThanLookback,
  late.predicateNotClustered,
];
const FOR_INCREMENTAL_REFRESH = [
  compoundGroupKey,
  outerJoin,
  windowWithoutPartition,
  distinctOverQualify,
  qualifyKeysNotSelected,
  severalBlockingOperators,
  filterEarly,
  clusterByKey,
];

export interface Analysis {
  readonly remarks: readonly Remark[];
  readonly operators: readonly Operator[];
  /** The line, from 1, of a remark's place in the model's rendered SQL. */
  readonly lineAt: (position: number, keyword?: string) => number;
}

export interface AdviceFacts {
  readonly project: Pick<Manifest, 'models' | 'sources'>;
  /** Rendered as for an incremental run, by model name: those to analyse, and their neighbours. */
  readonly sql: ReadonlyMap<string, string>;
  readonly catalog: readonly CatalogEntry[];
}

export async function createAnalyser({ project, sql, catalog }: AdviceFacts) {
  const parser = await loadParser();
  const graph = graphOf(project);
  const keyOf = ({ database, schema, name }: Relation) => JSON.stringify([database, schema, name]);
  const inputs = new Map<string, Input | Model>(
    [...project.sources, ...project.models].map((input) => [keyOf(input.relation), input]),
  );
  const entries = new Map(catalog.map((entry) => [keyOf(entry.relation), entry]));
  const inputOf = ({ path }: Table) => inputs.get(JSON.stringify(path));
  const typeOf = ({ path }: Table, column: string) =>
    entries.get(JSON.stringify(path))?.columns.find(({ name }) => name === column)?.type;
  const guess = (candidates: readonly Term[]) =>
    candidates.find((candidate) => {
      const term = plain(candidate);
      if (term.kind !== 'column') return false;
      const declared = [inputOf(term.table)?.eventTime, inputOf(term.table)?.loadedAt?.field];
      return (
        typeOf(term.table, term.name) !== undefined ||
        declared.some((it) => it?.toUpperCase() === term.name)
      );
    });
  const planOf = ({ name }: Model) => planQuery(parser, sql.get(name) ?? '', guess);
  const childrenOf = ({ name }: Model) => modelsNamed(graph, graph.children.get(name) ?? []);

  /** Snowflake works out changes through this query: its own, or a view's that it reads. */
  const isRefreshed = (model: Model) =>
    modelsNamed(
      graph,
      reach([model.name], (name) => {
        const each = graph.models.get(name);
        return each && isTransparent(each) ? graph.children.get(name) : [];
      }),
    ).some(({ build }) => build.kind === 'dynamic_table' && build.refreshMode !== 'FULL');

  return (model: Model): Analysis | { readonly error: string } => {
    const plan = planOf(model);
    if ('error' in plan) return plan;
    const subject: AdviceSubject = {
      ...{ model, plan, parser, inputOf, typeOf, childrenOf },
      planOf(other) {
        const found = planOf(other);
        return 'error' in found ? undefined : found;
      },
    };
    const { build } = model;
    const byKeys = build.kind === 'incremental' && build.strategy.name === 'changed_keys';
    const rules = [...FOR_ANY_QUERY];
    if (isRefreshed(model)) rules.push(...FOR_INCREMENTAL_REFRESH);
    else if (byKeys) rules.push(clusterByKey);
    const remarks = [
      ...rules.flatMap((rule) => rule(subject)),
      ...(build.kind === 'incremental'
        ? FOR_INCREMENTAL_MODELS.flatMap((rule) => rule(subject, build))
        : []),
    ];
    const lineAt = (position: number, keyword?: string) => {
      const before = Array.from(plan.sql).slice(0, position).join('');
      const word =
        keyword && tokenize(before).findLast(({ text }) => text.toUpperCase() === keyword);
      return (word ? before.slice(0, word.offset) : before).split('\n').length;
    };
    return { remarks, operators: operatorsOf(plan), lineAt };
  };
}
