import type { Keyed, Strategy } from '../../manifest/build.js';
import { deleteInsert, merge } from './keyed.js';
import { append, overwrite, type Destination, type Write } from './write.js';

export const isKeyed = (strategy: Strategy): strategy is Extract<Strategy, Keyed> =>
  strategy.name === 'merge' || strategy.name === 'delete+insert';

export const withoutPredicates = (strategy: Strategy): Strategy =>
  isKeyed(strategy) ? { ...strategy, predicates: [] } : strategy;

/** Adds a query's rows to the table, for every strategy that needs no window. */
export function increment(destination: Destination, strategy: Strategy, query: string): Write {
  switch (strategy.name) {
    case 'merge':
      return merge(destination, strategy, query);
    case 'delete+insert':
      return deleteInsert(destination, strategy, query);
    case 'append':
      return append(destination, query);
    case 'insert_overwrite':
    case 'window':
    case 'changed_keys':
      return overwrite(destination, query);
  }
}
