import { type ChangeLog, logChange, type Seen } from './change-log.js';
import type { Cursor } from './cursors.js';
import { coarsen, type Interval, subtract, union } from './intervals.js';
import type { DynamicDefinition } from './strategies/dynamic-table.js';

/** The most ranges that `done` and `stale` each keep. Past it, the narrowest gaps are redone. */
export const STORED_RANGES_MAX = 500;

/** What a table holds, and how far it has read its inputs. */
export interface Coverage {
  readonly done: readonly Interval[];
  /** Done, and known to need doing again. It is stored together with the cursors that found it. */
  readonly stale: readonly Interval[];
  /** By `model:NAME` or `asset:NAME`. */
  readonly seen: Readonly<Record<string, Seen>>;
  readonly cursors: Readonly<Record<string, Cursor>>;
}

/** What a commit tells the table's children. */
export interface Marks {
  readonly changed: readonly Interval[];
  /** The part of it that corrects the past, which even a child without batches must follow. */
  readonly restated: readonly Interval[];
}

/** The contents of a model's fence row. `version` rises with each commit. */
export interface ModelState extends Seen {
  readonly coverage: Coverage;
  readonly changes: ChangeLog;
  readonly restatements: ChangeLog;
  /** `YYYY-MM-DD HH:MM:SS.FFFFFFFFF`, in UTC. */
  readonly watermark?: string | undefined;
  /** The model's fingerprint when its table was last built whole, or adopted. */
  readonly fingerprint?: string | undefined;
  readonly definition?: DynamicDefinition | undefined;
  /** A replacement that is being filled batch by batch. */
  readonly aside?:
    { readonly name: string; readonly workId: string; readonly coverage: Coverage } | undefined;
  /** A complete replacement. Whoever comes next publishes it before anything else. */
  readonly intent?:
    | {
        readonly name: string;
        readonly workId: string;
        readonly marks: Marks;
        /** Its rows go into the live table. Otherwise a clone of it takes that table's place. */
        readonly refills?: boolean;
      }
    | undefined;
}

export const NO_COVERAGE: Coverage = { done: [], stale: [], seen: {}, cursors: {} };
export const NO_MARKS: Marks = { changed: [], restated: [] };
export const NO_STATE: ModelState = {
  birth: '',
  version: 0,
  coverage: NO_COVERAGE,
  changes: [],
  restatements: [],
};

/** Coverage that fits one item, and claims no time that is not really done. */
export function bounded(coverage: Coverage): Coverage {
  const done = coarsen(coverage.done, STORED_RANGES_MAX);
  const stale = coarsen(union(coverage.stale, subtract(done, coverage.done)), STORED_RANGES_MAX);
  return { ...coverage, done, stale };
}

/** Tells children what this version changed. Versions after `joinAfter` share one entry. */
export const withMarks = (state: ModelState, marks: Marks, joinAfter?: number): ModelState => ({
  ...state,
  changes: logChange(state.changes, state.version, marks.changed, joinAfter),
  restatements: logChange(state.restatements, state.version, marks.restated, joinAfter),
});
