import type { Incremental, Slicing } from '../../../manifest/build.js';
import { countUnits, widenTo } from '../../../time/calendar.js';
import type { Column } from '../../../sql-text/catalog.js';
import { ALL_TIME, intersect, type Interval, subtract, union } from '../../../time/intervals.js';
import { asideName } from '../../../statements/ledger/ledger.js';
import { createSchemaSql } from '../../../statements/ddl/tables.js';
import type { Model } from '../../../manifest/manifest.js';
import {
  boundCoverage,
  type Coverage,
  type ModelState,
  NO_MARKS,
  recordWrite,
} from '../../../planning/model-state.js';
import { withoutRanges } from '../../../changes/owed.js';
import { heldFindings } from '../../../statements/ledger/findings.js';
import { releaseBatchesSql } from '../../../statements/replace/held-groups.js';
import { takeUnits } from '../../../planning/batch-ranges.js';
import { qualified, type Relation } from '../../../sql-text/quoting.js';
import { findColumn } from '../../../sql-text/columns.js';
import { increment, withoutPredicates } from '../../../statements/write/incremental.js';
import { clusterSql, createTableSql } from '../../../statements/ddl/tables.js';
import { replaceWindow } from '../../../statements/write/window.js';
import { run, selectFrom } from '../../../statements/write/write.js';
import { type Batch, prepareBatch } from './write.js';
import { nextState, stateWithCoverage } from './commit.js';
import {
  advanced,
  type Job,
  type Position,
  type Prepared,
  type TaskOf,
  writesRows,
} from '../../records/build-plan.js';
import { fitTable } from '../queries/query.js';
import { shareTransaction } from './shared-transaction.js';
import { describeBatch, oneByOne, renderBatch, renderCombined } from '../queries/batch-query.js';
import { prepareReplacement } from './rowless-commits.js';
import type { Work } from '../context.js';

/** The next batch of the task's range, or as many of them as may share a statement. */
export async function prepareSlice(
  work: Work,
  build: Incremental & { readonly slicing: Slicing },
  at: Position,
  task: TaskOf<'slice'>,
): Promise<Prepared> {
  const { model, ledger, order } = work;
  const { slicing, strategy } = build;
  const { job, state, attempt } = at;
  const [first, others] = takeUnits(slicing, task.range, task.unitsMax);
  const ownAside = state.aside?.workId === order.workId ? state.aside.name : undefined;
  const table =
    job.mode === 'replace'
      ? { ...ledger.asides, name: ownAside ?? asideName(ledger, state.version, attempt) }
      : ledger.target;
  const options = {
    incremental: job.hasRows,
    window: first,
    self: job.mode === 'replace' ? table : undefined,
  };
  const rendered =
    slicing.style === 'microbatch' && countUnits(slicing.unit, [first]) > 1
      ? await renderCombined(work, slicing.combine?.shape, options)
      : await renderBatch(work, options);
  if (!rendered)
    return prepareSlice(work, build, { ...at, job: oneByOne(job) }, { ...task, unitsMax: 1 });
  const described = await describeBatch(work, job, slicing, { rendered, options, rest: others });
  warnOfDatesByHour(work, slicing, described.columns);
  const noRows = selectFrom(rendered.sql, 'limit 0');
  // An empty table counts as a first build, so it takes the model's columns whatever it had.
  if (
    job.mode === 'start' &&
    !job.hasRows &&
    job.columns &&
    !sameColumns(job.columns, described.columns)
  ) {
    const after = { ...job, described, columns: described.columns };
    return prepareReplacement(work, { ...at, task: 'reset', after }, (aside) =>
      createSql(model, aside, noRows),
    );
  }

  const {
    site,
    alter,
    job: fitted,
  } = fitTable(work, at, table, described.columns, build.onSchemaChange);
  const shared =
    alter.length > 0
      ? undefined
      : await shareTransaction(work, build, at, task, { site, options, rendered });
  const { window, rest } = shared ?? { window: first, rest: others };
  const coverage: Coverage = {
    ...job.coverage,
    // Time that has not passed yet is not done, so a batch that was still open comes due again.
    done: union(job.coverage.done, [{ ...window, endMs: Math.min(window.endMs, order.nowMs) }]),
    stale: subtract(job.coverage.stale, [window]),
    owed:
      strategy.name === 'window' ? withoutRanges(job.coverage.owed, [window]) : job.coverage.owed,
  };
  const { heldTable } = coverage;
  const held =
    strategy.name === 'window' && heldTable && qualified({ ...ledger.sideTables, name: heldTable });
  const after = {
    ...advanced(fitted, ...(rest ? [{ ...task, range: rest }] : [])),
    coverage,
    described,
  };
  return prepareBatch(work, at, {
    options: { ...options, window },
    table,
    create: job.columns
      ? []
      : [
          ...(job.mode === 'replace' ? [] : [createSchemaSql(table)]),
          ...createSql(model, table, noRows),
        ],
    alter,
    tested: at.tested,
    writes: [
      strategy.name === 'window'
        ? (shared?.write ?? replaceWindow(site, strategy, rendered.sql, [window], alter.length > 0))
        : increment(site, task.isWidened ? withoutPredicates(strategy) : strategy, rendered.sql),
    ],
    filled: site.written,
    first: held ? [run(releaseBatchesSql(held, window))] : [],
    findings: held ? heldFindings(model, held, order.nowMs) : [],
    unpinned: job.mode === 'replace' ? widenTo(slicing.unit, coverage.done) : [window],
    ...(job.mode === 'replace'
      ? inAside(work, slicing, state, after, { name: table.name, window })
      : inPlace(work, at, after, { window, requested: task.requested })),
  });
}

