import type { Incremental, Snapshot } from '../../../manifest/build.js';
import { storeWatermarkSteps } from '../../../statements/ledger/ledger.js';
import { columnList } from '../../../sql-text/columns.js';
import { increment, withoutPredicates } from '../../../statements/write/incremental.js';
import { snapshot, snapshotMetaNames } from '../../../statements/write/snapshot.js';
import { nextMarkSql, pastMark } from '../../../statements/write/watermark.js';
import type { Site, Write } from '../../../statements/write/write.js';
import { NO_MARKS, recordWrite } from '../../../planning/model-state.js';
import { futureStampFindings } from '../../../statements/ledger/findings.js';
import { prepareBatch } from './write.js';
import { stateWithCoverage } from './commit.js';
import { warnOfDateMark } from '../warnings.js';
import { renderFullQuery } from '../queries/full-query.js';
import { advanced, type Position, type Prepared, type TaskOf } from '../../records/build-plan.js';
import { describeQuery, fitTable, renderQuery } from '../queries/query.js';
import { planTopUp } from './top-up.js';
import type { Work } from '../context.js';

/** The model's own query first, so that it never does less than dbt, and then what that query missed. */
export async function prepareIncrement(
  work: Work,
  build: Incremental,
  at: Position,
  { follow, isWidened, watermark: planned }: TaskOf<'increment'>,
): Promise<Prepared> {
  const { model, ledger, order } = work;
  const { job, state } = at;
  const { watermark } = build;
  const options = { incremental: job.hasRows };
  const rendered = await renderQuery(work, options);
  const described = await describeQuery(work, job, rendered);
  const {
    site,
    alter,
    job: fitted,
  } = fitTable(work, at, ledger.target, described.columns, build.onSchemaChange);
  warnOfDateMark(work, build, site.selected);
  const query = watermark
    ? pastMark(watermark, site.selected, rendered.sql, planned)
    : rendered.sql;
  // A mark that is no longer kept up would double rows if the setting came back.
  const mark = watermark
    ? nextMarkSql({ ...build, watermark }, site.selected, site.stage, {
        mark: planned,
        nowMs: order.nowMs,
      })
    : state.watermark && 'select null::varchar';
  const own = increment(
    site,
    isWidened ? withoutPredicates(build.strategy) : build.strategy,
    query,
  );
  const full = follow && (await renderFullQuery(work, build, state));
  const topUp =
    full &&
    (await planTopUp(
      work,
      build,
      { ...at, job: fitted },
      { follow, site, full, ownRows: site.stage, watermark: planned },
    ));
  const coverage = topUp?.coverage ?? job.coverage;
  return prepareBatch(work, at, {
    task: 'increment',
    options,
    table: ledger.target,
    create: follow?.shadows,
    alter,
    writes: topUp ? [own, topUp.write] : [own],
    filled: site.written,
    newRows: topUp && bothRowsSql(site, own, topUp.write),
    requested: job.marks.restated,
    first: mark ? storeWatermarkSteps(ledger, mark) : [],
    findings: [
      ...(topUp?.findings ?? []),
      ...futureStampFindings(model, fitted.columns ?? [], order.nowMs),
    ],
    advance: topUp?.advance,
    state: {
      ...recordWrite(stateWithCoverage(work, { ...job, coverage }, state), job.marks),
      watermark: undefined,
    },
    job: { ...advanced(fitted), coverage, described, marks: NO_MARKS },
  });
}

/** The rows that either write left, each as often as one of them has it. */
function bothRowsSql({ written }: Site, own: Write, topUp: Write): string {
  const list = columnList(written);
  const ownRows = `select ${list} from ${own.touched?.rows ?? own.newRows} as tidemark_own`;
  return `(${ownRows} union all (select ${list} from ${topUp.newRows} as tidemark_topped except ${ownRows}))`;
}

export async function prepareSnapshot(
  work: Work,
  build: Snapshot,
  at: Position,
): Promise<Prepared> {
  const { ledger, order } = work;
  const { job, state } = at;
  const options = { incremental: false };
  const rendered = await renderQuery(work, options);
  const { columns } = await describeQuery(work, job, rendered);
  const own = job.columns?.filter(({ name }) => !snapshotMetaNames(build).includes(name));
  const { site, alter } = fitTable(
    work,
    { ...at, job: { ...job, columns: own } },
    ledger.target,
    columns,
    'append_new_columns',
  );
  return prepareBatch(work, at, {
    task: 'increment',
    options,
    table: ledger.target,
    alter,
    writes: [snapshot(site, build, rendered.sql, order.nowMs)],
    // Its tests read the bookkeeping columns, which only the table has.
    newRows: site.table,
    state: recordWrite(stateWithCoverage(work, job, state), job.marks),
    job: advanced(job),
  });
}
