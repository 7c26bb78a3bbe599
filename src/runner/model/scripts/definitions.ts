import { isDeepStrictEqual } from 'node:util';
import type { DynamicTable } from '../../../manifest/build.js';
import type { Step } from '../../../sql-text/script.js';
import { qualified } from '../../../sql-text/quoting.js';
import { dynamicTableSql } from '../../../statements/ddl/dynamic-table.js';
import { createViewSql, grantSql, makeRoomSql } from '../../../statements/ddl/tables.js';
import { storeFailuresSteps, testSteps } from '../../../statements/tests/test-steps.js';
import { run } from '../../../sql-text/script.js';
import { nextState, transaction } from './commit.js';
import { hooksOf } from '../queries/hooks.js';
import {
  dropFirstAction,
  type BuildPlan,
  type ScriptInput,
  type PreparedScript,
} from '../../records/build-plan.js';
import { renderQuery } from '../queries/query.js';
import { testsOf } from '../queries/tests.js';
import { prepareCommit } from './rowless-commits.js';
import type { BuildContext } from '../context.js';

const OPTIONS = { incremental: false };

/** A script outside the fence. Each of its statements is safe to repeat, or is a hook. */
export const unfenced = (
  { plan, attempt }: ScriptInput,
  steps: readonly Step[],
  after: BuildPlan = dropFirstAction(plan),
): PreparedScript => ({
  script: { steps, cleanup: [] },
  attempt: { id: attempt, job: after, written: [] },
});

/** For an object that has no transaction: grants, post-hooks, then tests of it as it now stands. */
async function closingSteps(context: BuildContext, plan: BuildPlan): Promise<Step[]> {
  const { inside, outside } = await hooksOf(context, 'post', OPTIONS);
  const tests = await testsOf(
    context,
    plan,
    { table: qualified(context.model.relation), last: true },
    OPTIONS,
  );
  return [
    ...[...grantSql(context.model, context.grantedBefore), ...inside, ...outside].map(run),
    ...tests.flatMap(storeFailuresSteps),
    ...tests.flatMap(testSteps),
  ];
}

export async function prepareView(
  context: BuildContext,
  secure: boolean,
  at: ScriptInput,
): Promise<PreparedScript> {
  const { model } = context;
  const { sql } = await renderQuery(context, OPTIONS);
  const { outside, inside } = await hooksOf(context, 'pre', OPTIONS);
  const define = [
    ...makeRoomSql(model.relation, at.plan.existing.target, 'view'),
    createViewSql(model, secure, sql),
  ];
  return unfenced(at, [
    ...[...outside, ...inside, ...define].map(run),
    ...(await closingSteps(context, at.plan)),
  ]);
}

export async function prepareDynamicTable(
  context: BuildContext,
  build: DynamicTable,
  at: ScriptInput,
): Promise<PreparedScript> {
  const { model, ports, request } = context;
  const { plan, state, attempt } = at;
  const { ddl, refresh, definition, warning } = dynamicTableSql(model, build, {
    query: (await renderQuery(context, OPTIONS)).sql,
    defaultWarehouse: ports.manifest.environment.snowflake?.warehouse,
    existing: plan.existing.target,
    sent: state.definition,
    fullRefresh: request.kind === 'full-refresh' && !plan.hasBegun,
  });
  if (warning !== undefined) context.warnings.add(warning);
  const pre = plan.hasBegun ? [] : (await hooksOf(context, 'pre', OPTIONS)).inside.map(run);
  const hasNews = !isDeepStrictEqual(plan.coverage.doubts, state.coverage.doubts);
  const after = dropFirstAction(
    plan,
    { kind: 'refresh', steps: refresh },
    ...(hasNews ? [{ kind: 'remember' as const, news: true }] : []),
  );
  if (ddl.length === 0) return unfenced(at, pre, after);
  const next = { ...nextState(context, state), definition, fingerprint: model.fingerprint };
  return prepareCommit(
    context,
    at,
    [
      ...pre,
      ...ddl.map(run),
      ...transaction(context, { attempt, task: 'define', state: next, body: [] }),
    ],
    next,
    after,
  );
}

export const prepareRefresh = async (
  context: BuildContext,
  at: ScriptInput,
  steps: readonly Step[],
): Promise<PreparedScript> => unfenced(at, [...steps, ...(await closingSteps(context, at.plan))]);
