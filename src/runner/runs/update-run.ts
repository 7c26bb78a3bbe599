import type { Ports } from '../ports/ports.js';
import { update } from '../ports/store.js';
import { keys } from '../records/keys.js';
import { type Run, RUN_RETENTION_MS } from '../records/records.js';

/** Changes a run that is still running. Gives the run as it then is. */
export async function updateRun(
  ports: Ports,
  run: Run,
  change: (current: Run) => Promise<Run | undefined> | Run | undefined,
): Promise<Run> {
  const keepUntilMs = ports.clock.nowMs() + RUN_RETENTION_MS;
  return (
    (await update(
      ports,
      keys.run(run.id),
      (current) => (current?.status === 'running' ? change(current) : undefined),
      keepUntilMs,
    )) ?? run
  );
}
