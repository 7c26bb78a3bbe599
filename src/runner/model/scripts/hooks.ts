import { findBatching } from '../../../manifest/manifest.js';
import { takeUnits } from '../../../planning/batch-ranges.js';
import type { RenderOptions } from '../../../render/contract.js';
import { renderHooksInTurn } from '../../../render/index.js';
import { run } from '../../../sql-text/script.js';
import { grantSql } from '../../../statements/ddl/tables.js';
import {
  type ActionOf,
  type BuildPlan,
  dropFirstAction,
  isBatched,
  type PreparedScript,
  type ScriptInput,
} from '../../records/build-plan.js';
import type { BuildContext } from '../context.js';
import {
  HOOKS_READ,
  isPlainDml,
  prepareSession,
  renderPostHooks,
  splitPreHooks,
} from '../queries/hooks.js';
import { renderPreHooks } from '../queries/pre-hooks.js';
import { readReceipts } from '../survey.js';
import { nextState, transaction, unfenced } from './commit.js';
import { noteTokenSteps } from './journal.js';
import { prepareCommit } from './rowless-commits.js';

function optionsFor({ model }: BuildContext, plan: BuildPlan): RenderOptions {
  const batching = findBatching(model);
  const next = plan.tasks.find(isBatched);
  const window = batching && next && takeUnits(batching, next.range, next.unitsMax)[0];
  return { incremental: plan.hasRows && model.build.kind === 'incremental', window };
}

/** The pre-hooks that cannot share the write's transaction. The plan keeps those that can. */
export async function prepareBefore(
  context: BuildContext,
  at: ScriptInput,
  { from = 0 }: ActionOf<'before'>,
): Promise<PreparedScript> {
  const { plan } = at;
  const options = optionsFor(context, plan);
  if (from > 0) await prepareSession(context, [], options);
  context.prepared.add(HOOKS_READ);
  const { statements, next } = await renderPreHooks(context, options, from);
  if (next !== undefined) {
    const steps = statements.map(({ sql }) => run(sql));
    return unfenced(at, steps, dropFirstAction(plan, { kind: 'before', from: next }));
  }
  const { outside, inside } = splitPreHooks(statements);
  return unfenced(at, outside.map(run), {
    ...dropFirstAction(plan),
    preHooks: inside,
    preHooksFor: options.window,
  });
}

const taskOfHook = (index: number): string => `post-hook-${index + 1}`;

/** What follows the last commit, for work that was cut off there. A hook with a receipt is not run again. */
export async function prepareAfter(
  context: BuildContext,
  at: ScriptInput,
): Promise<PreparedScript> {
  const options = optionsFor(context, at.plan);
  await prepareSession(context, [], options);
  const { outside, later } = await renderPostHooks(context, options);
  const receipts = later.length > 0 ? await readReceipts(context, at.baseVersion) : [];
  const lastDone = later.findLastIndex(
    (action) => 'index' in action && receipts.some(({ task }) => task === taskOfHook(action.index)),
  );
  const sql = lastDone < 0 ? [...grantSql(context.model, context.grantedBefore), ...outside] : [];
  return unfenced(at, sql.map(run), dropFirstAction(at.plan, ...later.slice(lastDone + 1)));
}

/** One post-hook, rendered now that the rows are in place. Plain DML commits with its receipt, and so only once. */
export async function preparePostHook(
  context: BuildContext,
  at: ScriptInput,
  { index, options, isInnerBatch }: ActionOf<'post-hook'>,
): Promise<PreparedScript> {
  const { render, model } = context;
  await prepareSession(context, [], options);
  const turn = { from: index, to: index + 1, isDue: true, isInnerBatch };
  const { statements } = await renderHooksInTurn(render, model, 'post', options, turn);
  const body = statements.map(({ sql }) => run(sql));
  if (!at.plan.hasBegun || !at.plan.existing.hasLedger || isInnerBatch || body.length === 0)
    return unfenced(at, body);
  const [outside, inside] = statements.every(isPlainDml) ? [[], body] : [body, []];
  const state = nextState(context, at.state);
  const commit = { attempt: at.attempt, task: taskOfHook(index), state, body: inside };
  const steps = [...outside, ...transaction(context, commit), ...noteTokenSteps(context)];
  return prepareCommit(context, at, steps, state, dropFirstAction(at.plan));
}
