import type { Incremental } from '../../core/build.js';
import { ModelError } from '../../core/errors.js';
import { type Interval, union } from '../../core/intervals.js';
import type { StoredReceipt } from '../../core/ledger.js';
import { NO_MARKS } from '../../core/model-state.js';
import {
  marksOf,
  planRestatement,
  type RangePlan,
  type Start,
  startOf,
  type TableFact,
} from '../../core/planner.js';
import { qualified } from '../../core/sql-text.js';
import { nextMarkSql } from '../../core/strategies/watermark.js';
import { describeRanges } from '../../core/time-text.js';
import { isRestatable } from '../../core/upstream.js';
import type { ModelRecord, Progress } from '../records.js';
import { type Job, type Task, writesRows } from './job.js';
import { type Gathered, gatherNews } from './news.js';
import { planSliced } from './plan-sliced.js';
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
  if (build.kind === 'view')
    return { ...only({ kind: 'view' }), reasons: ['a view is defined again'] };
  if (receipts.some(({ task }) => task === 'rebuild')) return only({ kind: 'after' });

  const start = startOf(model, state, table, order);
  const gathered = await gatherNews(work, start.coverage);
  const isWhole = start.mode === 'first' || start.mode === 'replace';
  if (!isWhole) checkKeptTable(work, found);
  const base: Job = {
    ...job,
    coverage: gathered.coverage,
    marks: marksOf(model, start, gathered.news, order),
    fresh: start.mode !== 'continue',
    incremental: !isWhole && table !== 'rowless',
    rowless: isWhole || table === 'rowless',
  };
  const planned =
    build.kind === 'dynamic_table' && ports.warehouse.kind === 'snowflake'
      ? {
          job: { ...base, tasks: [{ kind: 'define' as const }] },
          reasons: ['its definition is checked, and it is refreshed'],
        }
      : build.kind === 'incremental' && build.slicing
        ? await planSliced(
            work,
            { ...build, slicing: build.slicing },
            { job: base, found, start, gathered, progress },
          )
        : await planUnsliced(work, base, found, start, gathered);
  const adopted = start.mode === 'adopt' && target ? ['its table is adopted as it stands'] : [];
  return { ...planned, job: withHooks(planned.job), reasons: [...adopted, ...planned.reasons] };
}

function tableFact({ target, receipts }: Survey, record: ModelRecord): TableFact {
  if (!target) return 'absent';
  if (target.kind !== 'table') return 'other-kind';
  if (!target.empty) return 'filled';
  return record.rowless || receipts.some(({ task }) => task === 'slice' || task === 'increment')
    ? 'rowless'
    : 'empty';
}

const blankJob = (
  { state, target, hasLedger, asides, unreadable, receipts }: Survey,
  table: TableFact,
): Job => ({
  version: state.version,
  tasks: [],
  coverage: state.coverage,
  marks: NO_MARKS,
  reopened: [],
  aside: false,
  fresh: false,
  incremental: table === 'filled',
  rowless: table === 'rowless',
  begun: receipts.some(({ task }) => !['remember', 'publish', 'reset'].includes(task)),
  widened: false,
  watermark: state.watermark,
  target,
  columns: target?.kind === 'table' ? target.columns : undefined,
  hasLedger,
  asides: asides.map(({ relation }) => relation.name),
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

function checkKeptTable({ model, ports, warnings }: Work, { state, target }: Survey): void {
  const rebuild = `tidemark run --select ${model.name} --full-refresh`;
  if (
    ports.warehouse.kind === 'snowflake' &&
    target?.iceberg !== (model.storage.iceberg !== undefined)
  ) {
    throw new ModelError(`its table_format has changed, which needs a rebuild: ${rebuild}`);
  }
  if (
    model.build.kind === 'incremental' &&
    state.fingerprint !== undefined &&
    state.fingerprint !== model.fingerprint
  ) {
    warnings.add(
      `its SQL has changed since its rows were built, and old rows stay as they are. To rebuild them: ${rebuild}`,
    );
  }
}

function withHooks(job: Job): Job {
  const builds = job.tasks.some((task) => writesRows(task) || task.kind === 'define');
  if (builds) return job.begun ? job : { ...job, tasks: [{ kind: 'before' }, ...job.tasks] };
  return job.begun ? { ...job, tasks: [...job.tasks, { kind: 'after' }] } : job;
}

async function planUnsliced(
  work: Work,
  job: Job,
  found: Survey,
  start: Start,
  { news, arrivals }: Gathered,
): Promise<Planned> {
  const { model, order } = work;
  const { build } = model;
  const rebuild = (reason: string): Planned => ({
    job: { ...job, tasks: [{ kind: 'rebuild' }], fresh: true, incremental: false, rowless: true },
    reasons: [reason],
  });
  if (start.mode === 'first' || start.mode === 'replace') return rebuild(start.reason ?? 'rebuilt');
  const has = (kind: Task['kind']) => found.receipts.some(({ task }) => task === kind);
  const ranges = has('restate') ? [] : planRestatement(model, start.coverage, news, order);
  const tasks: Task[] = [];
  const isOverwritten = build.kind === 'incremental' && build.strategy.name === 'insert_overwrite';
  const takesNewRows = order.repair
    ? isOverwritten
    : !order.backfill || model.eventTime === undefined;
  if (takesNewRows && !has('increment') && !has('keys')) {
    if (build.kind !== 'incremental' || build.strategy.name !== 'changed_keys')
      tasks.push({ kind: 'increment' });
    else if (!arrivals) return rebuild('it has no cursor to find changed keys by');
    else if (arrivals.length > 0) tasks.push({ kind: 'keys', arrivals });
  }
  // New rows come first: a restated range could hold rows that would move the model's own filter past others.
  if (ranges.length > 0) tasks.push({ kind: 'restate', ranges });
  if (order.repair?.differs && !takesNewRows && !has('mend')) tasks.push({ kind: 'mend' });
  // Cursors move only with a write of what they found.
  const coverage = isRestatable(model)
    ? { ...job.coverage, stale: ranges }
    : takesNewRows
      ? job.coverage
      : start.coverage;
  return {
    job: {
      ...job,
      tasks,
      coverage,
      watermark: build.kind === 'incremental' ? await markOf(work, build, found) : undefined,
    },
    reasons: tasks.map(({ kind }) =>
      kind === 'restate'
        ? `${describeRanges(ranges)}: restated`
        : kind === 'keys'
          ? 'changed keys'
          : kind === 'mend'
            ? 'the keys that differ'
            : 'new rows',
    ),
  };
}

/** A table that has no stored mark yet is read from its own newest load time. */
async function markOf(
  { session, ledger, order }: Work,
  build: Incremental,
  { state, target }: Survey,
): Promise<string | undefined> {
  const { watermark } = build;
  if (!watermark || state.watermark !== undefined || !target || target.empty)
    return watermark && state.watermark;
  const sql = nextMarkSql({ ...build, watermark }, target.columns, qualified(ledger.target), {
    mark: undefined,
    nowMs: order.nowMs,
  });
  return (await session.query(sql)).rows[0]?.[0] ?? undefined;
}
