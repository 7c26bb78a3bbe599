import { readFindings } from '../../changes/findings.js';
import { countUnits, widenTo } from '../../time/calendar.js';
import { coarsen, type Interval, union } from '../../time/intervals.js';
import { applyNotes, stageOf } from '../../statements/ledger/ledger.js';
import { withoutReach } from '../../planning/follow.js';
import { applyFindings, type ModelState, STORED_RANGES_MAX } from '../../planning/model-state.js';
import { NULL_KEYS } from '../../statements/replace/cuts.js';
import { addFollowed } from '../records/followed.js';
import type { Outcome } from '../../sql-text/script.js';
import { isKeyed } from '../../statements/write/incremental.js';
import { PREDICATE_MISS } from '../../statements/write/keyed.js';
import { TEST_LABEL } from '../../statements/tests/test-steps.js';
import { takeUnits } from '../../planning/batch-ranges.js';
import { slicingOf } from '../../manifest/manifest.js';
import type { Failure, Progress } from '../records/records.js';
import { describeFinding, isTestFailure, noteWarnings } from './warnings.js';
import { prepare } from './scripts/prepare.js';
import {
  advanced,
  type Flight,
  isBatched,
  type Job,
  type Position,
  type Task,
  writesRows,
} from '../records/build-plan.js';
import { readFence, readReceipts } from './survey.js';
import type { Work } from './context.js';

/** A model gives up after this many failed batches in one run. */
export const FAILED_BATCHES_MAX = 100;
const SETBACKS_MAX = 8;
const MESSAGE_LENGTH_MAX = 1500;

/** Where a model's work stands. Without a job it is planned again, and without a state the fence is read. */
export interface Standing {
  readonly progress: Progress;
  readonly state: ModelState | undefined;
  /** A script may still be running in this session, so the work goes on only in another. */
  readonly needsNewSession?: boolean;
}

/** What a script's outcome means for the work. Nothing is taken as undone until the fence says so. */
export async function settle(
  work: Work,
  standing: Standing,
  job: Job,
  flight: Required<Flight>,
  outcome: Outcome,
): Promise<Standing> {
  const { attempt, queryId } = flight;
  const progress = { ...standing.progress, flight: undefined };
  if (outcome.status === 'done') {
    const state = attempt.state ? applyNotes(attempt.state, outcome.notes) : standing.state;
    noteWarnings(work, outcome.notes);
    const findings = readFindings(outcome.notes.findings ?? '');
    const toppedUp = widenTo(slicingOf(work.model)?.unit ?? 'day', findings.toppedUpTime);
    const next = {
      ...attempt.job,
      coverage: applyFindings(attempt.job.coverage, findings),
      hasRows: attempt.job.hasRows || outcome.rows > 0,
    };
    return {
      state,
      progress: {
        ...progress,
        job: ['publish', 'observe'].includes(job.tasks[0]?.kind ?? '') ? undefined : next,
        followed: addFollowed(progress.followed, findings),
        setbacks: attempt.state ? 0 : progress.setbacks,
        rows: progress.rows + outcome.rows,
        written: coarsen(union(progress.written, attempt.written, toppedUp), 4 * STORED_RANGES_MAX),
      },
    };
  }
  if (outcome.status === 'fenced')
    return setBack(progress, 'another writer kept committing first', queryId);
  if (outcome.status === 'refused' && outcome.label === NULL_KEYS)
    return setBack(progress, 'its inputs kept changing', queryId);
  if (outcome.status === 'unknown')
    return {
      ...setBack(progress, 'its query was cancelled or lost', queryId),
      needsNewSession: true,
    };
  if (outcome.status === 'failed' && (outcome.transient || job.tasks[0]?.kind === 'publish')) {
    return setBack(progress, outcome.message, queryId);
  }
  const message =
    outcome.status === 'failed'
      ? outcome.message
      : describeFinding(outcome.label, outcome.detail, 'refused');
  if (attempt.state && outcome.status === 'failed') {
    const moved = await movedBy(work, job, attempt.id);
    if (moved === 'another') return setBack(progress, message, queryId);
    if (moved === 'this') {
      const failure = { message: `after its rows were committed: ${message}`, queryId };
      return {
        state: undefined,
        progress: { ...withFailure(progress, failure), halted: true, job: undefined },
      };
    }
  }
  const untraced = outcome.status === 'failed' ? withoutTracing(job) : undefined;
  if (untraced) return { ...standing, progress: { ...progress, job: untraced } };
  if (outcome.status === 'refused' && outcome.label === PREDICATE_MISS && widens(work)) {
    work.warnings.add(
      `${describeFinding(outcome.label, outcome.detail, 'noted')}, so this run merged without the predicates`,
    );
    return { ...standing, progress: { ...progress, job: { ...job, tasks: job.tasks.map(widen) } } };
  }
  const isTested = outcome.status === 'refused' && outcome.label.startsWith(TEST_LABEL);
  // Batches that are split come here again, one by one.
  const stores = isTested && attempt.storesFailures && !isShared(work, attempt.window);
  const needsNewSession = stores && !(await storeFailures(work, standing, job, attempt.id));
  const asides = [...new Set([...job.existing.asides, ...(attempt.aside ? [attempt.aside] : [])])];
  const described = attempt.job.described;
  return {
    ...standing,
    needsNewSession,
    progress: afterFailure(
      work,
      progress,
      { ...job, existing: { ...job.existing, asides }, described },
      { message, queryId, range: attempt.window },
    ),
  };
}

/**
 * A refused script is rolled back, failing rows and all. To store them, it is written again to a copy.
 * False if that may still be running.
 */
