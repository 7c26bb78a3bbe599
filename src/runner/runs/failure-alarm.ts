import { hasDrift } from '../../statements/compare/drift.js';
import { NO_PIPELINE } from '../ports/metrics.js';
import type { Ports } from '../ports/ports.js';
import type { ModelProgress, Run } from '../records/records.js';
import { hashOfNode } from './redeploy.js';

/** What the nodes that were at work are failed with when their run ends. */
export const describeCutOff = ({ status }: Run): string => `the run was ${status}`;

/** Drift has an alarm of its own, and nothing broke. */
export const hasDrifted = ({ request }: Run, { check, failures }: ModelProgress): boolean =>
  request.kind === 'verify' && failures.length > 0 && !!check && hasDrift(check.drift);

/** Something of its own failed, whether or not it goes on with other batches. */
export const hasBroken = (run: Run, progress: ModelProgress): boolean =>
  !run.request.dryRun &&
  !hasDrifted(run, progress) &&
  progress.failures.some(
    ({ message }) => run.status === 'failed' || message !== describeCutOff(run),
  );

export const needsAlarm = (run: Run, progress: ModelProgress): boolean =>
  hasBroken(run, progress) && !run.alarmed?.includes(hashOfNode(progress.model));

/** It comes before the run notes it, so a crash between the two repeats the count and never loses it. */
export function raiseAlarm({ metrics }: Ports, run: Run): void {
  metrics.emit({ ModelsFailed: 1 }, run.request.pipeline ?? NO_PIPELINE);
}

export const withAlarm = (run: Run, node: string): Run => ({
  ...run,
  alarmed: [...new Set([...(run.alarmed ?? []), hashOfNode(node)])],
});
