import { ModelError } from '../../../base/errors.js';
import { replacementName } from '../../../statements/ledger/ledger.js';
import { boundCoverage, type ModelState, NO_CHANGED_TIME } from '../../../planning/model-state.js';
import { acceptHeldSql } from '../../../statements/replace/held-groups.js';
import type { Step } from '../../../sql-text/script.js';
import { qualified, quoteName, type Relation } from '../../../sql-text/quoting.js';
import { alterTableSql, cloneSql } from '../../../statements/ddl/tables.js';
import { run } from '../../../sql-text/script.js';
import {
  planAfterCommit,
  ledgerSteps,
  nextState,
  stateWithCoverage,
  tidySteps,
  transaction,
} from './commit.js';
import { NO_HOOKS, renderPostHooks } from '../queries/hooks.js';
import { noteTokenSteps } from './journal.js';
import {
  dropFirstAction,
  type BuildPlan,
  type ScriptInput,
  type PreparedScript,
  type ActionOf,
} from '../../records/build-plan.js';
import { publication, withRefill } from './publish.js';
import { readFence } from '../survey.js';
import type { BuildContext } from '../context.js';

/** A script that commits `state` and writes no rows. */
export const prepareCommit = (
  context: BuildContext,
  { plan, attempt }: ScriptInput,
  steps: readonly Step[],
  state: ModelState,
  after: BuildPlan,
): PreparedScript => ({
  script: {
    steps: [...ledgerSteps(context, plan), ...steps, ...tidySteps(context, plan, state)],
    cleanup: [],
  },
  attempt: { id: attempt, state, job: planAfterCommit(after, state), written: [] },
});

/** Stores what planning found, gives up a replacement, or only fences out a query that may still run. */
export function prepareStateCommit(
  context: BuildContext,
  at: ScriptInput,
  { news }: ActionOf<'remember'>,
): PreparedScript {
  const { plan, attempt } = at;
  const next = news
    ? stateWithCoverage(context, { ...plan, coverage: boundCoverage(plan.coverage) }, at.state)
    : nextState(context, at.state);
  const state = { ...next, aside: undefined };
  const { heldTable } = plan.coverage;
  const { request } = context;
  const accepts =
    news && request.kind === 'settle' && request.how === 'accepted' && heldTable !== undefined;
  const body = accepts
    ? [run(acceptHeldSql(qualified({ ...context.ledger.sideTables, name: heldTable })))]
    : [];
  const steps = [
    ...(news ? plan.shadows.map(run) : []),
    ...transaction(context, { attempt, task: 'remember', state, body }),
    // An edit by hand has been noted, and must not be found again.
    ...(news && state.coverage.editedVersion === state.version ? noteTokenSteps(context) : []),
  ];
  return prepareCommit(context, at, steps, state, dropFirstAction(plan));
}

/** Finishes what a script that was cut off had committed to. Post-hooks belong to the work that built it. */
export async function preparePublish(
  context: BuildContext,
  at: ScriptInput,
  action: ActionOf<'publish'>,
): Promise<PreparedScript> {
  const { plan, state, attempt } = at;
  if (!action.storage) await checkNotLost(context, at);
  const isOwn = state.intent?.workId === context.request.workId;
  const post = isOwn ? await renderPostHooks(context, { incremental: false }) : NO_HOOKS;
  const published = publication(
    context,
    plan,
    { attempt, state, body: post.inside.map(run) },
    action,
  );
  return prepareCommit(
    context,
    at,
    [...published.steps, ...noteTokenSteps(context)],
    published.state,
    dropFirstAction(plan),
  );
}

/** A refill drops its replacement only after clearing the intent, so if the intent stands, the rows are lost. */
async function checkNotLost(
  { session, ledger }: BuildContext,
  { plan, state }: ScriptInput,
): Promise<void> {
  if (!state.intent?.refills || plan.existing.target?.kind !== 'table') return;
  if ((await readFence(session, ledger)).version !== state.version) return;
  const aside = qualified({ ...ledger.asides, name: state.intent.name });
  throw new ModelError(
    `its rebuilt rows were dropped before they were published. Run UNDROP TABLE ${aside}, or drop ${qualified(ledger.target)} to have it built again`,
  );
}

/** Changes the table's shape in the only way that can be fenced: by making another, and publishing it. */
export function prepareReplacement(
  context: BuildContext,
  at: ScriptInput & { readonly task: string; readonly after: BuildPlan },
  make: (aside: Relation) => string[],
): PreparedScript {
  const { ledger, model } = context;
  const { plan, attempt, task: action } = at;
  const aside = { ...ledger.asides, name: replacementName(ledger, at.state.version, attempt) };
  const { columns } = at.after;
  const intended = {
    ...nextState(context, at.state),
    intent: { name: aside.name, workId: '', marks: NO_CHANGED_TIME },
  };
  // A reshape starts from a clone of the table, which has its policies and tags.
  const state = action === 'reshape' ? intended : withRefill(context, plan, intended, columns);
  const published = publication(
    context,
    plan,
    { attempt, state, body: [] },
    { storage: model.storage, columns },
  );
  const steps = [
    ...make(aside).map(run),
    ...transaction(context, { attempt, task: action, state, body: [] }),
    ...published.steps,
    ...noteTokenSteps(context),
  ];
  const prepared = prepareCommit(context, at, steps, published.state, at.after);
  return { ...prepared, attempt: { ...prepared.attempt, aside: aside.name } };
}

export function prepareReshape(
  context: BuildContext,
  at: ScriptInput,
  { surplus }: ActionOf<'reshape'>,
): PreparedScript {
  const { model, ledger, ports } = context;
  // A clone of a transient table must be transient, whatever the model now says.
  const transient =
    ports.warehouse.capabilities.tableFormats && at.plan.existing.target
      ? at.plan.existing.target.transient
      : model.storage.transient;
  const storage = { ...model.storage, transient };
  return prepareReplacement(
    { ...context, model: { ...model, storage } },
    { ...at, task: 'reshape', after: dropFirstAction(at.plan) },
    (aside) => [
      cloneSql(storage, ledger.target, aside),
      ...surplus.map((name) => alterTableSql(storage, aside, `drop column ${quoteName(name)}`)),
    ],
  );
}
