import { isDeepStrictEqual } from 'node:util';
import type { DynamicTable } from '../../../manifest/build.js';
import type { Step } from '../../../sql-text/script.js';
import { qualified } from '../../../sql-text/quoting.js';
import { dynamicTableSql } from '../../../statements/ddl/dynamic-table.js';
import { createViewSql, grantSql, makeRoomSql } from '../../../statements/ddl/tables.js';
import { storeFailuresSteps, testSteps } from '../../../statements/tests/test-steps.js';
import { run } from '../../../statements/write/write.js';
import { nextState, transaction } from './commit.js';
import { hooksOf } from '../queries/hooks.js';
import { advanced, type Job, type Position, type Prepared } from '../../records/build-plan.js';
import { renderQuery } from '../queries/query.js';
import { testsOf } from '../queries/tests.js';
import { prepareCommit } from './rowless-commits.js';
import type { Work } from '../context.js';

const OPTIONS = { incremental: false };

/** A script outside the fence. Each of its statements is safe to repeat, or is a hook. */
export const unfenced = (
  { job, attempt }: Position,
  steps: readonly Step[],
  after: Job = advanced(job),
): Prepared => ({
  script: { steps, cleanup: [] },
  attempt: { id: attempt, job: after, written: [] },
});

/** For an object that has no transaction: grants, post-hooks, then tests of it as it now stands. */
async function closingSteps(work: Work, job: Job): Promise<Step[]> {
  const { inside, outside } = await hooksOf(work, 'post', OPTIONS);
  const tests = await testsOf(
    work,
    job,
    { table: qualified(work.model.relation), last: true },
    OPTIONS,
  );
  return [
    ...[...grantSql(work.model, work.grantedBefore), ...inside, ...outside].map(run),
    ...tests.flatMap(storeFailuresSteps),
    ...tests.flatMap(testSteps),
  ];
}

export async function prepareView(work: Work, secure: boolean, at: Position): Promise<Prepared> {
  const { model } = work;
  const { sql } = await renderQuery(work, OPTIONS);
  const { outside, inside } = await hooksOf(work, 'pre', OPTIONS);
  const define = [
    ...makeRoomSql(model.relation, at.job.existing.target, 'view'),
    createViewSql(model, secure, sql),
  ];
  return unfenced(at, [
    ...[...outside, ...inside, ...define].map(run),
    ...(await closingSteps(work, at.job)),
  ]);
}

export async function prepareDynamicTable(
  work: Work,
  build: DynamicTable,
  at: Position,
): Promise<Prepared> {
  const { model, ports, order } = work;
  const { job, state, attempt } = at;
  const { ddl, refresh, definition, warning } = dynamicTableSql(model, build, {
    query: (await renderQuery(work, OPTIONS)).sql,
    defaultWarehouse: ports.manifest.environment.snowflake?.warehouse,
    existing: job.existing.target,
    sent: state.definition,
    fullRefresh: order.kind === 'full-refresh' && !job.hasBegun,
  });
  if (warning !== undefined) work.warnings.add(warning);
  const pre = job.hasBegun ? [] : (await hooksOf(work, 'pre', OPTIONS)).inside.map(run);
  const hasNews = !isDeepStrictEqual(job.coverage.doubts, state.coverage.doubts);
  const after = advanced(
    job,
    { kind: 'refresh', steps: refresh },
    ...(hasNews ? [{ kind: 'remember' as const, news: true }] : []),
  );
  if (ddl.length === 0) return unfenced(at, pre, after);
  const next = { ...nextState(work, state), definition, fingerprint: model.fingerprint };
  return prepareCommit(
    work,
    at,
    [
      ...pre,
      ...ddl.map(run),
      ...transaction(work, { attempt, task: 'define', state: next, body: [] }),
    ],
    next,
    after,
  );
}

export const prepareRefresh = async (
  work: Work,
  at: Position,
  steps: readonly Step[],
): Promise<Prepared> => unfenced(at, [...steps, ...(await closingSteps(work, at.job))]);
