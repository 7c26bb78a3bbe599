/** Every metric that the handlers emit, and its unit. */
export const METRICS = {
  RunsSucceeded: 'Count',
  RunsFailed: 'Count',
  /** 1 for each model of a run, at its first failure: a failed merge, another statement or a test. */
  ModelsFailed: 'Count',
  /** 1 each time that a run's message or its `Run Finished` event is refused. It has no pipeline. */
  ReportsRefused: 'Count',
  RunDuration: 'Milliseconds',
  RowsWritten: 'Count',
  /** Models that a scheduled `verify` found to differ from their recomputation. */
  ModelsDrifted: 'Count',
  /** The environment's models with a doubt that needs a person, at the end of each run. It has no pipeline. */
  ModelsSuspect: 'Count',
  /** Time since the pipeline last succeeded, at each sweep. */
  Staleness: 'Seconds',
  /** 1 at each sweep while the pipeline is past its `deadline`, and otherwise 0. */
  DeadlineMissed: 'Count',
  /** 1 for each complete sweep. It has no pipeline. */
  Sweeps: 'Count',
} as const;

export type MetricName = keyof typeof METRICS;

/** The pipeline of a run that a person started without one. No real pipeline has this name. */
export const NO_PIPELINE = '(manual)';

export interface Metrics {
  /** Emits each value for the environment, and again for the pipeline if there is one. */
  emit(values: Readonly<Partial<Record<MetricName, number>>>, pipeline?: string): void;
}
