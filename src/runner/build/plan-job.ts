import { isDeepStrictEqual } from 'node:util';
import { isUnchanged } from '../../changes/observation.js';
import { ModelError } from '../../core/errors.js';
import { ALL_TIME, type Interval, union } from '../../core/intervals.js';
import type { StoredReceipt } from '../../core/ledger.js';
import { qualified } from '../../core/sql-text.js';
import { accumulates } from '../../core/traits.js';
import { isSliced, type RangePlan } from '../../planning/batches.js';
import { settleDoubts } from '../../planning/doubts.js';
import { type Coverage, type Marks, NO_MARKS } from '../../planning/model-state.js';
import { describeBuild } from '../../planning/redefinition.js';
import { chooseStart, type Start, type TableFact } from '../../planning/start.js';
import { findRequestedTime } from '../../planning/table-cause.js';
import type { ModelRecord, Progress } from '../records.js';
import { gatherInputs } from './inputs.js';
import { type Job, type Task, writesRows } from './job.js';
import { type Observation, observeInputs } from './observe.js';
import { planSliced } from './plan-sliced.js';
import { planUnsliced } from './plan-unsliced.js';
import type { Survey } from './survey.js';
import type { Work } from './work.js';

export interface Planned {
  readonly job: Job;
  readonly reasons: readonly string[];
  /** For a model that runs by batches: the ranges behind `reasons`. */
  readonly parts?: RangePlan['parts'] | undefined;
}

/** The event time that these receipts put in the live table. */
export const writtenIn = (receipts: readonly StoredReceipt[]): Interval[] =>
  union(receipts.flatMap(({ task, range }) => (range && task !== 'aside' ? [range] : [])));

/** What is left for this work to do on the model. It reads the warehouse and changes nothing. */
export async function planJob(
  work: Work,
  found: Survey,
  record: ModelRecord,
  progress: Progress,
): Promise<Planned> {
  const { model, order, ports } = work;
  const { build } = model;
  const { state, target, receipts } = found;
  const table = tableFact(found, record);
  const job = blankJob(found, table);
  const only = (task: Task): Planned => ({ job: { ...job, tasks: [task] }, reasons: [] });
  if (build.kind === 'unsupported') throw new ModelError(build.reason);
  if (state.intent) return only(publishTask(work, found, state.intent.name));
  if (progress.halted) return only({ kind: 'remember', news: false });
  if (build.kind === 'view' && !order.settles)
    return { ...only({ kind: 'view' }), reasons: ['a view is defined again'] };
  if (receipts.some(({ task }) => task === 'rebuild')) return only({ kind: 'after' });

  if (order.settles) return planSettling(work, job, found, progress);

  const start = chooseStart(model, state, table, order);
  const isWhole = start.mode === 'first' || start.mode === 'replace';
  if (!isWhole) checkTableFormat(work, found);
  const observed = await observeInputs(work, found, start, wantsChanges(work, found));
  const isRepaired = order.repair?.differs === true && order.repair.isWhole === true;
  const observation = isRepaired
    ? {
        ...observed,
        coverage: settleDoubts(
          observed.coverage,
          describeBuild(model, observed.inputs.built),
          'repaired',
        ),
      }
    : observed;
  const base: Job = {
    ...job,
    coverage: observation.coverage,
    shadows: observation.shadows,
    marks: planMarks(work, found, start, observation),
    fresh: start.mode !== 'continue' || isRepaired,
    incremental: !isWhole && table !== 'rowless',
    rowless: isWhole || table === 'rowless',
    hasEmptyInput: observation.inputs.facts.some(
      ({ entry, watched }) => entry.empty && watched.readings.some(({ driving }) => driving),
    ),
  };
  if (build.kind === 'dynamic_table' && ports.warehouse.kind === 'snowflake') {
    const reasons = ['its definition is checked, and it is refreshed'];
    return { job: withHooks({ ...base, tasks: [{ kind: 'define' }] }), reasons };
  }
  const planned = isSliced(model)
    ? await planSliced(work, model, { job: base, found, start, observation, progress })
    : await planUnsliced(work, base, found, start, observation);
  const adopted = start.mode === 'adopt' && target ? ['its table is adopted as it stands'] : [];
  const isNews =
    planned.job.tasks.length === 0 &&
    (start.mode === 'adopt' || !isSame(planned.job.coverage, state.coverage));
  const tasks: readonly Task[] = isNews ? [{ kind: 'remember', news: true }] : planned.job.tasks;
  return {
    ...planned,
    job: withHooks({ ...planned.job, tasks }),
    reasons: [...adopted, ...planned.reasons],
  };
}

/** As they would be stored. */
const isSame = (a: Coverage, b: Coverage): boolean =>
  isDeepStrictEqual(JSON.parse(JSON.stringify(a)), JSON.parse(JSON.stringify(b)));

