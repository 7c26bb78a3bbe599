import { qualified } from '../../sql-text/quoting.js';
import { spansRows } from '../bind/bind.js';
import { type Block, isConstant } from '../bind/plan.js';
import { fieldsOf, open, replaceNodes } from '../parse/raw.js';
import { columnsOf, type Expr, partsOf, signatureOf } from '../parse/syntax.js';
import { operatorsOf } from './operators.js';
import { clauseOf, nodeOf, withClauses } from './rewrite.js';
import {
  blocksOf,
  near,
  plain,
  type Remark,
  type Rewrite,
  show,
  spelt,
  type AdviceSubject,
} from './subject.js';

export function compoundGroupKey(subject: AdviceSubject): Remark[] {
  return blocksOf(subject.plan).flatMap((block) => {
    const keys = (block.groupBy ?? []).filter(
      ({ term }) => plain(term).kind === 'call' && !isConstant(term),
    );
    const computed = keys
      .map(({ term }) => plain(term))
      .flatMap((term) => (term.kind === 'call' ? term.expr : []));
    if (!keys[0]) return [];
    return {
      rule: 'compound-group-key',
      level: 'warning',
      at: near(keys[0].expr.raw),
      message: `it groups by ${computed.map((expr) => show(subject, expr)).join(', ')}, which is not a stored column`,
      fix: "compute it in a dynamic table upstream, with target_lag='downstream', and group by that column",
      rewrite: splitAtKeys(subject, block, computed),
    };
  });
}

function splitAtKeys(
  subject: AdviceSubject,
  block: Block,
  keys: readonly Expr[],
): Rewrite | undefined {
  const { syntax, from } = block;
  if (from?.kind !== 'table' || from.syntax.kind !== 'table') return undefined;
  if (syntax.foreign.length > 0 || from.syntax.columnAliases.length > 0) return undefined;
  if (block.subqueries.length > 0 || syntax.sorted || hasStar(block)) return undefined;
  if (keys.some((key) => usesAlias(block, key))) return undefined;
  const { model, parser } = subject;
  const name = `${model.relation.name}_KEYED`;
  const columnOf = (index: number) => `group_key_${index + 1}`;
  const added = keys.map((key, index) => `${show(subject, key)} as ${columnOf(index)}`);
  const source = parser.print(from.syntax.raw, 'line') ?? '';
  const alias = spelt(from.syntax.alias ?? from.path.at(-1) ?? '');
  const reading = parser.parse(
    `select 1 from ${qualified({ ...model.relation, name })} as ${alias}`,
  );
  if ('error' in reading) return undefined;

  const signatures = keys.map(signatureOf);
  const changes = new Map<unknown, unknown>();
  for (const part of expressionsOf(block).flatMap(partsOf)) {
    const index = signatures.indexOf(signatureOf(part));
    if (index >= 0) changes.set(part.raw, nodeOf(subject, columnOf(index)));
  }
  const clauses = {
    ...fieldsOf(replaceNodes(syntax.raw, changes)),
    from: open(reading.raw)[1].from,
  };
  const sql = withClauses(subject, block, clauses);
  const upstream = { name, sql: `SELECT *, ${added.join(', ')}\nFROM ${source}` };
  return sql === undefined ? undefined : { sql, upstream };
}

const hasStar = (block: Block): boolean =>
  block.syntax.items.some(({ kind }) => kind === 'star') ||
  expressionsOf(block)
    .flatMap(partsOf)
    .some((part) => part.kind === 'call' && part.name === 'star');

function expressionsOf({ syntax }: Block): Expr[] {
  const items = syntax.items.flatMap((item) => (item.kind === 'value' ? item.expr : []));
  const keys = syntax.groupBy === 'all' ? [] : (syntax.groupBy ?? []);
  return [...items, ...keys, syntax.where, syntax.having, syntax.qualify].flatMap(
    (each) => each ?? [],
  );
}

/** It might mean something else outside this select list, or in another clause. */
export const usesAlias = ({ syntax }: Block, expr: Expr): boolean =>
  columnsOf(expr).some(
    ({ table, name }) =>
      table === undefined &&
      syntax.items.some(
        (item) =>
          item.kind === 'value' &&
          item.alias === name &&
          !columnsOf(item.expr).some((own) => own.name === name),
      ),
  );

export function distinctOverQualify(subject: AdviceSubject): Remark[] {
  return blocksOf(subject.plan)
    .filter(({ syntax }) => syntax.distinct)
    .map((block) => ({
      rule: 'distinct-over-qualify',
      level: 'warning',
      at: near([block.syntax.raw.expressions, block.syntax.raw.from], 'DISTINCT'),
      message: 'it removes repeated rows with DISTINCT',
      fix: 'drop it if the rows are already unique; otherwise keep one row of each with QUALIFY ROW_NUMBER() = 1',
      rewrite: asQualify(subject, block),
    }));
}

function asQualify(subject: AdviceSubject, block: Block): Rewrite | undefined {
  const { syntax, slots, groupBy } = block;
  const values = syntax.items.flatMap((item) => (item.kind === 'value' ? item.expr : []));
  if (groupBy || syntax.qualify || values.length < syntax.items.length) return undefined;
  const isSteady = (part: Expr) =>
    part.kind === 'call' ? part.role === 'scalar' : part.kind !== 'subquery';
  if (
    values.some(
      (expr) => spansRows(expr) || usesAlias(block, expr) || !partsOf(expr).every(isSteady),
    )
  ) {
    return undefined;
  }
  const keys = values
    .filter((_, index) => slots[index]?.kind === 'named' && !isConstant(slots[index].term))
    .map((expr) => show(subject, expr));
  if (!keys[0]) return undefined;
  const first = `row_number() over (partition by ${keys.join(', ')} order by ${keys[0]}) = 1`;
  const sql = withClauses(subject, block, { distinct: false, qualify: clauseOf(subject, [first]) });
  return sql === undefined ? undefined : { sql };
}

export function severalBlockingOperators({ plan }: AdviceSubject): Remark[] {
  const blocking = operatorsOf(plan).filter((operator) => operator.blocking);
  if (!blocking[1]) return [];
  const names = blocking.map(({ name }) => name).join(', ');
  return [
    {
      rule: 'several-blocking-operators',
      level: 'warning',
      at: near(blocking[1].raw),
      message: `it has ${blocking.length} operators that each need all of their input: ${names}`,
      fix: "give each a dynamic table of its own, with target_lag='downstream' on all but the last",
    },
  ];
}
