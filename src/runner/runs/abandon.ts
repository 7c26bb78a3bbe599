import { messageOf } from '../../base/errors.js';
import { stepStatusOf } from '../model/progress-item.js';
import type { Ports } from '../ports/ports.js';
import { update } from '../ports/store.js';
import { withSession } from '../ports/warehouse.js';
import { keys } from '../records/keys.js';
import {
  type ActiveNode,
  type ModelProgress,
  newProgress,
  type Run,
  RUN_RETENTION_MS,
} from '../records/records.js';
import { advance } from './advance.js';

/** Why a node's work is ended. It is `skipped` only if nothing of its own has failed. */
export interface Ending {
  readonly status: 'failed' | 'skipped';
  readonly message: string;
}

/** Ends nodes' work from outside: gives each its verdict, asks its query to stop, and frees its table. */
export async function abandon(
  ports: Ports,
  run: Run,
  nodes: readonly ActiveNode[],
  ending: Ending,
): Promise<ModelProgress[]> {
  const nowMs = ports.clock.nowMs();
  const ended = await Promise.all(
    nodes.map(async ({ node }) => {
      const fresh = newProgress(node, nowMs);
      const stored = await update(
        ports,
        keys.progress(run.id, node),
        (current = fresh) => (current.status === 'running' ? endedBy(ending, current) : undefined),
        nowMs + RUN_RETENTION_MS,
      );
      return stored ?? fresh;
    }),
  );
  await cancelQueries(
    ports,
    run,
    ended.flatMap(({ flight }) => flight?.queryId ?? []),
  );
  await Promise.all(
    nodes.flatMap(({ table }) => (table ? [ports.store.revoke(keys.model(table), run.id)] : [])),
  );
  return ended;
}

/** Ends one node's work, and lets the rest of its run go on. */
export async function giveUpNode(
  ports: Ports,
  run: Run,
  entry: ActiveNode,
  ending: Ending,
): Promise<ModelProgress | undefined> {
  const [progress] = await abandon(ports, run, [entry], ending);
  const status = progress ? stepStatusOf(progress) : 'failed';
  await advance(ports, run, { node: entry.node, status, progress });
  return progress;
}

function endedBy({ status, message }: Ending, progress: ModelProgress): ModelProgress {
  const { failures, flight } = progress;
  if (status === 'skipped' && failures.length === 0)
    return { ...progress, status, job: undefined, reasons: [message] };
  const failure = { message, queryId: flight?.queryId };
  return { ...progress, status: 'failed', job: undefined, failures: [...failures, failure] };
}

/** If this fails, the fence still keeps the queries from doing harm, so their tables are freed either way. */
export async function cancelQueries(
  ports: Ports,
  run: Run,
  queryIds: readonly string[],
): Promise<void> {
  if (queryIds.length === 0) return;
  const warn = (ids: readonly string[]) => (error: unknown) => {
    const text = `query ${ids.join(', ')} could not be cancelled: ${messageOf(error)}`;
    ports.log({ event: 'notice', level: 'warn', text });
  };
  await withSession(ports.warehouse, { tag: { kind: 'cancel', run: run.id } }, (session) =>
    Promise.all(queryIds.map((id) => session.cancel(id).catch(warn([id])))),
  ).catch(warn(queryIds));
}
