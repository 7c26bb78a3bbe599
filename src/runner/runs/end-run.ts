import { messageOf } from '../../base/errors.js';
import { releasePipeline } from '../triggers/claims.js';
import { runFinishedEvent } from '../triggers/events/index.js';
import { knownRun, pruneHistory, summarize } from './history.js';
import { executionOf } from './executions.js';
import { NO_PIPELINE } from '../ports/metrics.js';
import type { Ports } from '../ports/ports.js';
import {
  newProgress,
  type ModelProgress,
  type Run,
  RUN_RETENTION_MS,
  type RunStatus,
} from '../records/records.js';
import { keys } from '../records/keys.js';
import { describeFailure } from './summary.js';
import { update } from '../ports/store.js';
import { countSuspects } from './suspects.js';
import { withSession } from '../ports/warehouse.js';

/** Changes a run that is still running. Gives the run as it then is. */
export async function updateRun(
  ports: Ports,
  run: Run,
  change: (current: Run) => Run | undefined,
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

/** Every step is safe to repeat, and the pointer goes last, so the sweeper finishes what is cut off. */
export async function cleanUp(ports: Ports, run: Run): Promise<void> {
  const { store, metrics, manifest } = ports;
  if (!(await store.read(keys.active(run.id)))) return;
  for (const { node } of run.active) await abandon(ports, run, node, `the run was ${run.status}`);
  const summary = await summarize(ports, run);
  const { pipeline, dryRun, kind } = run.request;
  if (!dryRun) {
    const failed = summary.models.filter(({ status }) => status === 'failed');
    // Drift has an alarm of its own, and nothing broke.
    const drifted = failed.filter(
      ({ verdict }) => kind === 'verify' && verdict?.status === 'differs',
    ).length;
    const onlyDrifted = drifted > 0 && drifted === failed.length;
    const suspects = await countSuspects(ports, summary);
    metrics.emit(
      {
        RunsSucceeded: Number(run.status === 'succeeded'),
        RunsFailed: Number(run.status === 'failed' && !onlyDrifted),
        ModelsFailed: run.status === 'failed' ? failed.length - drifted : 0,
        ...(kind === 'verify' && { ModelsDrifted: drifted }),
        RunDuration: summary.durationMs,
        RowsWritten: summary.models.reduce((sum, { rows }) => sum + rows, 0),
      },
      pipeline ?? NO_PIPELINE,
    );
    metrics.emit({ ModelsSuspect: suspects });
    // A pipeline makes up for a superseded run by itself. A person has to be told.
    if (run.status === 'failed' || (run.status === 'superseded' && run.claim !== 'held')) {
      const subject = `${manifest.name} ${manifest.environment.name}: ${pipeline ?? kind} ${onlyDrifted ? 'found drift' : run.status}`;
      await ports.notifier.send({
        subject,
        text: describeFailure(summary, manifest.environment.name),
      });
    }
    const detail = {
      run: run.id,
      pipeline: pipeline ?? null,
      kind,
      status: run.status,
      failed: failed.slice(0, 100).map(({ name }) => name),
    };
    await ports.bus.publish([runFinishedEvent(detail)]);
  }
  ports.log({ event: 'run-finished', run });
  if (pipeline !== undefined && run.claim !== 'none')
    await releasePipeline(ports, pipeline, run.id, run.status);
  await store.remove(keys.active(run.id));
  await pruneHistory(ports);
}

/** Ends a node's work from outside: fails it, asks its query to stop, and frees its table. */
export async function abandon(
  ports: Ports,
  run: Run,
  node: string,
  message: string,
): Promise<ModelProgress | undefined> {
  const nowMs = ports.clock.nowMs();
  const progress = await update(
    ports,
    keys.progress(run.id, node),
    (current = newProgress(node, nowMs)) =>
      current.status === 'running'
        ? {
            ...current,
            status: 'failed' as const,
            job: undefined,
            failures: [...current.failures, { message, queryId: current.flight?.queryId }],
          }
        : undefined,
    nowMs + RUN_RETENTION_MS,
  );
  const queryId = progress?.flight?.queryId;
  if (queryId !== undefined) {
    // If this fails, the fence still keeps the query from doing harm, so the table is freed either way.
    await withSession(
      ports.warehouse,
      { tag: { kind: 'cancel', run: run.id, model: node } },
      (session) => session.cancel(queryId),
    ).catch((error: unknown) => {
      ports.log({
        event: 'notice',
        level: 'warn',
        text: `query ${queryId} could not be cancelled: ${messageOf(error)}`,
      });
    });
  }
  const table = run.active.find((entry) => entry.node === node)?.table;
  if (table) await ports.store.revoke(keys.model(table), run.id);
  return progress;
}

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