async function storeFailures(
  work: Work,
  { progress, state }: Standing,
  job: Job,
  attempt: string,
): Promise<boolean> {
  const { session, ledger, ports } = work;
  const [task] = job.tasks;
  if (!task || !state) return true;
  const at = {
    ...scriptInput(progress, job, state, attempt),
    copy: stageOf(ledger, attempt, 'COPY'),
  };
  const { script } = await prepare(work, at, task);
  const stored = await session.outcome(
    await session.submit(script, 'store-failures'),
    ports.pace.workMs,
  );
  return stored !== undefined && stored.status !== 'unknown';
}

export const scriptInput = (
  progress: Progress,
  job: Job,
  state: ModelState,
  attempt: string,
): Position => ({
  job,
  state,
  attempt,
  baseVersion: progress.baseVersion ?? state.version,
  removedRows: progress.followed?.removed ?? 0,
  tested: progress.rows > 0 || progress.failures.some(isTestFailure),
});

/** Tracing a change can fail on a row that the model filters out, so the whole table is tried before giving up. */
function withoutTracing(job: Job): Job | undefined {
  const [task] = job.tasks;
  const follow = task && 'follow' in task ? task.follow : undefined;
  if (!task || !follow?.plan.isAffordable || !follow.plan.reads.some((read) => read.isReachSound))
    return undefined;
  return advanced(job, { ...task, follow: { ...follow, plan: withoutReach(follow.plan) } } as Task);
}

function isShared({ model }: Work, window: Interval | undefined): boolean {
  const slicing = slicingOf(model);
  return slicing?.style === 'microbatch' && !!window && countUnits(slicing.unit, [window]) > 1;
}

const widen = (task: Task): Task =>
  task.kind === 'increment' || task.kind === 'slice' ? { ...task, isWidened: true } : task;

const widens = ({ model: { build } }: Work): boolean =>
  build.kind === 'incremental' &&
  isKeyed(build.strategy) &&
  build.strategy.onPredicateMiss === 'widen';

/** Who, if anyone, has moved the fence last since the job was planned. */
async function movedBy(
  work: Work,
  job: Job,
  attempt: string,
): Promise<'nobody' | 'this' | 'another'> {
  const { session, ledger } = work;
  if (
    !job.existing.hasLedger &&
    (await session.inspect([ledger.fence, ledger.receipts])).length < 2
  )
    return 'nobody';
  const { version } = await readFence(session, ledger);
  if (version === job.version) return 'nobody';
  const last = (await readReceipts(work, job.version)).at(-1);
  return last?.version === version && last.attempt === attempt ? 'this' : 'another';
}

function setBack(progress: Progress, reason: string, queryId: string): Standing {
  const next = { ...progress, job: undefined, setbacks: progress.setbacks + 1 };
  if (next.setbacks <= SETBACKS_MAX) return { state: undefined, progress: next };
  return {
    state: undefined,
    progress: givenUp(next, { message: `after ${SETBACKS_MAX} more tries: ${reason}`, queryId }),
  };
}

export const withFailure = (progress: Progress, failure: Failure): Progress => ({
  ...progress,
  failures: [
    ...progress.failures,
    { ...failure, message: failure.message.slice(0, MESSAGE_LENGTH_MAX) },
  ],
});

/** Ends the work without another statement. */
export const givenUp = (progress: Progress, failure: Failure): Progress => ({
  ...withFailure(progress, failure),
  status: 'failed',
  job: undefined,
  flight: undefined,
});

/** Splits a shared statement, goes on past a batch that stands alone, or stops. */
export function afterFailure(work: Work, progress: Progress, job: Job, failure: Failure): Progress {
  const { build } = work.model;
  const [task] = job.tasks;
  const { range } = failure;
  if (build.kind !== 'incremental' || !build.slicing)
    return halt(withFailure(progress, failure), job, false);
  if (!isBatched(task) || !range)
    return halt(withFailure(progress, failure), job, job.mode !== 'replace' && isBatched(task));
  const { slicing } = build;
  const rest: Interval = { ...task.range, startMs: range.endMs };
  const tasksFor = (ranges: readonly (Interval | undefined)[]): Task[] =>
    ranges.flatMap((part) => (part && part.startMs < part.endMs ? [{ ...task, range: part }] : []));
  if (isShared(work, range)) {
    const units = countUnits(slicing.unit, [range]);
    return {
      ...progress,
      job: advanced(job, ...tasksFor([...takeUnits(slicing, range, Math.ceil(units / 2)), rest])),
    };
  }
  const failed = withFailure(progress, failure);
  if (job.mode === 'replace' || work.model.traits.order === 'sequential')
    return halt(failed, job, job.mode !== 'replace');
  const next = advanced(job, ...tasksFor([rest]));
  if (failed.failures.length >= FAILED_BATCHES_MAX) {
    work.warnings.add(`it stopped after ${FAILED_BATCHES_MAX} failed batches`);
    return halt(failed, job, true);
  }
  if (!next.tasks.some(writesRows)) return halt(failed, job, true);
  return { ...failed, job: { ...next, tasks: next.tasks.filter(writesRows) } };
}

/** One last commit drops what was built aside, and with `news` stores what is still owed. */
function halt(progress: Progress, job: Job, news: boolean): Progress {
  const tidies =
    job.tasks[0]?.kind !== 'remember' &&
    ((news && job.columns !== undefined) || job.existing.asides.length > 0);
  return {
    ...progress,
    halted: true,
    job: { ...job, tasks: tidies ? [{ kind: 'remember', news }] : [] },
  };
}
