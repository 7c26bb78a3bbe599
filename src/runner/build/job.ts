import type { Owed } from '../../changes/change.js';
import type { CatalogEntry, Column } from '../../core/catalog.js';
import { owedRanges } from '../../changes/owed.js';
import { intersect, type Interval, union } from '../../core/intervals.js';
import type { Storage } from '../../core/manifest.js';
import type { Script, Step } from '../../core/script.js';
import type { FollowPlan } from '../../planning/follow.js';
import type { Coverage, Marks, ModelState } from '../../planning/model-state.js';

/** One script's worth of work, or for `slice` as many as its range needs. */
export type Task =
  /** Hooks that cannot be inside a transaction. */
  | { readonly kind: 'before' }
  | { readonly kind: 'view' }
  | { readonly kind: 'define' }
  | { readonly kind: 'refresh'; readonly steps: readonly Step[] }
  /** The whole table, built aside and published. */
  | { readonly kind: 'rebuild' }
  /** The model's own query, and in the same transaction what follows from its inputs' changes. */
  | { readonly kind: 'increment'; readonly follow?: Following | undefined }
  /** That alone. */
  | { readonly kind: 'top-up'; readonly follow: Following }
  /** Finds the batches that changed rows reach, and stores them as owed. The model is then planned again. */
  | { readonly kind: 'observe'; readonly follow: Following }
  /** The model's own batches, or with `owed` a comparison of those parts of the range. */
  | {
      readonly kind: 'slice';
      readonly range: Interval;
      readonly unitsMax: number;
      readonly owed?: readonly Owed[] | undefined;
    }
  | { readonly kind: 'reshape'; readonly surplus: readonly string[] }
  /** Finishes an intent. `storage` and `columns` are its replacement's, unless that has been dropped. */
  | {
      readonly kind: 'publish';
      readonly storage: Storage | undefined;
      readonly columns?: readonly Column[];
    }
  /** A commit with no rows. With `news`, it stores the job's coverage. */
  | { readonly kind: 'remember'; readonly news: boolean }
  /** What follows the last commit, when that commit's script may not have got so far. */
  | { readonly kind: 'after' };

export type TaskOf<Kind extends Task['kind']> = Extract<Task, { kind: Kind }>;

/** Changes to take in, and the coverage that may be stored only together with that. */
export interface Following {
  readonly plan: FollowPlan;
  readonly coverage: Coverage;
  /** DDL for the new shadows that it names. */
  readonly shadows: readonly string[];
}

export const writesRows = ({ kind }: Task): boolean =>
  ['rebuild', 'increment', 'top-up', 'slice'].includes(kind);

/** The time that a job's batches have still to write or compare. */
export const dueTime = ({ tasks }: Job): Interval[] =>
  union(
    ...tasks.map((task) => {
      if (task.kind !== 'slice') return [];
      return task.owed ? intersect(owedRanges(task.owed), [task.range]) : [task.range];
    }),
  );

/** A model's plan, and how far it has come. It holds only while the fence is at `version`. */
export interface Job {
  readonly version: number;
  readonly tasks: readonly Task[];
  /** With all that planning found. The next commit stores it. */
  readonly coverage: Coverage;
  /** DDL for the new shadows that it names, which that commit's script runs first. */
  readonly shadows: readonly string[];
  /** For the children, with the next commit. */
  readonly marks: Marks;
  /** Where its own batches correct the past on request. */
  readonly requested: readonly Interval[];
  /** Batches go to a replacement, which is published after the last. */
  readonly aside: boolean;
  /** The rows from the next commit on are all of this fingerprint's, or are taken to be. */
  readonly fresh: boolean;
  /** What `is_incremental()` answers. */
  readonly incremental: boolean;
  /** True until a batch has written a row. */
  readonly rowless: boolean;
  /** Some batch has committed, and its pre-hooks with it. */
  readonly begun: boolean;
  /** A miss was found, so this run merges without its predicates. */
  readonly widened: boolean;
  /** A driving input has no rows. */
  readonly hasEmptyInput: boolean;
  readonly watermark: string | undefined;
  readonly target: CatalogEntry | undefined;
  /** Of the table that batches are written to, once it exists. */
  readonly columns: readonly Column[] | undefined;
  readonly hasLedger: boolean;
  /** Names of the replacements, and of the side tables, that exist or may. */
  readonly asides: readonly string[];
  readonly sideTables: readonly string[];
  /** Models that its tests read and that cannot be read. */
  readonly unreadable: readonly string[];
  readonly described?: { readonly key: string; readonly columns: readonly Column[] } | undefined;
}

/** What the next script is planned from. */
export interface Position {
  readonly job: Job;
  readonly state: ModelState;
  /** The id that the attempt will have. */
  readonly attempt: string;
  readonly baseVersion: number;
  /** How many batches are expected to be short enough to share a transaction. */
  readonly batchesMax?: number;
  /** This run has tested rows of an earlier batch. */
  readonly tested?: boolean;
  /** How many rows its earlier top-ups have removed. */
  readonly removedRows?: number;
}

/** What follows from a script, all fixed before it is sent. */
export interface Attempt {
  readonly id: string;
  /** Absent when the script commits nothing through the fence. */
  readonly state?: ModelState | undefined;
  /** The job once the script is done. */
  readonly job: Job;
  readonly window?: Interval | undefined;
  readonly written: readonly Interval[];
  /** A replacement that it creates. */
  readonly aside?: string | undefined;
  /** Stores the failing rows if a test refuses it. */
  readonly rehearsal?: Script | undefined;
}

export interface Flight {
  readonly queryId: string;
  /** Absent for a run's own hooks. */
  readonly attempt?: Attempt;
}

export interface Prepared {
  readonly script: Script;
  readonly attempt: Attempt;
}

/** The job without its first task. */
export const advanced = (job: Job, ...inItsPlace: Task[]): Job => ({
  ...job,
  tasks: [...inItsPlace, ...job.tasks.slice(1)],
});