/** A run that names a range writes that range only, and other changes wait. One work looks once. */
function wantsChanges({ model, order }: Work, { receipts }: Survey): boolean {
  const isRanged = order.backfill || (order.ranges !== undefined && isSliced(model));
  const looked = model.traits.unit === 'batch' ? 'observe' : 'top-up';
  return !(isRanged && order.root) && !receipts.some(({ task }) => task === looked);
}

function planMarks(
  { model, order }: Work,
  { state }: Survey,
  start: Start,
  { inputs, named }: Observation,
): Marks {
  const changed = [ALL_TIME];
  if (start.isRequested) return { changed, restated: changed };
  if (accumulates(model.traits))
    return start.mode === 'first' || start.mode === 'replace'
      ? { changed, restated: [] }
      : NO_MARKS;
  const before = state.coverage;
  const hasChangedSources = inputs.facts.some(
    (facts) =>
      !facts.parent && !isUnchanged({ ...facts, position: before.positions[facts.watched.name] }),
  );
  const parents = [...inputs.parents].map(([parent, facts]) => [parent, facts.state] as const);
  return {
    changed,
    restated: findRequestedTime(model, order, { before, parents, hasChangedSources, named }),
  };
}

/** One commit that ends the model's own doubts, and writes no row. */
async function planSettling(
  work: Work,
  job: Job,
  found: Survey,
  { verifiedVersion }: Progress,
): Promise<Planned> {
  const { model, order } = work;
  const { state, receipts } = found;
  // Rows that were written after the comparison have not been verified.
  const isOvertaken = order.settles === 'verified' && state.version !== verifiedVersion;
  if (!order.settles || state.version === 0 || receipts.length > 0 || isOvertaken)
    return { job: { ...job, begun: false }, reasons: [] };
  const { built } = await gatherInputs(work, model, found, state.coverage);
  const coverage = settleDoubts(state.coverage, describeBuild(model, built), order.settles);
  return {
    job: { ...job, coverage, fresh: true, tasks: [{ kind: 'remember', news: true }] },
    reasons: [
      order.settles === 'accepted' ? 'its rows are accepted as they are' : 'its doubts are settled',
    ],
  };
}

function tableFact({ target, receipts }: Survey, record: ModelRecord): TableFact {
  if (!target) return 'absent';
  if (target.kind !== 'table') return 'other-kind';
  if (!target.empty) return 'filled';
  return record.rowless ||
    receipts.some(({ task }) => task === 'slice' || task === 'increment' || task === 'top-up')
    ? 'rowless'
    : 'empty';
}

const blankJob = (
  { state, target, hasLedger, asides, sideTables, unreadable, receipts }: Survey,
  table: TableFact,
): Job => ({
  version: state.version,
  tasks: [],
  coverage: state.coverage,
  marks: NO_MARKS,
  shadows: [],
  requested: [],
  hasEmptyInput: false,
  aside: false,
  fresh: false,
  incremental: table === 'filled',
  rowless: table === 'rowless',
  begun: receipts.some(({ task }) => !['remember', 'observe', 'publish', 'reset'].includes(task)),
  widened: false,
  watermark: state.watermark,
  target,
  columns: target?.kind === 'table' ? target.columns : undefined,
  hasLedger,
  asides: asides.map(({ relation }) => relation.name),
  sideTables: sideTables.map(({ relation }) => relation.name),
  unreadable,
});

/** The replacement is published as it was built, even if the model has changed since. */
function publishTask({ model, ports }: Work, { asides }: Survey, name: string): Task {
  const aside = asides.find(({ relation }) => relation.name === name);
  if (!aside || ports.warehouse.kind === 'embedded')
    return { kind: 'publish', storage: aside && model.storage };
  return {
    kind: 'publish',
    columns: aside.columns,
    storage: {
      ...model.storage,
      transient: aside.transient,
      iceberg: aside.iceberg ? {} : undefined,
    },
  };
}

function checkTableFormat({ model, ports }: Work, { target }: Survey): void {
  if (
    ports.warehouse.kind === 'snowflake' &&
    target?.iceberg !== (model.storage.iceberg !== undefined)
  ) {
    throw new ModelError(
      `its table_format has changed, which needs a new table: drop ${qualified(model.relation)}, and run it again`,
    );
  }
}

function withHooks(job: Job): Job {
  const builds = job.tasks.some((task) => writesRows(task) || task.kind === 'define');
  if (builds) return job.begun ? job : { ...job, tasks: [{ kind: 'before' }, ...job.tasks] };
  return job.begun ? { ...job, tasks: [...job.tasks, { kind: 'after' }] } : job;
}
