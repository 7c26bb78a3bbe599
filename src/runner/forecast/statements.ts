import { explain } from '../../base/errors.js';
import type { ModelState } from '../../planning/model-state.js';
import type { Script } from '../../sql-text/script.js';
import { describeRange } from '../../time/time-text.js';
import { isPermanentError } from '../model/permanent-error.js';
import { type BuildPlan, writesRows } from '../records/build-plan.js';
import { prepare } from '../model/scripts/prepare.js';
import type { BuildContext } from '../model/context.js';

export const SCRIPTS_MAX = 50;

export interface PlannedScript {
  /** The batch, or the kind of action. */
  readonly label: string;
  readonly statements: readonly string[];
  readonly script: Script;
}

const statementsIn = ({ steps, cleanup }: Script): string[] => [
  ...steps.map((step) => ('sql' in step ? step.sql : step.kind)),
  ...cleanup,
];

/** The plan's scripts, each prepared as if those before it had committed rows. */
export async function scriptsOf(context: BuildContext, from: ModelState, planned: BuildPlan) {
  const scripts: PlannedScript[] = [];
  let [plan, state] = [planned, from];
  for (let action = plan.tasks[0]; action; action = plan.tasks[0]) {
    if (scripts.length === SCRIPTS_MAX) {
      context.warnings.add(
        `only its first ${SCRIPTS_MAX} scripts are shown: --event-time-start and --event-time-end choose others`,
      );
      break;
    }
    try {
      const at = { plan, state, attempt: context.ports.newId(), baseVersion: from.version };
      const { script, attempt } = await prepare(context, at, action);
      if (script.steps.length > 0) {
        scripts.push({
          label: attempt.window ? describeRange(attempt.window) : action.kind,
          statements: statementsIn(script),
          script,
        });
      }
      const wrote = writesRows(action) && attempt.state !== undefined;
      plan = wrote ? { ...attempt.job, hasRows: true } : attempt.job;
      state = attempt.state ?? state;
    } catch (error) {
      if (!isPermanentError(error)) throw error;
      return { scripts, plan, error: explain(error) };
    }
  }
  return { scripts, plan, error: undefined };
}
