import { QueryError } from '../../../base/errors.js';
import { parenthesized } from '../../../sql-text/quoting.js';
import { REMOVAL_ROWS_MAX } from '../../../statements/replace/held-groups.js';
import { type BuildPlan, dueTime } from '../../records/build-plan.js';
import type { BuildContext } from '../context.js';
import { renderQuery } from './query.js';

/**
 * Whether the batches that `plan` has left will write a row. Every row of a small table may move to a
 * later batch, which does not empty it. In a larger one, the guard's other limit is passed first.
 */
export async function hasLaterRows(context: BuildContext, plan: BuildPlan): Promise<boolean> {
  const due = dueTime(plan);
  const [first, last] = [due[0], due.at(-1)];
  if (!first || !last || (plan.existing.target?.rowCount ?? Infinity) > REMOVAL_ROWS_MAX)
    return false;
  const window = { startMs: first.startMs, endMs: last.endMs };
  const { sql } = await renderQuery(context, { incremental: true, window });
  try {
    const some = `select 1 from ${parenthesized(sql)} as later limit 1`;
    return (await context.session.query(some)).rows.length > 0;
  } catch (error) {
    // That batch will report it.
    if (error instanceof QueryError) return false;
    throw error;
  }
}
