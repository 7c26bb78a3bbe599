import type { Interval } from '../../time/intervals.js';
import { describeDuration, describeRange } from '../../time/time-text.js';

/** A model that has sent a script and not yet finished. Times are on the monotonic clock. */
export interface ModelPace {
  readonly sinceMs: number;
  /** What was left at its first batch, and at its latest. */
  readonly units: number;
  readonly unitsLeft: number;
  readonly batchSinceMs: number;
  readonly window: Interval | undefined;
}

export interface RunPace {
  readonly sinceMs: number;
  readonly total: number;
  done: number;
  /** Oldest first. */
  readonly active: Map<string, ModelPace>;
}

export function withBatch(
  known: ModelPace | undefined,
  window: Interval | undefined,
  unitsLeft: number,
  nowMs: number,
): ModelPace {
  // A deployed run is polled, so one batch may be heard of many times.
  if (known?.unitsLeft === unitsLeft) return { ...known, window };
  const { sinceMs = nowMs, units = 0 } = known ?? {};
  return { sinceMs, units: Math.max(units, unitsLeft), unitsLeft, batchSinceMs: nowMs, window };
}

/** Fewer say too little about the rest. */
const MODELS_TO_GO_BY_MIN = 3;

/** The slowest model's batches at their pace so far, or the models at theirs, whichever is longer. */
function leftMs({ sinceMs, total, done, active }: RunPace, nowMs: number): number {
  const byBatches = [...active.values()]
    .filter(({ units, unitsLeft }) => units > unitsLeft)
    .map(
      (pace) =>
        ((pace.batchSinceMs - pace.sinceMs) / (pace.units - pace.unitsLeft)) * pace.unitsLeft -
        (nowMs - pace.batchSinceMs),
    );
  const byModels = done >= MODELS_TO_GO_BY_MIN ? ((nowMs - sinceMs) / done) * (total - done) : 0;
  return Math.max(0, byModels, ...byBatches);
}

const inSeconds = (ms: number): string =>
  ms < 1000 ? '0s' : describeDuration(Math.floor(ms / 1000) * 1000);

/** The figures come first, as a narrow terminal cuts off the end. */
export function describePace(run: RunPace, nowMs: number): string {
  const estimateMs = leftMs(run, nowMs);
  const estimate = estimateMs >= 1000 ? `, about ${inSeconds(estimateMs)} left` : '';
  const head = `  [${run.done}/${run.total}] ${inSeconds(nowMs - run.sinceMs)}${estimate}`;
  const [oldest, ...others] = run.active;
  if (!oldest) return head;
  const [model, { window, units, unitsLeft }] = oldest;
  const share = units > unitsLeft ? ` ${Math.floor((100 * (units - unitsLeft)) / units)}%` : '';
  const more = others.length > 0 ? ` and ${others.length} more` : '';
  return `${head}: ${model}${share}${window ? ` ${describeRange(window)}` : ''}${more}`;
}
