import type { Slicing } from '../../core/build.js';
import type { Unit } from '../../core/calendar.js';
import type { Interval } from '../../core/intervals.js';
import type { Model } from '../../core/manifest.js';
import { shortInstant } from '../../core/time-text.js';
import {
  type ColumnDrift,
  type Counts,
  type Drift,
  type Example,
  hasDrift,
  NO_DRIFT,
} from '../../core/verify/drift.js';

/** One model's comparison, as far as it has come. It is stored between steps. */
export interface Check {
  /** Event time that is not compared yet. */
  readonly left: readonly Interval[];
  /** The script that is running, with the range of each of its queries. */
  readonly sent?: { readonly queryId: string; readonly ranges: readonly Interval[] } | undefined;
  readonly setbacks: number;
  readonly by?: 'batch' | 'key' | 'row' | undefined;
  /** Present when differences can be placed in event time. */
  readonly unit?: Unit | undefined;
  readonly drift: Drift;
  readonly exampleColumns: readonly string[];
  readonly notes: readonly string[];
  /** Its SQL has changed since its rows were built. */
  readonly isOutdated?: boolean | undefined;
  /** Why nothing was compared. */
  readonly unverifiable?: string | undefined;
}

export const NO_CHECK: Check = {
  left: [],
  setbacks: 0,
  drift: NO_DRIFT,
  exampleColumns: [],
  notes: [],
};

/** Of a model whose batches replace their windows, and so can be compared one by one. */
export const windowedSlicing = ({ build }: Model): Slicing | undefined =>
  build.kind === 'incremental' && build.strategy.name === 'window' ? build.slicing : undefined;

/** A finished check, with the likely causes of what it found among its notes. */
export function explained({ volatile, traits }: Model, check: Check): Check {
  if (!hasDrift(check.drift)) return check;
  const isAllowedFor = traits.clockColumns.length + traits.chanceColumns.length > 0;
  const causes = [
    ...(check.isOutdated ? ['its SQL has changed since its rows were built'] : []),
    ...(volatile && !isAllowedFor
      ? ['its SQL may read the clock or chance: name such columns in verify_ignore_columns']
      : []),
  ];
  return { ...check, notes: [...check.notes, ...causes] };
}

/** A check as `--json` shows it. A batch is named by its start. */
export interface Verdict extends Counts {
  readonly status: 'same' | 'differs' | 'unverified' | 'error';
  /** Why it is unverified, or the error. */
  readonly reason: string | null;
  readonly by: 'batch' | 'key' | 'row' | null;
  readonly exampleColumns: readonly string[];
  readonly examples: readonly Example[];
  readonly columns: readonly ColumnDrift[];
  readonly batchCount: number;
  readonly batches: readonly (Counts & {
    readonly batch: string;
    readonly examples: readonly Example[];
  })[];
  readonly notes: readonly string[];
}

export function verdictOf({ drift, by, unverifiable, exampleColumns, notes }: Check): Verdict {
  const { missing, extra, different, examples, columns = [], batchCount, batches } = drift;
  return {
    status: unverifiable !== undefined ? 'unverified' : hasDrift(drift) ? 'differs' : 'same',
    reason: unverifiable ?? null,
    by: by ?? null,
    missing,
    extra,
    different,
    exampleColumns,
    examples,
    columns,
    batchCount,
    batches: batches.map(({ startMs, ...rest }) => ({ batch: shortInstant(startMs), ...rest })),
    notes,
  };
}
