import { graphOf } from '../../manifest/graph.js';
import { findBatching, type Manifest } from '../../manifest/manifest.js';
import { countUnits } from '../../time/calendar.js';
import { describeRange } from '../../time/time-text.js';
import { dueTime } from '../records/build-plan.js';
import type { ModelProgress, Run } from '../records/records.js';
import { failureLines, runSummary } from './summary.js';

// What a model's execution shows in the Step Functions console.

/** The errors of an execution whose run knows how it ended, so that the sweeper need not look. */
export const MODEL_ERRORS = {
  failed: 'Tidemark.ModelFailed',
  givenUp: 'Tidemark.ModelGivenUp',
} as const;

export type ModelEnd =
  | { readonly next: 'done'; readonly status: string; readonly rows: number }
  | { readonly next: 'continue'; readonly continuedAs?: string | undefined }
  | { readonly next: 'fail'; readonly error: string; readonly cause: string };

const RANGES_SHOWN_MAX = 10;

export function describeStep(manifest: Manifest, progress: ModelProgress) {
  const { job, flight } = progress;
  const model = graphOf(manifest).models.get(progress.model);
  const unit = model && findBatching(model)?.unit;
  return {
    ...describeWritten(progress),
    batch: flight?.attempt?.window && describeRange(flight.attempt.window),
    batchesLeft: unit && job && countUnits(unit, dueTime(job)),
  };
}

const describeWritten = ({ rows, written, failures, flight, queryIds }: ModelProgress) => ({
  rows,
  written: written.slice(-RANGES_SHOWN_MAX).map((range) => describeRange(range)),
  queryIds: queryIds ?? (flight && [flight.queryId]),
  failure: failures.at(-1)?.message,
});

export function describeEnd(run: Run | undefined, progress: ModelProgress | undefined): ModelEnd {
  const givenUp = (cause: string) =>
    ({ next: 'fail', error: MODEL_ERRORS.givenUp, cause }) as const;
  if (!run || !progress) return givenUp('Its run has ended, or no longer knows of it.');
  switch (progress.status) {
    case 'succeeded':
    case 'unchanged':
      return { next: 'done', status: progress.status, ...describeWritten(progress) };
    case 'failed': {
      const cause = failureLines(runSummary(run, [progress])).join('\n');
      return { next: 'fail', error: MODEL_ERRORS.failed, cause };
    }
    case 'skipped':
      return givenUp(progress.reasons.join('; '));
    case 'running':
      return givenUp('Its run has ended.');
  }
}

/** Lambda wraps a handler's message in JSON, beside its stack. */
export function describeCrash(error: { readonly Error?: string; readonly Cause?: string }): string {
  const cause = error.Cause ?? '';
  const message = /"errorMessage":\s*("(?:[^"\\]|\\.)*")/.exec(cause)?.[1];
  const said = message === undefined ? cause : String(JSON.parse(message));
  return `${error.Error ?? 'an error'}: ${said}`.slice(0, 1000);
}
