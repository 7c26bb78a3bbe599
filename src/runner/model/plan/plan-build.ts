import { isRoot, namedRanges, ownRepair, redoesPast } from '../../../planning/build-request.js';
import { isDeepStrictEqual } from 'node:util';
import { isUnchanged } from '../../../planning/input-changes.js';
import { ModelError } from '../../../base/errors.js';
import { ALL_TIME, type Interval, union } from '../../../time/intervals.js';
import type { StoredReceipt } from '../../../statements/ledger/ledger.js';
import { qualified } from '../../../sql-text/quoting.js';
import { accumulates } from '../../../manifest/traits.js';
import { isSliced } from '../../../planning/batches.js';
import { settleDoubts } from '../../../planning/doubts.js';
import { type Coverage, type Marks, NO_MARKS } from '../../../planning/model-state.js';
import { describeBuild } from '../../../planning/redefinition.js';
import { chooseStart, type Start, type TableFact } from '../../../planning/start.js';
import { findRequestedTime } from '../../../planning/table-cause.js';
import type { ModelRecord, Progress } from '../../records/records.js';
import { gatherInputs } from '../observe/inputs.js';
import { type Job, type Planned, type Task, writesRows } from '../../records/build-plan.js';
import { type Observation, observeInputs } from '../observe/observe.js';
import { planSliced } from './plan-batched.js';
import { planUnsliced } from './plan-unbatched.js';
import type { Survey } from '../survey.js';
import type { Work } from '../context.js';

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
  if (build.kind === 'view' && order.kind !== 'settle')
    return { ...only({ kind: 'view' }), reasons: ['a view is defined again'] };
  if (receipts.some(({ task }) => task === 'rebuild')) return only({ kind: 'after' });

  if (order.kind === 'settle') return planSettling(work, order.how, job, found, progress);

  const start = chooseStart(model, state, table, order);
  const isWhole = start.mode === 'first' || start.mode === 'replace';
  if (!isWhole) checkTableFormat(work, found);
  const observed = await observeInputs(work, found, start, wantsChanges(work, found));
  const isRepaired = ownRepair(order)?.isWhole === true;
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
    mode: start.mode !== 'continue' || isRepaired ? 'start' : 'extend',
    hasRows: !isWhole && table !== 'rowless',
  };
  if (build.kind === 'dynamic_table' && ports.warehouse.capabilities.dynamicTables) {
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
  const isRanged = redoesPast(order) || (namedRanges(order) !== undefined && isSliced(model));
  const looked = model.traits.unit === 'batch' ? 'observe' : 'top-up';
  return !(isRanged && isRoot(order)) && !receipts.some(({ task }) => task === looked);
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
  how: 'accepted' | 'verified',
  job: Job,
  found: Survey,
  { verifiedVersion }: Progress,
): Promise<Planned> {
  const { model } = work;
  const { state, receipts } = found;
  // Rows that were written after the comparison have not been verified.
  const isOvertaken = how === 'verified' && state.version !== verifiedVersion;
  if (state.version === 0 || receipts.length > 0 || isOvertaken)
    return { job: { ...job, hasBegun: false }, reasons: [] };
  const { built } = await gatherInputs(work, model, found, state.coverage);
  const coverage = settleDoubts(state.coverage, describeBuild(model, built), how);
  return {
    job: { ...job, coverage, mode: 'start', tasks: [{ kind: 'remember', news: true }] },
    reasons: [how === 'accepted' ? 'its rows are accepted as they are' : 'its doubts are settled'],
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
  mode: 'extend',
  hasRows: table !== 'rowless',
  hasBegun: receipts.some(
    ({ task }) => !['remember', 'observe', 'publish', 'reset'].includes(task),
  ),
  columns: target?.kind === 'table' ? target.columns : undefined,
  existing: {
    target,
    hasLedger,
    asides: asides.map(({ relation }) => relation.name),
    sideTables: sideTables.map(({ relation }) => relation.name),
    unreadable,
  },
});

/** The replacement is published as it was built, even if the model has changed since. */
function publishTask({ model, ports }: Work, { asides }: Survey, name: string): Task {
  const aside = asides.find(({ relation }) => relation.name === name);
  if (!aside || !ports.warehouse.capabilities.tableFormats)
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
    ports.warehouse.capabilities.tableFormats &&
    target?.iceberg !== (model.storage.iceberg !== undefined)
  ) {
    throw new ModelError(
      `its table_format has changed, which needs a new table: drop ${qualified(model.relation)}, and run it again`,
    );
  }
}

function withHooks(job: Job): Job {
  const builds = job.tasks.some((task) => writesRows(task) || task.kind === 'define');
  if (builds) return job.hasBegun ? job : { ...job, tasks: [{ kind: 'before' }, ...job.tasks] };
  return job.hasBegun ? { ...job, tasks: [...job.tasks, { kind: 'after' }] } : job;
}
