import { asideName, storeWatermarkSteps } from '../../../statements/ledger/ledger.js';
import type { Step } from '../../../sql-text/script.js';
import { qualified } from '../../../sql-text/quoting.js';
import { duplicateKeyStep, duplicateKeySteps, newestOnly } from '../../../statements/write/keyed.js';
import { firstVersions } from '../../../statements/write/snapshot.js';
import { clusterSql, createTableSql, inClusterOrder } from '../../../statements/ddl/tables.js';
import { nextMarkSql } from '../../../statements/write/watermark.js';
import type { Rendered } from '../../../render/contract.js';
import { prepareBatch } from './write.js';
import { nextState } from './commit.js';
import { warnOfDateMark } from '../warnings.js';
import type { Job, Position, Prepared } from '../../records/build-plan.js';
import { keptTable } from './publish.js';
import { describeQuery, renderQuery } from '../queries/query.js';
import type { Work } from '../context.js';

/** Builds the whole table aside, and publishes it only if every check and test passes. */
export async function prepareRebuild(work: Work, at: Position): Promise<Prepared> {
  const { model, ledger, order } = work;
  const { job, state, attempt } = at;
  const options = { incremental: false };
  const table = { ...ledger.asides, name: asideName(ledger, state.version, attempt) };
  const { query, checks, mark } = await firstBuild(
    work,
    job,
    await renderQuery(work, options),
    qualified(table),
  );
  const isCompared = model.traits.journal !== undefined && job.existing.target?.kind === 'table';
  const columns =
    isCompared || keptTable(work, job) ? await work.session.describe(query) : job.columns;
  const remembers = mark !== undefined || state.watermark !== undefined;
  return prepareBatch(work, at, {
    requested: job.marks.restated,
    task: 'rebuild',
    options,
    table,
    whole: { create: createTableSql(model, table), query: inClusterOrder(model.storage, query) },
    alter: clusterSql(model.storage, table),
    first: [
      ...checks,
      ...(remembers ? storeWatermarkSteps(ledger, mark ?? 'select null::varchar') : []),
    ],
    state: {
      ...nextState(work, state),
      coverage: { ...job.coverage, done: [], stale: [] },
      fingerprint: model.fingerprint,
      watermark: undefined,
      definition: undefined,
      intent: { name: table.name, workId: order.workId, marks: job.marks },
    },
    job: { ...job, tasks: [], columns },
  });
}

/** A first build obeys the same rules about keys and marks as every later batch. */
async function firstBuild(
  work: Work,
  job: Job,
  rendered: Rendered,
  table: string,
): Promise<{ query: string; checks: Step[]; mark?: string | undefined }> {
  const { build } = work.model;
  const { nowMs } = work.order;
  const plain = { query: rendered.sql, checks: [] };
  if (build.kind !== 'snapshot' && build.kind !== 'incremental') return plain;
  const { columns } = await describeQuery(work, job, rendered);
  if (build.kind === 'snapshot') {
    return {
      query: firstVersions(build, columns, rendered.sql, nowMs),
      checks: [duplicateKeyStep(build.uniqueKey, columns, table)],
    };
  }
  const { strategy, watermark } = build;
  warnOfDateMark(work, build, columns);
  const mark =
    watermark && nextMarkSql({ ...build, watermark }, columns, table, { mark: undefined, nowMs });
  if (strategy.name !== 'merge') return { ...plain, mark };
  return {
    query: newestOnly(strategy, columns, rendered.sql),
    checks: duplicateKeySteps(strategy, columns, table),
    mark,
  };
}
