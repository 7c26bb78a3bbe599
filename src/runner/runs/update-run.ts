import type { Ports } from '../ports/ports.js';
import { type Store, update } from '../ports/store.js';
import { keys } from '../records/keys.js';
import { type Run, RUN_RETENTION_MS } from '../records/records.js';

/** Workers that share a process, as on a laptop, take turns. Otherwise most of their writes would collide. */
const queues = new WeakMap<Store, Promise<unknown>>();

/** Changes a run that is still running. Gives the run as it then is. */
export async function updateRun(
  ports: Ports,
  run: Run,
  change: (current: Run) => Promise<Run | undefined> | Run | undefined,
): Promise<Run> {
  const keepUntilMs = ports.clock.nowMs() + RUN_RETENTION_MS;
  const write = () =>
    update(
      ports,
      keys.run(run.id),
      (current) => (current?.status === 'running' ? change(current) : undefined),
      keepUntilMs,
    );
  const written = (queues.get(ports.store) ?? Promise.resolve()).then(write, write);
  queues.set(ports.store, written);
  return (await written) ?? run;
}
