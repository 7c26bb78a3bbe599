// What can differ between two builds from the same inputs.
import type { Term } from '../../bind/plan.js';
import { lookUp } from '../../bind/slots.js';
import { indexOfStandIn, type QueryAnalysis, type QueryClaim } from './claim.js';
import type { Subject } from './subject.js';
import { type Origin, originOf, type Usage } from './usage.js';

type Stability = Pick<
  QueryAnalysis,
  'unstable' | 'decidingLiterals' | 'clockColumns' | 'chanceColumns'
>;

const PICKS_ROWS = /^(LIMIT|TOP|FETCH|OFFSET|SAMPLE|TABLESAMPLE)$/;

export function findStability(subject: Subject, usage: Usage, claim: QueryClaim): Stability {
  const { root, nodes } = subject;
  const results = nodes.filter((node) => 'slots' in node);
  const has = (terms: Iterable<Term>, origin: Origin) =>
    [...terms].some((term) => originOf(term, claim.literals) === origin);
  // A name that the output has by `*` was given in some query below.
  const names = new Set(
    [root, ...results].flatMap(({ slots }) =>
      slots.flatMap((slot) => (slot.kind === 'named' ? (slot.name ?? []) : [])),
    ),
  );
  const columnsFrom = (origin: Origin) =>
    has(usage.live, origin)
      ? [...names].filter((name) => has(usage.expand(lookUp(root.slots, name).terms), origin))
      : [];
  const key = usage.expand(subject.key);

  const findUnstable = (): string | undefined => {
    const pick = results.flatMap(({ syntax }) => syntax.foreign).find((it) => PICKS_ROWS.test(it));
    if (pick !== undefined) return `it uses ${pick}`;
    if (has(key, 'chance')) return 'its key differs from run to run';
    if (has(key, 'clock')) return 'its key reads the clock';
    if (has(usage.deciding, 'clock')) return 'a filter, join or group reads the clock';
    return has(usage.deciding, 'chance') ? 'a filter, join or group depends on chance' : undefined;
  };
  const decidingLiterals = [...usage.deciding, ...key].flatMap((term) =>
    term.kind === 'constant' && has([term], 'var') ? indexOfStandIn(term.expr.value) : [],
  );
  return {
    unstable: findUnstable(),
    decidingLiterals: [...new Set(decidingLiterals)],
    clockColumns: columnsFrom('clock'),
    chanceColumns: columnsFrom('chance'),
  };
}
