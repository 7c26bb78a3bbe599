import type { Interval } from '../../../time/intervals.js';
import {
  plannedVersion,
  createLedgerSql,
  fenceStep,
  pruneSql,
  receiptStep,
} from '../../../statements/ledger/ledger.js';
import { type ModelState, sideTablesIn } from '../../../planning/model-state.js';
import { listUndoPoints } from '../../../planning/undo-points.js';
import type { Step } from '../../../sql-text/script.js';
import { dropTableSql } from '../../../statements/ddl/tables.js';
import { run } from '../../../sql-text/script.js';
import {
  type BuildPlan,
  dropFirstAction,
  type PreparedScript,
  type ScriptInput,
} from '../../records/build-plan.js';
import type { BuildContext } from '../context.js';

export interface Commit {
  readonly attempt: string;
  /** For the receipt. */
  readonly task: string;
  readonly range?: Interval | undefined;
  readonly state: ModelState;
  readonly body: readonly Step[];
}

/** The state that the next commit starts from. A replacement that other work left is given up. */
export const nextState = ({ request }: BuildContext, state: ModelState): ModelState => ({
  ...state,
  birth: state.birth || request.workId,
  version: state.version + 1,
  aside: state.aside?.workId === request.workId ? state.aside : undefined,
  points: state.points && listUndoPoints(state, request.nowMs, request.workId),
});

/** The next state, with all that planning found. */
export const stateWithCoverage = (
  context: BuildContext,
  plan: BuildPlan,
  state: ModelState,
): ModelState => ({
  ...nextState(context, state),
  coverage: plan.coverage,
  fingerprint: plan.mode !== 'extend' ? context.model.fingerprint : state.fingerprint,
});

export const ledgerSteps = ({ ledger }: BuildContext, plan: BuildPlan): Step[] =>
  plan.existing.hasLedger ? [] : createLedgerSql(ledger).map(run);

/** The fence comes first, so that nothing is read or written on behalf of a stale plan. */
export function transaction(
  { ledger, model, run: { id: runId, workId }, ports }: BuildContext,
  commit: Commit,
): Step[] {
  const { attempt, task: action, range, state, body } = commit;
  const receipt = {
    model: model.name,
    version: state.version,
    workId,
    runId,
    attempt,
    task: action,
    range,
    startedAtMs: ports.clock.nowMs(),
  };
  return [
    { kind: 'begin' },
    fenceStep(ledger, state),
    ...body,
    receiptStep(ledger, receipt, action === 'publish' ? '0' : undefined),
    { kind: 'commit' },
  ];
}

/**
 * For after a commit. A table planned from an earlier version, and not in the state now,
 * can never enter it. One planned from this version may be a successor's, and is left alone.
 */
export function tidySteps({ ledger }: BuildContext, plan: BuildPlan, state: ModelState): Step[] {
  const needed = [state.aside?.name, state.intent?.name, ...sideTablesIn(state)];
  const strays = [...plan.existing.asides, ...plan.existing.sideTables].filter(
    (name) => plannedVersion(ledger, name) <= plan.version && !needed.includes(name),
  );
  return [
    ...strays.map((name) => run(dropTableSql({ ...ledger.asides, name }))),
    // Many models can come to their turn at once, and Snowflake lets only so many wait for a lock.
    ...pruneSql(ledger, state.version).map((sql) => ({ ...run(sql), mayFail: true })),
  ];
}

/** The plan once `state` is committed and tidied after. */
export const planAfterCommit = (plan: BuildPlan, state: ModelState): BuildPlan => ({
  ...plan,
  version: state.version,
  existing: {
    ...plan.existing,
    hasLedger: true,
    asides: state.aside ? [state.aside.name] : [],
    sideTables: sideTablesIn(state),
  },
});

/** A script outside the fence. Each of its statements is safe to repeat, or is a hook. */
export const unfenced = (
  { plan, attempt }: ScriptInput,
  steps: readonly Step[],
  after: BuildPlan = dropFirstAction(plan),
): PreparedScript => ({
  script: { steps, cleanup: [] },
  attempt: { id: attempt, job: after, written: [] },
});
