import type { Keyed, Strategy } from '../../manifest/build.js';
import { deleteInsert, merge } from './keyed.js';
import { append, overwrite, type Site, type Write } from './write.js';

export const isKeyed = (strategy: Strategy): strategy is Extract<Strategy, Keyed> =>
  strategy.name === 'merge' || strategy.name === 'delete+insert';

export const withoutPredicates = (strategy: Strategy): Strategy =>
  isKeyed(strategy) ? { ...strategy, predicates: [] } : strategy;

/** Adds a query's rows to the table, for every strategy that needs no window. */
export function increment(site: Site, strategy: Strategy, query: string): Write {
  if (strategy.name === 'merge') return merge(site, strategy, query);
  if (strategy.name === 'delete+insert') return deleteInsert(site, strategy, query);
  return strategy.name === 'append' ? append(site, query) : overwrite(site, query);
}
