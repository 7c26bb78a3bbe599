import type { QueryResult } from '../../sql-text/catalog.js';
import type { Interval } from '../../time/intervals.js';
import type { Manifest } from '../../manifest/manifest.js';
import type { BusEvent } from '../../triggers/bus-event.js';
import type { Metrics } from './metrics.js';
import type { ModelProgress, Run } from '../records/records.js';
import type { Readers } from './readers.js';
import type { Store } from './store.js';
import type { Clock } from './clock.js';
import type { Warehouse } from './warehouse.js';

/** Everything that the use cases can reach. Each home supplies its own. */
export interface Ports {
  readonly manifest: Manifest;
  readonly store: Store;
  readonly bus: Bus;
  readonly workflow: Workflow;
  readonly warehouse: Warehouse;
  readonly notifier: Notifier;
  readonly metrics: Metrics;
  readonly readers?: Readers | undefined;
  readonly log: (entry: LogEntry) => void;
  readonly clock: Clock;
  /** Unique, of letters and digits, and sorting after the ids made before it. */
  readonly newId: () => string;
  readonly pace: Pace;
  /** For a warehouse that has no Python of its own. It gives the rows of the job's output. */
  readonly runPython?: ((job: PythonJob) => Promise<QueryResult>) | undefined;
}

/** A module whose `main(session)` reads `tables` and writes `output`. */
export interface PythonJob {
  readonly code: string;
  readonly output: string;
  readonly tables: readonly (QueryResult & { readonly name: string })[];
}

export interface Bus {
  /** Resolves once every event is accepted. */
  publish(events: readonly BusEvent[]): Promise<void>;
}

export type ExecutionStatus = 'running' | 'succeeded' | 'failed' | 'stopped' | 'missing';

export interface Workflow {
  /** Does nothing if an execution of that name was started before. `input` is JSON text. */
  start(name: string, input: string): Promise<void>;
  /** An execution that timed out has `failed`. */
  status(name: string): Promise<ExecutionStatus>;
  /** Does nothing if it has closed. */
  stop(name: string, cause: string): Promise<void>;
  /** Ends the wait of the run's execution that has this token. Does nothing if that is over. */
  wake(token: string): Promise<void>;
  /** As `start` and `status`, for the execution of one model. It is linked to that of its run. */
  startModel(name: string, input: object, parent: string): Promise<void>;
  modelStatus(name: string): Promise<ExecutionStatus>;
}

/** Tells the people on call. */
export interface Notifier {
  send(message: {
    readonly subject: string;
    readonly text: string;
    /** Those that it is about, whose own alerts hear it too. */
    readonly pipelines?: readonly string[] | undefined;
  }): Promise<void>;
}

export interface Pace {
  /** After this long a worker submits no more batches and stops waiting for the last. */
  readonly workMs: number;
  /** How long a worker waits for a query that is older than that, or before it stores a new one. */
  readonly pollMs: number;
}

export type LogEntry =
  | {
      readonly event: 'update';
      readonly asset: string;
      readonly id: string;
      readonly repeated: boolean;
    }
  | {
      readonly event: 'pipeline-waits';
      readonly pipeline: string;
      readonly reasons: readonly string[];
    }
  | { readonly event: 'run-started'; readonly run: Run; readonly modelCount: number }
  | { readonly event: 'run-finished'; readonly run: Run }
  | {
      readonly event: 'model-waits';
      readonly runId: string;
      readonly model: string;
      readonly holder: string;
    }
  | {
      readonly event: 'batch-started';
      readonly runId: string;
      readonly model: string;
      readonly window?: Interval | undefined;
      /** Units of a sliced model, this batch's included. */
      readonly unitsLeft: number;
    }
  | { readonly event: 'model-finished'; readonly runId: string; readonly progress: ModelProgress }
  | { readonly event: 'notice'; readonly level: 'info' | 'warn' | 'error'; readonly text: string };
