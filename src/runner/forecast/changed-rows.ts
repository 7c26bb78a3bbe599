import { type Findings, joinEntriesSql, readFindings } from '../../changes/findings.js';
import type { Job } from '../records/build-plan.js';
import { reachableFrom, sideTable } from '../model/scripts/top-up.js';
import { isVerdict } from '../model/permanent-error.js';
import type { Work } from '../model/context.js';
import { changedRowsFindings } from '../../statements/replace/changed-rows.js';

/** The rows of its inputs that the job would follow, counted as its script would count them. */
export async function countChangedRows(work: Work, job: Job): Promise<Findings['changedRows']> {
  const entries = job.tasks
    .flatMap((task) => ('follow' in task ? (task.follow ?? []) : []))
    .flatMap((follow) => reachableFrom(work, follow, job.columns ?? []).changed)
    .flatMap((input) => changedRowsFindings(input, sideTable(work)).slice(0, 1));
  if (entries.length === 0) return [];
  try {
    const { rows } = await work.session.query(`select ${joinEntriesSql(entries)}`);
    return readFindings(rows[0]?.[0] ?? '').changedRows;
  } catch (error) {
    // An input that this run has yet to build cannot be counted, and the plan holds without that.
    if (isVerdict(error)) return [];
    throw error;
  }
}
