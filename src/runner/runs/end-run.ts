import type { Ports } from '../ports/ports.js';
import type { Run, RunStatus } from '../records/records.js';
import { cleanUp } from './clean-up.js';
import { executionOf } from './executions.js';
import { knownRun } from './history.js';
import { updateRun } from './update-run.js';

/** The first verdict stands. Whoever comes with another only repeats the clean-up. */
export async function endRun(
  ports: Ports,
  run: Run,
  status: Exclude<RunStatus, 'running'>,
  cause?: string,
): Promise<Run> {
  const ended = await updateRun(ports, run, (current) => ({
    ...current,
    status,
    cause,
    finishedAtMs: ports.clock.nowMs(),
  }));
  const final = ended.status === 'running' ? { ...ended, status, cause } : ended;
  await cleanUp(ports, final);
  return final;
}

/** Its models' executions end by themselves, at their next step. */
export async function cancelRun(
  ports: Ports,
  runId: string,
  cause = 'a person cancelled it',
): Promise<Run> {
  const run = await knownRun(ports, runId);
  const ended = await endRun(ports, run, 'cancelled', cause);
  if (run.status === 'running') await ports.workflow.stop(executionOf(ended).name, cause);
  return ended;
}
