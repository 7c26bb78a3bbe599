import { type Block, isConstant, type Node, type Term } from '../bind/plan.js';
import type { Planned } from '../bind/planned.js';
import { signatureOf, type Window } from '../parse/syntax.js';
import { plain } from './subject.js';

export interface Operator {
  readonly name: string;
  /** `linear` work follows the changed rows; `locality` work follows where their keys are stored. */
  readonly class: 'linear' | 'locality';
  /** It needs all of its input before it gives a row. */
  readonly blocking: boolean;
  /** Its part of the parsed query. Two uses of a CTE share it. */
  readonly raw: unknown;
}

const linear = (name: string, raw: unknown): Operator => ({
  name,
  class: 'linear',
  blocking: false,
  raw,
});
const local = (name: string, raw: unknown, blocking = true): Operator => ({
  name,
  class: 'locality',
  blocking,
  raw,
});

export function operatorsOf(plan: Planned): Operator[] {
  const once = new Map(plan.nodes.map((node) => ['syntax' in node ? node.syntax : node, node]));
  return [...once.values()].flatMap((node) => operatorsIn(node, node === plan.root));
}

function operatorsIn(node: Node, isRoot: boolean): Operator[] {
  switch (node.kind) {
    case 'table':
      return [];
    case 'rows':
      return [linear('table function or VALUES', undefined)];
    case 'join': {
      const { type, raw } = node.syntax;
      if (node.right.kind === 'rows') return [];
      return [local(`${type.toUpperCase()} JOIN`, raw, false)];
    }
    case 'merge': {
      const { operator, right } = node.syntax;
      return [(operator === 'UNION ALL' ? linear : local)(operator, right.raw)];
    }
    case 'block': {
      const { raw, where, distinct, sorted } = node.syntax;
      const latest = isRoot ? firstRowWindow(node) : undefined;
      // Windows over one partition share one pass.
      const passes = new Map(
        node.windows.map((window) => [
          window.expr.partitionBy.map(signatureOf).sort().join(),
          window,
        ]),
      );
      return [
        linear('SELECT', raw),
        ...(where ? [linear('WHERE', where.raw)] : []),
        ...(node.groupBy ? [local('GROUP BY', [raw.group_by, raw.expressions])] : []),
        ...[...passes.values()].map(({ expr }) =>
          expr === latest?.expr && node.windows.length === 1
            ? { ...linear('QUALIFY … = 1', expr.raw), blocking: true }
            : local('window function', expr.raw),
        ),
        ...(distinct ? [local('DISTINCT', raw.expressions)] : []),
        ...(sorted && !isRoot ? [local('ORDER BY', raw.order_by)] : []),
        ...node.subqueries.map(({ expr }) => local('subquery', expr.raw, false)),
      ];
    }
  }
}

const isRanking = ({ call }: Window): boolean =>
  call.kind === 'call' && ['row_number', 'rank', 'dense_rank'].includes(call.name);

/** The window of a `QUALIFY rank = 1`, which keeps the first rows of each partition. */
export function firstRowWindow({ qualify, windows }: Block): Block['windows'][number] | undefined {
  const ranked = qualify.flatMap(({ term }): Term[] => {
    if (term.kind !== 'call' || term.expr.name !== 'eq') return [];
    const isOne = term.args.some((arg) => arg.kind === 'constant' && arg.expr.value === '1');
    return isOne ? term.args.map(plain) : [];
  });
  return windows.find(
    ({ expr, partitionBy }) =>
      isRanking(expr) &&
      !partitionBy.every(isConstant) &&
      ranked.some((term) => term.kind === 'opaque' && term.expr === expr),
  );
}
