import type { Model } from '../../manifest/manifest.js';
import { equalitiesOf, type Table, type Term, termsIn } from '../bind/plan.js';
import type { Planned } from '../bind/planned.js';
import { parseExpression } from '../parse/read-query.js';
import { columnsOf } from '../parse/syntax.js';
import { predicatesOf } from './time-filters.js';
import {
  blocksOf,
  isColumn,
  isModel,
  joinsOf,
  near,
  plain,
  type Remark,
  spelt,
  type AdviceSubject,
} from './subject.js';

/** The columns that expressions from a model's settings name. */
export const columnsNamed = ({ parser }: AdviceSubject, texts: readonly string[]): string[] =>
  texts.flatMap((text) => {
    const expr = parseExpression(parser, text);
    return expr ? columnsOf(expr).map(({ name }) => name) : [];
  });

/** What rows are gathered by, the costliest operators first. */
function keysOf(plan: Planned): { readonly verb: string; readonly terms: readonly Term[] }[] {
  const blocks = blocksOf(plan);
  return [
    ...blocks.map(({ groupBy = [] }) => ({
      verb: 'groups',
      terms: groupBy.map(({ term }) => term),
    })),
    ...blocks.flatMap(({ windows }) =>
      windows.map(({ partitionBy }) => ({ verb: 'partitions', terms: partitionBy })),
    ),
    ...joinsOf(plan).map(({ equalities }) => ({ verb: 'joins', terms: equalities.flat() })),
    ...blocks.map(({ where }) => ({
      verb: 'joins',
      terms: equalitiesOf(where)
        .filter(([a, b]) => a.last !== b.last)
        .flat(),
    })),
  ];
}

export function clusterByKey(subject: AdviceSubject): Remark[] {
  const uses = new Map<Table, { verb: string; names: string[] }[]>();
  for (const { verb, terms } of keysOf(subject.plan)) {
    const columns = terms.map(plain).filter(isColumn);
    for (const table of new Set(columns.map((column) => column.table))) {
      const names = [
        ...new Set(columns.filter((column) => column.table === table).map(({ name }) => name)),
      ];
      uses.set(table, [...(uses.get(table) ?? []), { verb, names }]);
    }
  }
  const advised = new Set<unknown>();
  return [...uses].flatMap(([table, all]) => {
    const input = subject.inputOf(table);
    if (!input || !all[0] || advised.has(input)) return [];
    advised.add(input);
    const { verb, names } = all[0];
    const keys = names.map(spelt);
    const found = { rule: 'cluster-by-key', at: near(table.syntax.raw) } as const;
    const doing = `it ${verb} ${input.name} by ${keys.join(', ')}`;
    if (!isModel(input)) {
      const sql = `ALTER TABLE ${table.path.map(spelt).join('.')} CLUSTER BY (${keys.join(', ')})`;
      return {
        ...found,
        level: 'note',
        message: doing,
        fix: `if that table is large and not yet clustered so: ${sql}`,
      };
    }
    const clustered = columnsNamed(subject, input.storage.clusterBy);
    const isServed = all.some((use) => use.names.some((name) => clustered.includes(name)));
    if (isServed || input.type === 'seed' || input.build.kind === 'view') return [];
    const message = `${doing}, which is not in that model's cluster_by`;
    return {
      ...found,
      level: 'warning',
      message,
      fix: `set cluster_by=${JSON.stringify(keys)} on ${input.name}`,
    };
  });
}

export function clusterKeyUnused(subject: AdviceSubject): Remark[] {
  const { model } = subject;
  if (model.storage.clusterBy.length === 0) return [];
  const children = subject.childrenOf(model);
  const plans = children.flatMap((child) => subject.planOf(child) ?? []);
  // Through a view, or in a query that cannot be read, the use may be out of sight.
  if (plans.length < children.length || children.some(({ build }) => build.kind === 'view'))
    return [];
  const used = new Set([
    ...usedToWrite(subject, model),
    ...plans.flatMap((plan) => usedToRead(subject, plan)),
  ]);
  const unused = model.storage.clusterBy.filter(
    (key) => !columnsNamed(subject, [key]).some((name) => used.has(name)),
  );
  if (unused.length === 0) return [];
  return [
    {
      rule: 'cluster-key-unused',
      level: children.length > 0 ? 'warning' : 'note',
      at: { setting: 'cluster_by' },
      message: `nothing in the project filters, joins, groups or partitions it by ${unused.join(', ')}`,
      fix: `take ${unused.join(', ')} out of cluster_by, unless queries from outside the project filter by it`,
    },
  ];
}

function usedToWrite(subject: AdviceSubject, { build, eventTime, loadedAt }: Model): string[] {
  const strategy = build.kind === 'incremental' ? build.strategy : build;
  const key = 'uniqueKey' in strategy ? strategy.uniqueKey : [];
  const { root } = subject.plan;
  // A dynamic table finds its own rows by what it groups or partitions them by.
  const gathered =
    build.kind === 'dynamic_table'
      ? keysOf(subject.plan).flatMap(({ terms }) => terms.map(plain))
      : [];
  return [
    ...columnsNamed(
      subject,
      [...key, eventTime, loadedAt?.field].flatMap((text) => text ?? []),
    ),
    ...predicatesOf(subject).flatMap(({ columns }) => columns),
    ...usedToRead(subject, subject.plan),
    ...root.slots.flatMap((slot) => {
      if (slot.kind === 'rest') return gathered.filter(isColumn).map(({ name }) => name);
      return gathered.includes(plain(slot.term)) ? (slot.name ?? []) : [];
    }),
  ];
}

function usedToRead(subject: AdviceSubject, plan: Planned): string[] {
  const conditions = [
    ...blocksOf(plan).flatMap(({ where }) => where),
    ...joinsOf(plan).flatMap(({ on }) => on),
  ];
  return [...conditions.map(({ term }) => term), ...keysOf(plan).flatMap(({ terms }) => terms)]
    .flatMap(termsIn)
    .flatMap((term) => {
      const isOurs = isColumn(term) && subject.inputOf(term.table) === subject.model;
      return isOurs || term.kind === 'unsure' ? term.name : [];
    });
}
