import type { DoubtReport } from '../changes/doubt-report.js';
import { type Interval, union } from '../core/intervals.js';
import { shellWord } from '../core/shell-word.js';
import { isoInstant } from '../core/time-text.js';
import { describeFollowed } from './followed.js';
import type { Progress, Run, RunStatus } from './records.js';
import { type Verdict, verdictOf } from './verify/check.js';

export interface IsoRange {
  readonly start: string;
  readonly end: string;
}

export interface ModelSummary {
  readonly name: string;
  readonly status: Progress['status'];
  readonly rows: number;
  readonly durationMs: number;
  readonly written: readonly IsoRange[];
  readonly failed: readonly IsoRange[];
  readonly errors: readonly {
    readonly message: string;
    readonly batch: IsoRange | null;
    readonly queryId: string | null;
  }[];
  readonly warnings: readonly string[];
  readonly reasons: readonly string[];
  readonly blockedBy: readonly string[];
  /** What it wrote beyond its own query, and for which changes. */
  readonly followed: string | null;
  readonly doubts: readonly DoubtReport[];
  /** What its comparison found, in a run that verifies or repairs. */
  readonly verdict?: Verdict | undefined;
}

/** A run as `--json` shows it. */
export interface RunSummary {
  readonly id: string;
  readonly pipeline: string | null;
  readonly kind: string;
  readonly status: RunStatus;
  readonly cause: string | null;
  /** Of a verification that compared only this event time. */
  readonly compared?: IsoRange | undefined;
  readonly startedAt: string;
  readonly durationMs: number;
  readonly warnings: readonly string[];
  readonly models: readonly ModelSummary[];
}

export const isoRange = ({ startMs, endMs }: Interval): IsoRange => ({
  start: isoInstant(startMs),
  end: isoInstant(endMs),
});

const modelSummary = ({
  model,
  status,
  rows,
  durationMs,
  written,
  failures,
  warnings,
  reasons,
  blockedBy = [],
  check,
  followed,
  doubts = [],
}: Progress): ModelSummary => ({
  name: model,
  status,
  rows,
  durationMs,
  written: union(written).map(isoRange),
  failed: union(failures.flatMap(({ range }) => range ?? [])).map(isoRange),
  errors: failures.map(({ message, range, queryId }) => ({
    message,
    batch: range ? isoRange(range) : null,
    queryId: queryId === undefined || queryId === '' ? null : queryId,
  })),
  warnings,
  reasons,
  blockedBy,
  followed: describeFollowed(followed) ?? null,
  doubts,
  ...(check?.left.length === 0 && { verdict: verdictOf(check) }),
});

export const runSummary = (run: Run, progress: readonly Progress[]): RunSummary => ({
  id: run.id,
  pipeline: run.request.pipeline ?? null,
  kind: run.request.kind,
  status: run.status,
  cause: run.cause ?? null,
  ...(run.request.kind === 'verify' &&
    run.request.range && { compared: isoRange(run.request.range) }),
  startedAt: isoInstant(run.startedAtMs),
  durationMs: Math.max(
    (run.finishedAtMs ?? run.startedAtMs) - run.startedAtMs,
    ...progress.map(({ durationMs }) => durationMs),
  ),
  warnings: run.warnings,
  models: progress.map(modelSummary),
});

const MODELS_SHOWN_MAX = 10;
const ERRORS_SHOWN_MAX = 3;

/** The root failures, and what each blocked. */
export function failureLines({ models }: RunSummary): string[] {
  const failed = models.filter(({ status }) => status === 'failed');
  const more = (count: number, shown: number, what: string) =>
    count > shown ? [`and ${count - shown} more ${what}`] : [];
  const lines = failed.slice(0, MODELS_SHOWN_MAX).flatMap(({ name, errors }) => {
    const blocked = models
      .filter(({ blockedBy }) => blockedBy.includes(name))
      .map((model) => model.name);
    const details = [
      ...more(errors.length, ERRORS_SHOWN_MAX, 'failed batches'),
      ...(blocked.length > 0
        ? [
            [
              'blocked:',
              blocked.slice(0, 10).join(', '),
              ...more(blocked.length, 10, 'models'),
            ].join(' '),
          ]
        : []),
    ];
    return [
      ...errors.slice(0, ERRORS_SHOWN_MAX).map(({ message, batch, queryId }) => {
        const where = [
          name,
          ...(batch ? [`batch ${batch.start}/${batch.end}`.replaceAll('T00:00:00Z', '')] : []),
        ].join(', ');
        return `${where}: ${message.slice(0, 800)}${queryId === null ? '' : ` (query ${queryId})`}`;
      }),
      ...details.map((line) => `  ${line}`),
    ];
  });
  return [...lines, ...more(failed.length, MODELS_SHOWN_MAX, 'failed models')];
}

const retryCommand = (runId: string, environment: string): string =>
  `tidemark retry ${shellWord(runId)}${environment === 'local' ? '' : ` --env ${environment}`}`;

/**
 * The words of the command that puts right the drift that a verification found. It keeps to the
 * time compared: before that, the table may hold the only copy of rows that its source has purged.
 */
export function repairWords({ kind, models, compared }: RunSummary): string[] | undefined {
  const names = models
    .filter(({ verdict }) => verdict?.status === 'differs')
    .map(({ name }) => name);
  if (kind !== 'verify' || names.length === 0) return undefined;
  const range = compared ? ['--start', compared.start, '--end', compared.end] : [];
  return ['verify', '--select', ...names.slice(0, MODELS_SHOWN_MAX), '--repair', ...range];
}

function repairLines(summary: RunSummary, environment: string): string[] {
  const words = repairWords(summary)?.map(shellWord);
  const where = environment === 'local' ? '' : ` --env ${environment}`;
  return words ? [`To redo what differs: tidemark ${words.join(' ')}${where}`] : [];
}

/** For the person on call, and for the console: what broke, what it held back, and what to type. */
export const describeFailure = (summary: RunSummary, environment: string): string =>
  [
    `Run ${summary.id} ${summary.status === 'failed' ? 'failed' : `was ${summary.status}`}${summary.cause === null ? '.' : `: ${summary.cause}`}`,
    ...failureLines(summary),
    ...repairLines(summary, environment),
    `To redo only what failed or was skipped: ${retryCommand(summary.id, environment)}`,
    `Or start a new execution with the input ${JSON.stringify({ retry: summary.id })}. Redriving this one changes nothing.`,
  ].join('\n');
