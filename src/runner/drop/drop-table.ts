import { qualified, quoteText, type Relation } from '../../sql-text/quoting.js';
import { ledgerOf } from '../../statements/ledger/ledger.js';
import type { Session } from '../ports/warehouse.js';

/**
 * Drops a model's table or view with all that Tidemark keeps beside it, and says whether it was there.
 * The fence goes first, so that no script that was already sent can commit. Repeating it does no harm.
 */
export async function dropModelTable(session: Session, relation: Relation): Promise<boolean> {
  const { fence, receipts, asides, sideTables } = ledgerOf(relation);
  const entries = await session.inspect([fence, relation, receipts], [asides, sideTables]);
  const entryOf = (wanted: Relation) =>
    entries.find((entry) => qualified(entry.relation) === qualified(wanted));
  const [fenceEntry, receiptsEntry] = [entryOf(fence), entryOf(receipts)];
  const others = entries.filter((entry) => entry !== fenceEntry && entry !== receiptsEntry);
  for (const { kind, relation: each } of [...(fenceEntry ? [fenceEntry] : []), ...others])
    await session.query(`drop ${kind.replace('_', ' ')} if exists ${qualified(each)}`);
  if (receiptsEntry) {
    await session.query(
      `delete from ${qualified(receipts)} where relation = ${quoteText(qualified(relation))}`,
    );
  }
  return entryOf(relation) !== undefined;
}
