import {
  type Block,
  type BoundCondition,
  equalitiesOf,
  isConstant,
  type Join,
  type Node,
  type Term,
  termsIn,
  within,
} from '../bind/plan.js';
import { withChanges } from './rewrite.js';
import { blocksOf, joinsOf, near, type Remark, show, type AdviceSubject } from './subject.js';

/** The SELECT whose FROM clause holds the join: children come first, so the nearest around it. */
const blockOf = (subject: AdviceSubject, join: Join): Block | undefined =>
  blocksOf(subject.plan).find((block) => within(join, block));

const isOneRow = (node: Node): boolean => node.kind === 'block' && node.groupBy?.length === 0;

export function nonEqualityJoin(subject: AdviceSubject): Remark[] {
  return joinsOf(subject.plan).flatMap((join) => {
    const { left, right, syntax } = join;
    if (syntax.type === 'asof' || right.kind === 'rows' || [left, right].some(isOneRow)) return [];
    const isOneSided = (terms: readonly Term[]) =>
      [left, right].some((side) => terms.every((term) => within(term, side)));
    // A name that could be either table's is given the benefit of the doubt.
    const isHere = (term: Term) =>
      within(term, join) || termsIn(term).some(({ kind }) => kind === 'unsure');
    const where = syntax.type === 'inner' ? (blockOf(subject, join)?.where ?? []) : [];
    const equalities = [
      ...join.equalities,
      ...equalitiesOf(where).filter((fact) => fact.every(isHere)),
    ];
    if (equalities.some((fact) => !isOneSided(fact))) return [];
    const compares = ({ term }: BoundCondition) =>
      !isOneSided([term]) &&
      termsIn(term).filter((part) => part.kind !== 'call' && !isConstant(part)).length > 1;
    const link = [...join.on, ...where.filter(({ term }) => within(term, join))].find(compares);
    if (!link) return [];
    const isOr = link.expr.kind === 'call' && link.expr.name === 'or';
    return {
      rule: 'non-equality-join',
      level: 'warning',
      at: near(link.expr.raw),
      message: `a join has no equality between its sides, only ${show(subject, link.expr)}`,
      fix: isOr
        ? 'make a join of each alternative, and put them together with UNION ALL, leaving out what an earlier one matched'
        : 'join on a shared key or a bin, such as the hour, and keep this condition beside it; ' +
          'repeat each range once for every bin that it covers, or matches are lost',
    };
  });
}

const COMPARISONS = ['eq', 'neq', 'lt', 'lte', 'gt', 'gte', 'like', 'i_like', 'between'];

export function outerJoin(subject: AdviceSubject): Remark[] {
  return joinsOf(subject.plan).flatMap((join) => {
    const { type, raw, right, using } = join.syntax;
    if (type === 'inner' || type === 'asof') return [];
    const isPadded = (term: Term | undefined) => term?.kind === 'padded' && term.last === join.last;
    const rejecting = blockOf(subject, join)?.where.find(
      ({ term }) =>
        term.kind === 'call' && COMPARISONS.includes(term.expr.name) && isPadded(term.args[0]),
    );
    const found = { rule: 'outer-join', level: 'warning', at: near(right.raw, 'JOIN') } as const;
    const message = `it has a ${type.toUpperCase()} JOIN`;
    if (rejecting && type !== 'full' && using.length === 0) {
      const inner = { ...raw, kind: 'Inner', use_outer_keyword: false };
      const sql = withChanges(subject, new Map([[raw, inner]]));
      return {
        ...found,
        message: `${message} whose unmatched rows ${show(subject, rejecting.expr)} removes anyway`,
        fix: 'make it an inner join',
        rewrite: sql === undefined ? undefined : { sql },
      };
    }
    const otherwise =
      type === 'full'
        ? 'cluster both sides by the join key'
        : 'keep the table that changes more on the side whose rows all stay';
    return {
      ...found,
      message,
      fix: `use an inner join if every row has a match; otherwise ${otherwise}`,
    };
  });
}