/** A batch keeps only output inside its window, and a date lies in the first hour of its day. */
function warnOfDatesByHour(
  { model, warnings }: Work,
  { style, unit }: Slicing,
  columns: readonly Column[],
): void {
  const column = findColumn(model.eventTime ?? '', columns);
  if (style !== 'microbatch' || unit !== 'hour' || column?.type !== 'DATE') return;
  warnings.add(
    `its event_time ${column.name} is a DATE, so only each day's midnight batch keeps any rows. Set batch_size='day', or select a timestamp`,
  );
}

const createSql = (model: Model, table: Relation, query: string): string[] => [
  `${createTableSql(model, table)} as ${query}`,
  ...clusterSql(model.storage, table),
];

const sameColumns = (a: readonly Column[], b: readonly Column[]): boolean =>
  JSON.stringify(a) === JSON.stringify(b);

type Placement = Pick<Batch, 'task' | 'range' | 'written' | 'requested' | 'state' | 'job'>;

function inPlace(
  work: Work,
  { job, state, baseVersion }: Position,
  after: Job,
  { window, requested }: { window: Interval; requested: readonly Interval[] },
): Placement {
  const marks = {
    changed: union(job.marks.changed, [window]),
    restated: intersect([window], requested),
  };
  const next = stateWithCoverage(work, { ...job, coverage: boundCoverage(after.coverage) }, state);
  return {
    task: 'slice',
    range: window,
    written: [window],
    requested: marks.restated.length > 0 ? [ALL_TIME] : [],
    state: recordWrite(next, marks, baseVersion),
    job: { ...after, marks: NO_MARKS },
  };
}

/** The live table and its coverage stay as they are until the last batch. */
function inAside(
  work: Work,
  { unit }: Slicing,
  state: ModelState,
  job: Job,
  { name, window }: { name: string; window: Interval },
): Placement {
  const { workId } = work.order;
  const coverage = boundCoverage(job.coverage);
  const next = nextState(work, state);
  if (job.tasks.some(writesRows))
    return {
      task: 'aside',
      range: window,
      state: { ...next, aside: { name, workId, coverage } },
      job,
    };
  const written = widenTo(unit, coverage.done);
  return {
    task: 'rebuild',
    range: {
      startMs: written[0]?.startMs ?? window.startMs,
      endMs: written.at(-1)?.endMs ?? window.endMs,
    },
    written,
    requested: job.marks.restated,
    state: {
      ...next,
      coverage,
      fingerprint: work.model.fingerprint,
      aside: undefined,
      intent: { name, workId, marks: job.marks },
    },
    job,
  };
}
