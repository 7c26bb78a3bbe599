import type { Pipeline } from '../manifest/settings.js';
import type { Seen } from '../time/change-log.js';

/** A pipeline's runs that have failed since its last success or its last alert. */
export interface FailedTries {
  readonly count: number;
  /** The retry that is still to start, with the run that it repeats and that run's updates. */
  readonly next?: (FailedRun & { readonly dueMs: number }) | undefined;
}

interface FailedRun {
  readonly runId: string;
  readonly updates: Readonly<Record<string, Seen>>;
}

/**
 * The tries after one more has failed, or `undefined` when they are used up and people must hear.
 * A run for new updates counts as a try, so that a busy pipeline cannot fail for ever in silence.
 */
export function countFailure(
  { retries }: Pick<Pipeline, 'retries'>,
  before: FailedTries | undefined,
  { runId, updates }: FailedRun,
  nowMs: number,
): FailedTries | undefined {
  const count = (before?.count ?? 0) + 1;
  if (!retries || count > retries.count) return undefined;
  return { count, next: { runId, updates, dueMs: nowMs + retries.delayMs } };
}
