import type { Incremental } from '../../core/build.js';
import { union } from '../../core/intervals.js';
import { stageOf } from '../../core/ledger.js';
import { NO_MARKS } from '../../core/model-state.js';
import { qualified } from '../../core/sql-text.js';
import { mend } from '../../core/verify/mend.js';
import { prepareBatch } from '../build/batch.js';
import { stateAfterWrite, touchedSteps } from '../build/increment.js';
import { advanced, type Position, type Prepared } from '../build/job.js';
import type { Work } from '../build/work.js';
import { wholeSides } from './recompute.js';

/** One fenced batch that puts the differing keys right. It moves no cursor and no watermark. */
export async function prepareMend(
  work: Work,
  build: Incremental,
  { job, state, attempt }: Position,
): Promise<Prepared> {
  const { model, ledger, run, order } = work;
  const sides = await wholeSides(work, { columns: job.columns ?? [], state }, run.request.range);
  const { shared } = sides.basis;
  const times = order.repair?.times ?? [];
  const site = {
    model,
    table: qualified(ledger.target),
    stage: qualified(stageOf(ledger, attempt)),
    selected: shared,
    written: shared,
  };
  const keys = qualified(stageOf(ledger, attempt, 'KEYS'));
  return prepareBatch(work, job, {
    attempt,
    task: 'mend',
    options: { incremental: true },
    written: times,
    table: ledger.target,
    write: mend(site, build.strategy, sides, keys),
    first: sides.basis.unit ? touchedSteps(work, site, build) : [],
    state: stateAfterWrite(work, job, state, {
      changed: union(job.marks.changed, times),
      restated: union(job.marks.restated, times),
    }),
    job: { ...advanced(job), marks: NO_MARKS },
  });
}
