import type { Unit } from '../../time/calendar.js';
import type { Interval } from '../../time/intervals.js';
import type { Drift } from '../../statements/compare/drift.js';

/** One model's comparison, as far as it has come. It is stored between steps. */

export interface Check {
  /** Event time that is not compared yet. */
  readonly left: readonly Interval[];
  /** The script that is running, with the range of each of its queries. */
  readonly sent?: { readonly queryId: string; readonly ranges: readonly Interval[] } | undefined;
  readonly setbacks: number;
  readonly by?: 'batch' | 'key' | 'row' | undefined;
  /** Present when differences can be placed in event time. */
  readonly unit?: Unit | undefined;
  readonly drift: Drift;
  readonly exampleColumns: readonly string[];
  readonly notes: readonly string[];
  /** Its SQL has changed since its rows were built. */
  readonly isOutdated?: boolean | undefined;
  /** Why nothing was compared. */
  readonly unverifiable?: string | undefined;
  /** Why no repair can write it. */
  readonly unrepairable?: string | undefined;
  readonly obstacle?: Obstacle | undefined;
}
/** What stands in the way of a plain repair of the time that was compared. */

export type Obstacle = 'no-event-time' | 'no-repair' | 'removal-guard';
