import { ModelError } from '../../../base/errors.js';
import { howToRebuild } from '../../../changes/doubt-report.js';
import type { Incremental } from '../../../manifest/build.js';
import { findFillKey } from '../../../planning/fill.js';
import { type ModelState, NO_CHANGED_TIME, recordWrite } from '../../../planning/model-state.js';
import { settleFilled } from '../../../planning/redefinition.js';
import type { Rendered } from '../../../render/contract.js';
import { fillColumns } from '../../../statements/write/fill.js';
import { newestOnly } from '../../../statements/write/keyed.js';
import { widenTo } from '../../../time/calendar.js';
import type { ActionOf, PreparedScript, ScriptInput } from '../../records/build-plan.js';
import type { BuildContext } from '../context.js';
import { readBuilt } from '../observe/inputs.js';
import { renderCombined } from '../queries/batch-query.js';
import { renderFullQuery } from '../queries/full-query.js';
import { fitTable, renderQuery } from '../queries/query.js';
import { nextState } from './commit.js';
import { prepareWrite } from './write.js';

export const FILL_TASK = 'fill';

/** Adds columns to the table and fills them by key. Its positions stay, and the model's own build comes next. */
export async function prepareFill(
  context: BuildContext,
  build: Incremental,
  at: ScriptInput,
  action: ActionOf<'fill'>,
): Promise<PreparedScript> {
  const { model, ledger, session } = context;
  const { state } = at;
  const key = findFillKey(model);
  const whole = key && (await renderAllRows(context, build, state));
  if (!key || !whole)
    throw new ModelError(`its new columns cannot be filled in place: ${howToRebuild(model)}`);
  const selected = await session.describe(whole.sql);
  const filled = selected.filter(({ name }) => action.columns.includes(name));
  const stored = (at.plan.columns ?? []).filter(({ name }) => !action.columns.includes(name));
  const fitted = fitTable(context, at, ledger.target, [...stored, ...filled], 'append_new_columns');
  const query =
    build.strategy.name === 'merge' ? newestOnly(build.strategy, selected, whole.sql) : whole.sql;
  const built = await readBuilt(context, model, state.coverage);
  // Hooks, and tests of the whole table, belong to the build.
  const plan = { ...fitted.plan, hasBegun: true, tasks: [{ kind: 'increment' } as const] };
  return prepareWrite(
    context,
    { ...at, plan },
    {
      task: FILL_TASK,
      options: { incremental: false },
      table: ledger.target,
      alter: fitted.alter,
      writes:
        filled.length > 0
          ? [fillColumns({ ...fitted.destination, selected }, key, filled, query)]
          : [],
      unpinned: [],
      state: recordWrite(
        settleFilled(model, nextState(context, state), built, action.columns),
        NO_CHANGED_TIME,
      ),
      plan,
    },
  );
}

/** Absent if a run renders other SQL than was proved to give the same rows as its batches. */
async function renderAllRows(
  context: BuildContext,
  build: Incremental,
  state: ModelState,
): Promise<Rendered | undefined> {
  const { slicing: batching } = build;
  if (!batching || context.model.traits.unit !== 'batch')
    return renderFullQuery(context, build, state);
  const done = widenTo(batching.unit, state.coverage.done);
  const startMs = done[0]?.startMs ?? batching.beginMs;
  const options = { incremental: false, window: { startMs, endMs: done.at(-1)?.endMs ?? startMs } };
  return batching.style === 'microbatch'
    ? renderCombined(context, batching.combine?.shape, options)
    : renderQuery(context, options);
}
