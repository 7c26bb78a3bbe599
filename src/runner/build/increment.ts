import type { Incremental, Snapshot } from '../../core/build.js';
import { type Interval, subtract } from '../../core/intervals.js';
import { rememberSteps, touchedSql } from '../../core/ledger.js';
import { type Marks, type ModelState, NO_MARKS, withMarks } from '../../core/model-state.js';
import type { Step } from '../../core/script.js';
import {
  increment,
  restate,
  touchedTimesSql,
  withoutPredicates,
} from '../../core/strategies/incremental.js';
import { snapshot, snapshotMetaNames } from '../../core/strategies/snapshot.js';
import { nextMarkSql, pastMark, upToMark } from '../../core/strategies/watermark.js';
import type { Site } from '../../core/strategies/write.js';
import { feedsTimedModels, isRestatable } from '../../core/upstream.js';
import { prepareBatch } from './batch.js';
import { nextState } from './commit.js';
import { warnOfDateMark } from './findings.js';
import { advanced, type Job, type Position, type Prepared } from './job.js';
import { finestUnit } from './news.js';
import { describeQuery, fitTable, renderQuery } from './query.js';
import type { Work } from './work.js';

/** The state after a write in place that takes in all that planning found. */
export const stateAfterWrite = (
  work: Work,
  job: Job,
  state: ModelState,
  marks: Marks = job.marks,
): ModelState =>
  withMarks(
    {
      ...nextState(work, state),
      coverage: job.coverage,
      fingerprint: job.fresh ? work.model.fingerprint : state.fingerprint,
    },
    marks,
  );

/** Which event time a merge changes is known only once its rows are staged. */
export function touchedSteps(
  { ports, model, ledger }: Work,
  site: Site,
  { strategy }: Incremental,
): Step[] {
  if (!isRestatable(model) || !feedsTimedModels(ports.manifest, model)) return [];
  return rememberSteps(
    ledger,
    'touched',
    touchedSql(touchedTimesSql(site, strategy), finestUnit(ports.manifest)),
  );
}

export async function prepareIncrement(
  work: Work,
  build: Incremental,
  { job, state, attempt }: Position,
): Promise<Prepared> {
  const { ledger, order } = work;
  const { watermark } = build;
  const options = { incremental: job.incremental };
  const rendered = await renderQuery(work, options);
  const described = await describeQuery(work, job, rendered);
  const {
    site,
    alter,
    job: fitted,
  } = fitTable(work, { job, attempt }, ledger.target, described.columns, build.onSchemaChange);
  warnOfDateMark(work, build, site.selected);
  const query = watermark
    ? pastMark(watermark, site.selected, rendered.sql, job.watermark)
    : rendered.sql;
  // A mark that is no longer kept up would double rows if the setting came back.
  const mark = watermark
    ? nextMarkSql({ ...build, watermark }, site.selected, site.stage, {
        mark: job.watermark,
        nowMs: order.nowMs,
      })
    : state.watermark && 'select null::varchar';
  return prepareBatch(work, job, {
    attempt,
    task: 'increment',
    options,
    table: ledger.target,
    alter,
    write: increment(site, job.widened ? withoutPredicates(build.strategy) : build.strategy, query),
    first: [
      ...(mark ? rememberSteps(ledger, 'watermark', mark) : []),
      ...touchedSteps(work, site, build),
    ],
    state: { ...stateAfterWrite(work, job, state), watermark: undefined },
    job: { ...advanced(fitted), described, marks: NO_MARKS },
  });
}

export async function prepareRestatement(
  work: Work,
  build: Incremental,
  { job, state, attempt }: Position,
  ranges: readonly Interval[],
): Promise<Prepared> {
  const { ledger } = work;
  const options = { incremental: false };
  const rendered = await renderQuery(work, options);
  const described = await describeQuery(work, { ...job, incremental: false }, rendered);
  const {
    site,
    alter,
    job: fitted,
  } = fitTable(work, { job, attempt }, ledger.target, described.columns, build.onSchemaChange);
  const { watermark } = build;
  const mark = state.watermark ?? job.watermark;
  const query = watermark ? upToMark(watermark, site.selected, rendered.sql, mark) : rendered.sql;
  const coverage = { ...job.coverage, stale: subtract(job.coverage.stale, ranges) };
  return prepareBatch(work, job, {
    attempt,
    task: 'restate',
    options,
    range: { startMs: ranges[0]?.startMs ?? 0, endMs: ranges.at(-1)?.endMs ?? 0 },
    written: ranges,
    table: ledger.target,
    alter,
    write: restate(site, build.strategy, query, ranges),
    first: touchedSteps(work, site, build),
    state: stateAfterWrite(work, { ...job, coverage }, state, {
      changed: ranges,
      restated: ranges,
    }),
    job: { ...advanced(fitted), coverage },
  });
}

export async function prepareSnapshot(
  work: Work,
  build: Snapshot,
  { job, state, attempt }: Position,
): Promise<Prepared> {
  const { ledger, order } = work;
  const options = { incremental: false };
  const rendered = await renderQuery(work, options);
  const { columns } = await describeQuery(work, job, rendered);
  const own = job.columns?.filter(({ name }) => !snapshotMetaNames(build).includes(name));
  const { site, alter } = fitTable(
    work,
    { job: { ...job, columns: own }, attempt },
    ledger.target,
    columns,
    'append_new_columns',
  );
  return prepareBatch(work, job, {
    attempt,
    task: 'increment',
    options,
    table: ledger.target,
    alter,
    // Its tests read the bookkeeping columns, which only the table has.
    write: { ...snapshot(site, build, rendered.sql, order.nowMs), newRows: site.table },
    state: stateAfterWrite(work, job, state),
    job: advanced(job),
  });
}
