import type { CatalogEntry } from '../../sql-text/catalog.js';
import { qualified, type Relation } from '../../sql-text/quoting.js';
import type { Session } from '../ports/warehouse.js';

/** Those of the relations that exist, by their quoted names. One statement for each database. */
export async function findEntries(
  session: Session,
  relations: readonly Relation[],
): Promise<Map<string, CatalogEntry>> {
  const found = new Map<string, CatalogEntry>();
  for (const database of new Set(relations.map((relation) => relation.database))) {
    const own = relations.filter((relation) => relation.database === database);
    for (const entry of await session.inspect(own)) found.set(qualified(entry.relation), entry);
  }
  return found;
}
