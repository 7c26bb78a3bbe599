import { blockStatement } from '../../adapters/snowflake/block.js';
import { explain } from '../../base/errors.js';
import type { ModelState } from '../../planning/model-state.js';
import type { Script } from '../../sql-text/script.js';
import { describeRange } from '../../time/time-text.js';
import { isVerdict } from '../model/permanent-error.js';
import { type Job, writesRows } from '../records/build-plan.js';
import { prepare } from '../model/scripts/prepare.js';
import type { Work } from '../model/context.js';

export const SCRIPTS_MAX = 50;

export interface PlannedScript {
  /** The batch, or the kind of task. */
  readonly label: string;
  readonly statements: readonly string[];
  /** On Snowflake: the one statement that carries them all. */
  readonly block?: string;
}

const statementsIn = ({ steps, cleanup }: Script): string[] => [
  ...steps.map((step) => ('sql' in step ? step.sql : step.kind)),
  ...cleanup,
];

/** The job's scripts, each prepared as if those before it had committed rows. */
export async function scriptsOf(work: Work, from: ModelState, planned: Job) {
  const scripts: PlannedScript[] = [];
  let [job, state] = [planned, from];
  for (let task = job.tasks[0]; task; task = job.tasks[0]) {
    if (scripts.length === SCRIPTS_MAX) {
      work.warnings.add(
        `only its first ${SCRIPTS_MAX} scripts are shown: --event-time-start and --event-time-end choose others`,
      );
      break;
    }
    try {
      const at = { job, state, attempt: work.ports.newId(), baseVersion: from.version };
      const { script, attempt } = await prepare(work, at, task);
      if (script.steps.length > 0) {
        scripts.push({
          label: attempt.window ? describeRange(attempt.window) : task.kind,
          statements: statementsIn(script),
          ...(!work.ports.warehouse.capabilities.inProcess && {
            block: blockStatement(script, work.ports.manifest.environment),
          }),
        });
      }
      const wrote = writesRows(task) && attempt.state !== undefined;
      job = wrote ? { ...attempt.job, hasRows: true } : attempt.job;
      state = attempt.state ?? state;
    } catch (error) {
      if (!isVerdict(error)) throw error;
      return { scripts, job, error: explain(error) };
    }
  }
  return { scripts, job, error: undefined };
}
