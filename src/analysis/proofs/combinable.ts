import { foldName } from '../../sql-text/quoting.js';
import type { CombineClaim, CombineProof } from './claims.js';
import type { Parser } from '../parse/parser.js';
import { type Block, type Node, type Term, termsIn } from '../bind/plan.js';
import { isRelation, planQuery, tablesOf } from '../bind/planned.js';
import { type Obstruction, pushDown, Stuck } from './push-down.js';
import { onlyColumn } from '../bind/slots.js';
import { castType, staysInside, truncation } from '../bind/time-units.js';

export function combinable(parser: Parser, claim: CombineClaim): CombineProof {
  const no = (reason: string): CombineProof => ({ proved: false, reason });
  const plan = planQuery(parser, claim.sql);
  if ('error' in plan) return no(`its SQL cannot be analysed: ${plan.error}`);
  if (plan.obstacles[0]) return no(`it uses ${plan.obstacles[0]}`);
  const stranger = tablesOf(plan).find(
    (table) => !claim.inputs.some(({ relation }) => isRelation(table, relation)),
  );
  // It may be the model's own table, or a view of it, which each batch changes for the next.
  if (stranger) return no(`it reads ${stranger.path.join('.')}, which is not one of its inputs`);

  const isNeverCut = (from: Node | undefined) =>
    from?.kind === 'table' &&
    claim.inputs.every(
      (input) => input.eventTime === undefined || !isRelation(from, input.relation),
    );
  const cuts = new Map<Node, Term>();
  for (const node of plan.nodes) {
    if (node.kind !== 'block' || isNeverCut(node.from)) continue;
    const time = cutTime(node);
    if (time) cuts.set(node, time);
    // A cut taken for a constant filter would make a false proof, so a near miss ends this one.
    else if (isLikeCut(node)) return no('it filters an input by time in a form that is not known');
  }
  const eventTime = onlyColumn(plan.root.slots, foldName(claim.eventTime));
  if (!eventTime) return no(`its output has no single column ${claim.eventTime}`);

  let truncates = false;
  const normal = (term: Term): Term => {
    const step = truncation(term);
    if (!step || !staysInside(step.to, claim.unit)) return term;
    truncates = true;
    return normal(step.of);
  };
  const reach = (cut: Node, [key]: readonly Term[]) => {
    const time = cuts.get(cut);
    if (!time || normal(time) !== key) throw new Stuck({ at: 'input' });
  };
  try {
    pushDown(plan, [eventTime], { cuts: [...cuts.keys()], reach, normal, byValue: false });
  } catch (error) {
    if (error instanceof Stuck) return no(explain(error.obstruction, claim));
    throw error;
  }
  return { proved: true, truncates };
}

const isBound = (term: Term | undefined): boolean =>
  term?.kind === 'call' &&
  castType(term.expr) === 'TIMESTAMPNTZ' &&
  term.args[0]?.kind === 'constant';

const isStarOfOne = ({ syntax: { items, from } }: Block): boolean =>
  items.length === 1 && items[0]?.kind === 'star' && from?.kind !== 'join';

const isLikeCut = (block: Block): boolean =>
  isStarOfOne(block) && block.where.flatMap(({ term }) => termsIn(term)).filter(isBound).length > 1;

/** The `c` of `select * from x where c >= '…'::timestamp_ntz and c < '…'::timestamp_ntz`. */
function cutTime(block: Block): Term | undefined {
  const [from, to] = ['gte', 'lt'].map((operator, index) => {
    const term = block.where[index]?.term;
    const fits = term?.kind === 'call' && term.expr.name === operator && isBound(term.args[1]);
    return fits ? term.args[0] : undefined;
  });
  const isPlain = !block.groupBy && block.windows.length === 0 && block.subqueries.length === 0;
  return isStarOfOne(block) && isPlain && block.where.length === 2 && from === to
    ? from
    : undefined;
}

function explain(obstruction: Obstruction, { eventTime, unit }: CombineClaim): string {
  const batch = unit.replace('_', ' ');
  switch (obstruction.at) {
    case 'window':
      return `a window function is not partitioned by ${eventTime}, or by its ${batch} or less`;
    case 'join':
      return `a join can match rows of one ${batch} with an input's rows of another`;
    case 'outer-join':
      return `an outer join's unmatched rows depend on which ${batch}s are read`;
    case 'subquery':
      return 'a subquery reads an input that is cut to the batch';
    case 'set':
      return `${eventTime} cannot be followed through ${obstruction.operator}: name the columns of each branch`;
    case 'computed':
      return `${eventTime} comes from ${obstruction.what}`;
    case 'name':
      return `${obstruction.name} could be more than one column`;
    case 'input':
      return `${eventTime} is not an input's event time, or that rounded down within its ${batch}`;
  }
}
