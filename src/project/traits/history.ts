import type { Build } from '../../manifest/build.js';
import type { Model } from '../../manifest/manifest.js';
import type { History } from '../../manifest/traits.js';
import { findUnit } from './unit.js';

/** What the model's SQL and settings say, whatever `history` was set to. */
export interface Evidence {
  /** Why its full query is not its specification, to follow "because". */
  readonly ownReason: string | undefined;
  /** The name of a var from the command line that decides its rows. */
  readonly perRunVar: string | undefined;
  readonly insertOnly: boolean;
}

/** Why the way that a model is written makes it `own`, whatever its query is. */
export function findOwnSetting(build: Build): string | undefined {
  if (build.kind === 'snapshot') return 'it is a snapshot';
  if (build.kind !== 'incremental') return undefined;
  const { strategy, slicing: batching } = build;
  if (strategy.name === 'append' && batching) return 'it appends each batch, so none can be redone';
  if (strategy.name === 'merge' && strategy.whenMatched) return 'it has when_matched';
  if (!('predicates' in strategy) || strategy.predicates.length === 0) return undefined;
  if (strategy.name === 'window') return 'its predicates keep some rows of a batch that is redone';
  if (strategy.onPredicateMiss !== 'warn') return undefined;
  return 'its predicates decide which stored rows a new row can replace';
}

function findProtection(build: Build): string | undefined {
  if (build.kind !== 'incremental') return undefined;
  if (build.fullRefresh === false) return 'it has full_refresh=false';
  return build.refusesBackfill ? 'it has disable_restatement' : undefined;
}

/** `projectWide` is the setting at the top of `tidemark.yml`. */
export function decideHistory(
  { build, historySetting }: Model,
  projectWide: History['value'] | undefined,
  { ownReason, perRunVar, insertOnly }: Evidence,
): History {
  const protection = findProtection(build);
  const history = (value: History['value'], chosen: boolean, reason: string): History => ({
    value,
    chosen,
    reason,
    keepsEveryRow: protection !== undefined && value !== 'mirror',
    insertOnly: insertOnly && value !== 'mirror',
    perRunVar: false,
  });
  if (build.kind === 'snapshot') return history('own', true, 'it is a snapshot');
  if (historySetting?.on === 'model') {
    return history(historySetting.value, true, `it has history: ${historySetting.value}`);
  }
  const inherited = historySetting?.value ?? projectWide;
  // Whoever asks for a mirror has not chosen to leave changes alone.
  const chosen = (inherited !== undefined && inherited !== 'mirror') || protection !== undefined;
  if (ownReason !== undefined) return history('own', chosen, ownReason);
  if (perRunVar !== undefined) {
    const reason = `the var ${perRunVar}, which is given for each run, decides its rows`;
    return { ...history('own', chosen, reason), perRunVar: true };
  }
  const unit = findUnit(build);
  if (protection !== undefined && inherited !== 'own') return history('keep', true, protection);
  if (unit === 'nothing' || unit === 'table') {
    return history('mirror', inherited === 'mirror', 'each build replaces all of it');
  }
  if (insertOnly && inherited === 'mirror')
    return history('keep', false, 'its own query skips the keys that it holds');
  if (inherited !== undefined) {
    const place = historySetting ? 'its folder' : 'the project';
    return history(inherited, true, `${place} has history: ${inherited}`);
  }
  if (build.kind === 'incremental' && build.strategy.name === 'changed_keys') {
    return history('mirror', false, 'that is the default for changed_keys');
  }
  return history('keep', false, 'that is the default for an incremental model');
}
