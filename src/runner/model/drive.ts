import { countUnits } from '../../time/calendar.js';
import { explain, QueryError, TransientError } from '../../base/errors.js';
import type { Outcome } from '../../sql-text/script.js';
import { describeRange } from '../../time/time-text.js';
import { slicingOf } from '../../manifest/manifest.js';
import { isUnwrittenSince } from '../../planning/model-state.js';
import type { ModelRecord, Progress } from '../records/records.js';
import { dueTime, type Flight, type Job, type Prepared, type Task } from '../records/build-plan.js';
import { planJob, writtenIn } from './plan/plan-build.js';
import { prepare } from './scripts/prepare.js';
import { afterFailure, givenUp, scriptInput, settle, type Standing } from './settle.js';
import { batchesToShare } from './scripts/shared-transaction.js';
import { BatchError } from './queries/batch-query.js';
import { survey } from './survey.js';
import { isVerdict } from './permanent-error.js';
import type { Work } from './context.js';

export interface Driven extends Standing {
  /** `polling` has only waited for a query, or must let a fault pass. */
  readonly status: 'finished' | 'working' | 'polling';
}

/** Stores the progress, and says whether this invocation may go on. */
export type Save = (progress: Progress) => Promise<boolean>;

/** Plans, submits and settles, script after script, until the model is done or the time is up. */
export async function drive(
  work: Work,
  record: ModelRecord,
  start: Standing,
  save: Save,
): Promise<Driven> {
  const { ports, session } = work;
  const deadlineMs = ports.clock.elapsedMs() + ports.pace.workMs;
  const leftMs = () => Math.max(0, deadlineMs - ports.clock.elapsedMs());
  let standing = start;
  let hasSubmitted = false;
  let preparedAtMs = 0;
  let batchesMax = 1;
  while (standing.progress.status === 'running') {
    const { progress, state } = standing;
    if (standing.needsNewSession) return { progress, state, status: 'polling' };
    const { job, flight } = progress;
    const [task] = job?.tasks ?? [];
    try {
      if (flight) {
        const { pollMs } = ports.pace;
        let outcome = await session.outcome(
          flight.queryId,
          hasSubmitted ? Math.min(pollMs, leftMs()) : pollMs,
        );
        // A query that takes a while is stored before the longer wait, so that a stop can cancel it at once.
        if (!outcome && hasSubmitted && leftMs() > 0 && (await save(progress)))
          outcome = await session.outcome(flight.queryId, leftMs());
        if (!outcome) return { ...standing, status: 'polling' };
        // Without its job, the work has lost its lease meanwhile, and only the fence knows where it stands.
        const { queryId, attempt } = flight;
        const unit = slicingOf(work.model)?.unit;
        batchesMax =
          hasSubmitted && outcome.status === 'done' && unit && attempt?.window
            ? batchesToShare(ports.pace, {
                batches: countUnits(unit, [attempt.window]),
                tookMs: ports.clock.elapsedMs() - preparedAtMs,
              })
            : 1;
        standing =
          job && attempt
            ? await settle(work, standing, job, { queryId, attempt }, outcome)
            : { state: undefined, progress: { ...progress, flight: undefined } };
        if (standing.progress.setbacks > Math.max(1, progress.setbacks))
          return { ...standing, status: 'polling' };
      } else if (!job || !state) {
        standing = await replan(work, record, standing);
        // The base version must be stored before any batch, or a retry could not find its receipt.
        if (standing.progress.job?.tasks.length && !(await save(standing.progress)))
          return { ...standing, status: 'working' };
      } else if (!task) {
        break;
      } else if (hasSubmitted && leftMs() === 0) {
        return { ...standing, status: 'working' };
      } else {
        const attempt = ports.newId();
        preparedAtMs = ports.clock.elapsedMs();
        const at = { ...scriptInput(progress, job, state, attempt), batchesMax };
        const prepared = await prepare(work, at, task);
        standing = await launch(work, standing, job, task, prepared);
        hasSubmitted ||= prepared.script.steps.length > 0;
      }
    } catch (error) {
      if (!isVerdict(error)) throw error;
      const cause = error instanceof BatchError ? error.cause : error;
      const failure = {
        message: explain(error),
        queryId: cause instanceof QueryError ? cause.queryId : undefined,
        ...(error instanceof BatchError && { range: error.window }),
      };
      standing =
        job && state && !flight
          ? { state, progress: afterFailure(work, progress, job, failure) }
          : { state: flight ? undefined : state, progress: givenUp(progress, failure) };
    }
  }
  return { ...standing, status: 'finished' };
}

async function replan(
  work: Work,
  record: ModelRecord,
  { progress, state }: Standing,
): Promise<Standing> {
  const found = await survey(work, state, progress.baseVersion);
  const { baseVersion } = found;
  const receipts = found.receipts.filter(({ runId }) => runId === work.run.id);
  const isCurrent = isUnwrittenSince(record.state, found.state);
  const known = {
    ...progress,
    baseVersion,
    ...(receipts.length > 0 && { written: writtenIn(receipts), rows: rowsIn(receipts) }),
  };
  if (progress.halted && found.state.intent?.workId === work.order.workId) {
    // Publishing is what failed. The next run will try it again.
    return { state: found.state, progress: { ...known, status: 'failed' } };
  }
  const { job, reasons } = await planJob(work, found, isCurrent ? record : {}, known);
  // A query of an earlier holder may still be running. Any commit fences it out, so there must be one.
  const tasks: readonly Task[] =
    !state && found.hasLedger && job.tasks.every(({ kind }) => kind === 'after')
      ? [{ kind: 'remember', news: false }, ...job.tasks]
      : job.tasks;
  return {
    state: found.state,
    progress: {
      ...known,
      job: { ...job, tasks },
      reasons: progress.reasons.length > 0 ? progress.reasons : reasons,
    },
  };
}

const rowsIn = (receipts: readonly { rows: number }[]): number =>
  receipts.reduce((sum, { rows }) => sum + rows, 0);

async function launch(
  work: Work,
  standing: Standing,
  job: Job,
  task: Task,
  { script, attempt }: Prepared,
): Promise<Standing> {
  const { ports, session, model, run } = work;
  const settled = (outcome: Outcome) =>
    settle(work, standing, job, { queryId: '', attempt }, outcome);
  if (script.steps.length === 0) return settled({ status: 'done', rows: 0, notes: {} });
  const { window } = attempt;
  const unit = slicingOf(model)?.unit;
  const unitsLeft = unit ? countUnits(unit, dueTime(job)) : 0;
  ports.log({ event: 'batch-started', runId: run.id, model: model.name, window, unitsLeft });
  try {
    const flight: Flight = {
      queryId: await session.submit(script, window ? describeRange(window) : task.kind),
      attempt,
    };
    return { ...standing, progress: { ...standing.progress, flight } };
  } catch (error) {
    if (!(error instanceof TransientError)) throw error;
    // The script may have started, though its id never came.
    const lost = await settled({ status: 'failed', message: error.message, transient: true });
    return { ...lost, needsNewSession: true };
  }
}
