import type { Unit } from '../../time/calendar.js';
import type { Relation } from '../../sql-text/quoting.js';

/** That adjacent batches of a microbatch model give the same rows as one window or one by one. */
export interface CombineClaim {
  /** Rendered for any one window. */
  readonly sql: string;
  /** The model's own column, as the user wrote it. */
  readonly eventTime: string;
  readonly unit: Unit;
  /** Every model and source that it reads, through ephemeral parents too. Not the model itself. */
  readonly inputs: readonly {
    readonly relation: Relation;
    readonly eventTime?: string | undefined;
  }[];
}

export type CombineProof =
  | {
      readonly proved: true;
      /**
       * It relies on rounding or casting an event time, which a TIMESTAMP_TZ does in each value's
       * own offset. The proof then holds only if no cut input's event time has that type.
       */
      readonly truncates: boolean;
    }
  | { readonly proved: false; readonly reason: string };
