import { qualified, quoteText, type Relation } from '../../sql-text/quoting.js';
import type { Restoration } from '../../planning/undo-points.js';
import { type Ledger, readFenceSql } from '../ledger/ledger.js';

/** The receipt of the commit that makes an undo point. */
export const KEEP_TASK = 'keep';

/** Side tables are transient, and so must their clones be. */
export const cloneSideTableSql = (from: Relation, to: Relation): string =>
  `create or replace transient table ${qualified(to)} clone ${qualified(from)}`;

/** A table that can be read as the fence is. */
export const saveStateSql = (ledger: Ledger, to: Relation): string =>
  `create table if not exists ${qualified(to)} as ${readFenceSql(ledger)}`;

/**
 * Counts the reader's commits, up to `version`, that may have read rows which its parent has since undone.
 * A position cannot tell: a ranged run leaves it alone, and a parent may commit in the middle of a query.
 */
export function countLaterWritesSql(
  reader: Ledger,
  version: number,
  parent: Ledger,
  { afterVersion, workId }: Restoration,
): string {
  const kept = (column: string) =>
    `(select min(${column}) from ${qualified(parent.receipts)} where relation = ${quoteText(qualified(parent.target))} ` +
    `and version = ${afterVersion} and work_id = ${quoteText(workId)})`;
  // Ids sort by the time they were made, which --now cannot hold still.
  const isLater = `committed_at > ${kept('committed_at')} or attempt > ${kept('attempt')}`;
  return (
    `select count(*) from ${qualified(reader.receipts)} where relation = ${quoteText(qualified(reader.target))} ` +
    `and version <= ${version} and task not in ('${KEEP_TASK}', 'remember', 'observe') and coalesce(${isLater}, true)`
  );
}
