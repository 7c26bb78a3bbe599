import type { Build } from '../../manifest/build.js';
import type { Model } from '../../manifest/manifest.js';
import type { Traits } from '../../manifest/traits.js';

export function findUnit(build: Build): Traits['unit'] {
  switch (build.kind) {
    case 'ephemeral':
    case 'view':
    case 'unsupported':
      return 'nothing';
    case 'table':
    case 'dynamic_table':
      return 'table';
    case 'snapshot':
      return 'key';
    case 'incremental':
      break;
  }
  switch (build.strategy.name) {
    case 'insert_overwrite':
      return 'table';
    case 'window':
      return 'batch';
    case 'append':
      return 'row';
    default:
      return 'key';
  }
}

/** Only batches that replace their own range, and read no other, can run in any order. */
export function findOrder(build: Build, readsItself: boolean): Traits['order'] {
  if (build.kind !== 'incremental' || !build.slicing) return 'any';
  const { strategy, slicing: batching } = build;
  const buildsOnEarlier = readsItself || (batching.style === 'cron' && batching.readsItself);
  return strategy.name !== 'window' || buildsOnEarlier ? 'sequential' : 'any';
}

/** What the settings scope changes by. An append has no such setting. */
export function findDeclaredKey({ build, eventTime }: Model): readonly string[] {
  if (build.kind === 'snapshot') return build.uniqueKey;
  if (build.kind !== 'incremental') return [];
  if ('uniqueKey' in build.strategy) return build.strategy.uniqueKey;
  return build.strategy.name === 'window' && eventTime !== undefined ? [eventTime] : [];
}

export const isLookedThrough = ({ build }: Model): boolean =>
  build.kind === 'view' || build.kind === 'ephemeral';
