// The time that a batch's own filter compares, and how far back that filter reads.
import { DAY_MS, floorTo } from '../../../time/calendar.js';
import { parseInstant } from '../../../time/time-text.js';
import { type Block, isConstant, type Term, termsIn } from '../../bind/plan.js';
import { fieldsOf, open, textOf } from '../../parse/raw.js';
import { datePart, type DatePart, truncation } from '../../bind/time-units.js';
import { indexOfStandIn, type Literal, type QueryClaim } from './claim.js';
import { originOf } from './usage.js';
import { isNegated } from '../../parse/syntax.js';

type Literals = readonly Literal[];

export interface BatchCut {
  readonly time: Term;
  /** How long after its own time a row is still read. */
  readonly afterMs: number | 'all';
}

export const readsBatch = (term: Term, literals: Literals): boolean =>
  termsIn(term).some((part) => originOf(part, literals) === 'batch');

interface Limit {
  readonly time: Term;
  readonly side: 'lower' | 'upper';
  readonly bound: Term;
}

/** The comparisons of a value with the batch's bounds that a condition consists of. */
export function findLimits(condition: Term, literals: Literals): Limit[] {
  if (condition.kind !== 'call' || isNegated(condition.expr)) return [];
  const [a, b, c] = condition.args;
  const limit = (time: Term | undefined, side: Limit['side'], bound: Term | undefined): Limit[] =>
    time && bound && !isConstant(time) && isConstant(bound) && readsBatch(bound, literals)
      ? [{ time, side, bound }]
      : [];
  const ordered = (low: Term | undefined, high: Term | undefined) => [
    ...limit(high, 'lower', low),
    ...limit(low, 'upper', high),
  ];
  switch (condition.expr.name) {
    case 'gt':
    case 'gte':
      return ordered(b, a);
    case 'lt':
    case 'lte':
      return ordered(a, b);
    case 'eq':
      return [...ordered(a, b), ...ordered(b, a)];
    case 'between':
      return [...limit(a, 'lower', b), ...limit(a, 'upper', c)];
    default:
      return [];
  }
}

/** A row that the block reads can change only the batch of `time` and those up to `afterMs` later. */
export function findBatchCut(block: Block, { literals, batch }: QueryClaim): BatchCut | undefined {
  if (!batch) return undefined;
  const limits = block.where.flatMap(({ term }) => findLimits(term, literals));
  const cuts = limits.flatMap(({ time, side, bound }): BatchCut[] => {
    // With an upper bound past the batch's end, or none, a row reaches earlier batches too.
    const endMs = side === 'upper' ? evaluateInstant(bound, literals) : undefined;
    if (endMs === undefined || endMs > batch.window.endMs) return [];
    const lower = limits.find((each) => each.time === time && each.side === 'lower');
    const startMs = lower && evaluateInstant(lower.bound, literals);
    if (startMs !== undefined) {
      return [{ time, afterMs: Math.max(0, batch.window.startMs - startMs) }];
    }
    return [{ time, afterMs: lower && batch.lookbackMs > 0 ? batch.lookbackMs : 'all' }];
  });
  return cuts.find(({ afterMs }) => afterMs !== 'all') ?? cuts[0];
}

const valueOf = (term: Term | undefined, literals: Literals): string | undefined =>
  term?.kind === 'constant'
    ? (literals[indexOfStandIn(term.expr.value)]?.value ?? term.expr.value)
    : undefined;

/** Each at its longest, so that a shift is never taken for less than it is. */
const LONGEST_MS: Partial<Record<DatePart, number>> = {
  month: 31 * DAY_MS,
  quarter: 92 * DAY_MS,
  year: 366 * DAY_MS,
};

function lengthOf(unit: string | undefined): number {
  const part = datePart(unit ?? '');
  return part ? (LONGEST_MS[part.name] ?? part.lengthMs) : NaN;
}

function evaluateNumber(term: Term | undefined, literals: Literals): number {
  if (term?.kind !== 'call') return Number(valueOf(term, literals));
  return term.expr.name === 'neg' ? -evaluateNumber(term.args[0], literals) : NaN;
}

/** An interval, or a number of days. */
function evaluateSpan(term: Term | undefined, literals: Literals): number {
  if (term?.kind !== 'call' || term.expr.name !== 'interval') {
    return evaluateNumber(term, literals) * DAY_MS;
  }
  const [count, unit, more] = (valueOf(term.args[0], literals) ?? '').trim().split(/\s+/);
  const outside = textOf(fieldsOf(open(term.expr.raw)[1].unit).unit);
  return more === undefined ? Number(count) * lengthOf(unit ?? outside) : NaN;
}

function evaluateInstant(term: Term | undefined, literals: Literals): number | undefined {
  if (term?.kind !== 'call') return parseInstant(valueOf(term, literals) ?? '');
  const shifted = (of: Term | undefined, byMs: number) => {
    const ms = (evaluateInstant(of, literals) ?? NaN) + byMs;
    return Number.isNaN(ms) ? undefined : ms;
  };
  const [a, b, c] = term.args;
  const { name } = term.expr;
  if (/^(DATE|TIME|TIMESTAMP)ADD$/.test(name)) {
    return shifted(c, evaluateNumber(b, literals) * lengthOf(valueOf(a, literals)));
  }
  if (name === 'add') return shifted(a, evaluateSpan(b, literals));
  if (name === 'sub') return shifted(a, -evaluateSpan(b, literals));
  const rounding = truncation(term);
  if (!rounding) return name === 'cast' ? evaluateInstant(a, literals) : undefined;
  const ms = evaluateInstant(rounding.of, literals);
  if (ms === undefined || rounding.to === 'second' || rounding.to === 'minute') return ms;
  // Where a week starts is an account's setting, and how far back it reaches varies by batch.
  if (rounding.to === 'week' || rounding.to === 'quarter') return undefined;
  return floorTo(rounding.to, ms);
}
