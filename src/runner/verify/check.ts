import type { Batching } from '../../manifest/build.js';
import type { Model } from '../../manifest/manifest.js';
import { shortInstant } from '../../time/time-text.js';
import {
  type ColumnDrift,
  type Counts,
  type Example,
  hasDrift,
  NO_DRIFT,
} from '../../statements/compare/drift.js';
import type { Check, Obstacle } from '../records/check-progress.js';
import { isRepairedWhole } from './selection.js';

export const NO_CHECK: Check = {
  left: [],
  setbacks: 0,
  drift: NO_DRIFT,
  exampleColumns: [],
  notes: [],
};

/** Of a model whose batches replace their windows, and so can be compared one by one. */
export const findComparableBatching = ({ build }: Model): Batching | undefined =>
  build.kind === 'incremental' && build.strategy.name === 'window' ? build.slicing : undefined;

/** A finished check, with the likely causes of what it found among its notes. */
export function explainDrift(model: Model, check: Check): Check {
  const { volatile, traits, build } = model;
  if (!hasDrift(check.drift)) return check;
  const isAllowedFor = traits.clockColumns.length + traits.chanceColumns.length > 0;
  const causes = [
    ...(check.isOutdated ? ['its SQL has changed since its rows were built'] : []),
    ...(volatile && !isAllowedFor
      ? ['its SQL may read the clock or chance: name such columns in verify_ignore_columns']
      : []),
  ];
  const notes = [...check.notes, ...causes];
  const refuses = build.kind === 'incremental' && build.refusesBackfill === true;
  const unrepairable = refuses ? 'it has disable_restatement' : check.unrepairable;
  if (unrepairable !== undefined) return { ...check, notes, unrepairable, obstacle: 'no-repair' };
  return { ...check, notes, obstacle: isRepairedWhole(model) ? 'no-event-time' : undefined };
}

/** A check as `--json` shows it. A batch is named by its start. */
export interface Verdict extends Counts {
  readonly status: 'same' | 'differs' | 'unverified' | 'error';
  /** Why it is unverified or cannot be repaired, or the error. */
  readonly reason: string | null;
  readonly obstacle?: Obstacle | undefined;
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

function judgeCheck({ unverifiable, drift }: Check): Verdict['status'] {
  if (unverifiable !== undefined) return 'unverified';
  return hasDrift(drift) ? 'differs' : 'same';
}

export function verdictOf(check: Check): Verdict {
  const { drift, by, unverifiable, unrepairable, obstacle, exampleColumns, notes } = check;
  const { missing, extra, different, examples, columns = [], batchCount, batches } = drift;
  return {
    status: judgeCheck(check),
    reason: unverifiable ?? (obstacle && unrepairable) ?? null,
    ...(obstacle && { obstacle }),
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
