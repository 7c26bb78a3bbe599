import type { ColumnChanges } from '../../statements/diff/columns.js';

/** Values by column, as text. */
export type SampleRow = Readonly<Record<string, string | null>>;

export interface ChangedColumn {
  readonly name: string;
  readonly rows: number;
  /** Of the rows that both tables have, from 0 to 1. */
  readonly share: number;
  readonly samples: readonly {
    readonly key: SampleRow;
    readonly before: string | null;
    readonly after: string | null;
  }[];
}

export interface RowChanges {
  readonly before: number;
  readonly after: number;
  readonly added: number;
  readonly removed: number;
  /** Without a key, a changed row counts as one removed and one added. */
  readonly changed: number;
}

export interface Differences {
  /** What rows were matched by. Null if nothing tells them apart in both tables. */
  readonly key: readonly string[] | null;
  readonly rows: RowChanges;
  readonly columns: ColumnChanges & {
    readonly changed: readonly ChangedColumn[];
    /** Not compared: they read the clock or chance, or `verify` is set to ignore them. */
    readonly ignored: readonly string[];
  };
  readonly samples: Readonly<Record<'added' | 'removed', readonly SampleRow[]>>;
}

/** How one model's table in a branch differs from an environment's. */
export type ModelDiff = { readonly name: string } & (
  | ({ readonly status: 'same' | 'differs' } & Differences)
  | { readonly status: 'new'; readonly rows: Pick<RowChanges, 'after'> }
  | { readonly status: 'failed'; readonly error: string }
);
