import type { Batching } from '../manifest/build.js';
import type { Model } from '../manifest/manifest.js';
import { quoteName } from '../sql-text/quoting.js';

/**
 * The key by which each stored row can be given its value of a new column, as a user would write it.
 * Absent if there is none, or if one query would not give what the model's own writes do.
 */
export function findFillKey({ build, traits }: Model): readonly string[] | undefined {
  if (build.kind !== 'incremental' || traits.history.value === 'own') return undefined;
  const { strategy, slicing: batching } = build;
  if (traits.unit === 'batch' && batching && !isOneQuery(batching)) return undefined;
  if (strategy.name === 'merge') {
    const isUnique = strategy.onDuplicateKey === 'fail' || strategy.versionColumn !== undefined;
    return isUnique ? strategy.uniqueKey : undefined;
  }
  const identity = traits.rows?.identity ?? [];
  if (identity.length === 0 || identity.some((name) => traits.chanceColumns.includes(name)))
    return undefined;
  return identity.map(quoteName);
}

const isOneQuery = (batching: Batching): boolean =>
  batching.style === 'microbatch'
    ? batching.combine !== undefined
    : batching.unitsPerBatchMax === undefined && !batching.readsItself;
