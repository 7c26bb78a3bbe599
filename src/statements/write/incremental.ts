import type { Keyed, Strategy } from '../../manifest/build.js';
import { deleteInsert, merge } from './keyed.js';
import { append, overwrite, type Destination, type Write } from './write.js';

export const isKeyed = (strategy: Strategy): strategy is Extract<Strategy, Keyed> =>
  strategy.name === 'merge' || strategy.name === 'delete+insert';

export const withoutPredicates = (strategy: Strategy): Strategy =>
  isKeyed(strategy) ? { ...strategy, predicates: [] } : strategy;

/** Adds a query's rows to the table, for every strategy that needs no window. */
export function increment(destination: Destination, strategy: Strategy, query: string): Write {
  if (strategy.name === 'merge') return merge(destination, strategy, query);
  if (strategy.name === 'delete+insert') return deleteInsert(destination, strategy, query);
  return strategy.name === 'append' ? append(destination, query) : overwrite(destination, query);
}
