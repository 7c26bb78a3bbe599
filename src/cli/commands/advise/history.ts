import type { CatalogEntry } from '../../../sql-text/catalog.js';
import { receiptsOf } from '../../../statements/ledger/ledger.js';
import type { Model } from '../../../manifest/manifest.js';
import { qualified, quoteName, quoteText, type Relation } from '../../../sql-text/quoting.js';
import type { Capabilities, Session } from '../../../runner/index.js';
import { type RefreshHistory, REFRESHES_MIN } from '../../../analysis/advice/history.js';

/** Of each kind, so that the advice follows a model that has been fixed. */
const REFRESHES_MAX = 20;

/** One refresh is all that a run committed for the model. A restatement is none. */
const receiptRefreshes = (relation: Relation): string => `
select count_if(task in ('rebuild', 'aside')) > 0 as is_full,
  sum(datediff(millisecond, started_at, committed_at)) as duration_ms,
  sum(row_count) as row_count, max(version) as recency
from ${qualified(receiptsOf(relation.database))}
where relation = ${quoteText(qualified(relation))} and task in ('rebuild', 'aside', 'increment', 'keys', 'slice')
group by work_id`;

export const refreshHistoryOf = (relation: Relation): string =>
  `table(${quoteName(relation.database)}.information_schema.dynamic_table_refresh_history(` +
  `name => ${quoteText(qualified(relation))}, ` +
  'data_timestamp_start => dateadd(day, -6, current_timestamp()), result_limit => 10000))';

/** `history` has the columns of DYNAMIC_TABLE_REFRESH_HISTORY. An update shows as a delete and an insert. */
export const dynamicRefreshes = (history: string): string => `
select refresh_action in ('FULL', 'REINITIALIZE') as is_full,
  datediff(millisecond, refresh_start_time, refresh_end_time) as duration_ms,
  greatest(coalesce(statistics:numInsertedRows::number, 0), coalesce(statistics:numDeletedRows::number, 0)) as row_count,
  refresh_start_time as recency
from ${history}
where state = 'SUCCEEDED' and refresh_action <> 'NO_DATA'`;

export async function latestRefreshes(
  session: Session,
  all: string,
): Promise<RefreshHistory['refreshes']> {
  const { rows } = await session.query(
    `select iff(is_full, 1, 0), duration_ms, row_count from (${all}) as refreshes\n` +
      `qualify row_number() over (partition by is_full order by recency desc) <= ${REFRESHES_MAX}\n` +
      'order by recency desc',
  );
  return rows.map(([full, durationMs, count]) => ({
    full: full === '1',
    durationMs: Number(durationMs),
    rows: Number(count),
  }));
}

/** `catalog` holds the model's table and the receipts, where they exist. */
export async function readHistory(
  { capabilities, session }: { readonly capabilities: Capabilities; readonly session: Session },
  { build, relation }: Model,
  catalog: readonly CatalogEntry[],
): Promise<RefreshHistory | undefined> {
  const exists = (wanted: Relation) =>
    catalog.some((entry) => qualified(entry.relation) === qualified(wanted));
  if ((build.kind !== 'incremental' && build.kind !== 'dynamic_table') || !exists(relation))
    return undefined;
  const isDynamic = build.kind === 'dynamic_table' && capabilities.dynamicTables;
  if (!isDynamic && !exists(receiptsOf(relation.database))) return undefined;
  const refreshes = await latestRefreshes(
    session,
    isDynamic ? dynamicRefreshes(refreshHistoryOf(relation)) : receiptRefreshes(relation),
  );
  if (refreshes.length < REFRESHES_MIN) return undefined;
  const { rows } = await session.query(`select count(*) from ${qualified(relation)}`);
  return { refreshes, tableRows: Number(rows[0]?.[0]) };
}
