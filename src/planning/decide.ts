import type { Cause, ChangeKind, Effect, Hold, Mode } from '../changes/change.js';
import type { Model } from '../manifest/manifest.js';
import { type History, isIdentifiedBy, type Traits } from '../manifest/traits.js';

/** All that `decide` needs to know of a model. */
export interface Policy extends Pick<History, 'keepsEveryRow' | 'insertOnly'> {
  readonly history: History['value'];
  readonly unit: Traits['unit'];
  readonly rowByRow: boolean;
  /** Each key is one row, which comes from one driving row. Losing that row cannot shrink another. */
  readonly singleRow: boolean;
}

export function policyFor({ build, traits }: Model): Policy {
  const { history, unit, rows } = traits;
  const rowByRow = rows?.rowByRow ?? false;
  const isMerge = build.kind === 'incremental' && build.strategy.name === 'merge';
  const isKeyUnique = isMerge || (unit === 'key' && isIdentifiedBy(rows, rows?.scopeKey ?? []));
  const { keepsEveryRow, insertOnly } = history;
  const singleRow = rowByRow && isKeyUnique;
  return { history: history.value, unit, keepsEveryRow, insertOnly, rowByRow, singleRow };
}

/** One change of one input, as far as it bears on what may be written. */
export interface ChangeFacts {
  readonly kind: ChangeKind;
  /** The model's own filter or batch cuts this input. Any other is joined. */
  readonly driving: boolean;
  readonly cause: Cause;
  /** It lies before the input's horizon, where rows have been lost. */
  readonly isBeforeHorizon: boolean;
}

/**
 * What a change allows in the keys or batches that it reaches, or `undefined` if the model does not
 * even look. Runs, `plan`, `why` and the manual's table all take their answer from here.
 */
export function decide(policy: Policy, change: ChangeFacts): Effect | undefined {
  const verdict = judge(policy, change);
  if (!verdict) return undefined;
  const [mode, hold] = verdict;
  const isAtRisk = change.isBeforeHorizon && mode !== 'full' && !policy.singleRow;
  // The strongest reason wins where changes meet, so this one protects the whole key or batch.
  return { mode, hold: isAtRisk ? 'source-forgot' : hold, cause: change.cause };
}

type Verdict = readonly [Mode, Hold];

function judge(policy: Policy, change: ChangeFacts): Verdict | undefined {
  const { kind, cause } = change;
  const isObeyed = cause === 'requested' && !policy.keepsEveryRow;
  switch (policy.history) {
    case 'mirror':
      return ['full', 'not-applied'];
    case 'keep':
      return isObeyed ? ['full', 'not-applied'] : judgeKept(policy, change);
    case 'own':
      if (policy.unit !== 'batch' || (kind !== 'loaded' && kind !== 'range')) return undefined;
      return [isObeyed ? 'full' : 'update', 'not-applied'];
  }
}

/** What the model's own write would do if its filter were perfect, short of destroying history. */
function judgeKept(policy: Policy, { kind, driving, cause }: ChangeFacts): Verdict {
  if (policy.insertOnly && kind !== 'delete')
    return [kind === 'update' ? 'look' : 'gain', 'not-applied'];
  if (kind === 'delete')
    return ['look', driving && policy.singleRow ? 'row-deleted' : 'source-forgot'];
  const isJoinedUpdate = !driving && kind !== 'insert' && cause === 'routine';
  if (isJoinedUpdate) return [kind === 'update' ? 'look' : gainIn(policy), 'joined-row-changed'];
  if (kind === 'blind') return [gainIn(policy), 'not-applied'];
  if (policy.unit === 'row') return [kind === 'update' ? 'look' : gainIn(policy), 'not-applied'];
  // Only a feed that sees deletes can show that a row which the query no longer gives is no history.
  const seesDeletes = kind === 'insert' || kind === 'update';
  const onlyAdds = kind === 'insert' && driving && policy.rowByRow;
  return [seesDeletes && !onlyAdds && cause === 'routine' ? 'redo' : 'update', 'not-applied'];
}

/** An append has no key, so only a row-by-row query says which of its rows are new. */
const gainIn = ({ unit, rowByRow }: Policy): Mode =>
  unit === 'row' && !rowByRow ? 'look' : 'gain';
