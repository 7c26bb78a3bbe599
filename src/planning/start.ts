import type { Interval } from '../core/intervals.js';
import { type Model, slicingOf } from '../core/manifest.js';
import { accumulates } from '../core/traits.js';
import { type Coverage, type ModelState, NO_COVERAGE } from './model-state.js';

/** What a run asks of one model. */
export interface Order {
  readonly workId: string;
  readonly nowMs: number;
  readonly fullRefresh: boolean;
  /** It redoes the past, and runs no query for new rows. */
  readonly backfill: boolean;
  /** Named by a person, for this model or for one above it. */
  readonly ranges?: readonly Interval[] | undefined;
  /** The ranges were named for this model. */
  readonly root: boolean;
  readonly repair?: Repair | undefined;
  readonly allowRemoval: boolean;
  /** Its doubts end: a person has accepted its rows, or they were found to equal a rebuild. */
  readonly settles?: 'accepted' | 'verified' | undefined;
}

/** Why a repair builds a model. */
export interface Repair {
  /** A parent was repaired. */
  readonly follows: boolean;
  /** Its table differs from its recomputation, in this event time. */
  readonly differs: boolean;
  readonly times: readonly Interval[];
  /** All of it was compared, so once it is repaired nothing is in doubt. */
  readonly isWhole?: boolean | undefined;
}

/** `rowless` is empty because no batch has had a row yet. `empty` was emptied by someone else. */
export type TableFact = 'absent' | 'other-kind' | 'empty' | 'rowless' | 'filled';

/** What a model's build starts from. */
export interface Start {
  readonly mode: 'continue' | 'adopt' | 'first' | 'replace';
  readonly coverage: Coverage;
  readonly reason?: string | undefined;
  /** A person asked for the rebuild. */
  readonly isRequested?: boolean | undefined;
}

/** The one gate that decides whether a table is built anew. */
export function chooseStart(
  model: Model,
  state: ModelState,
  table: TableFact,
  order: Order,
): Start {
  const { build } = model;
  const anew = (mode: 'first' | 'replace', reason: string, isRequested = false): Start => {
    return { mode, reason, isRequested, coverage: NO_COVERAGE };
  };
  if (state.aside?.workId === order.workId)
    return {
      ...anew('replace', 'full refresh', order.fullRefresh),
      coverage: state.aside.coverage,
    };
  if (table === 'absent') return anew('first', 'first build');
  if (table === 'other-kind') return anew('replace', 'it was another kind of object');
  if (build.kind !== 'incremental' && build.kind !== 'snapshot')
    return anew('replace', 'rebuilt by every run', order.fullRefresh);
  const refreshes = build.kind === 'incremental' ? build.fullRefresh : false;
  if (refreshes === true || (refreshes === undefined && order.fullRefresh))
    return anew('replace', 'full refresh', order.fullRefresh);
  const isOutdated = table === 'rowless' && state.fingerprint !== model.fingerprint;
  if ((table === 'empty' || isOutdated) && refreshes !== false)
    return anew('first', 'its table is empty');
  const isUnknown = slicingOf(model)
    ? table === 'filled' && state.coverage.done.length === 0
    : state.fingerprint === undefined;
  if (!accumulates(model.traits)) return { mode: 'continue', coverage: NO_COVERAGE };
  return { mode: isUnknown ? 'adopt' : 'continue', coverage: state.coverage };
}
