import { hash } from '../base/hash.js';

/** Stands for the columns that a star passes on from tables whose columns are not known. */
export const STAR = '*';

/** How one column, or the set of rows, follows from the inputs, with views looked through. */
export interface Computation {
  /** Changes when an edit of the model, or of a view above it, may change the result. */
  readonly hash: string;
  /** By stored model or view: the exact columns that it reads. A `STAR` passes columns on, or in `rows` reads them all. */
  readonly reads?: Readonly<Record<string, readonly string[]>> | undefined;
}

/** Of a query that is not understood, there is only `rows`, which then changes with any edit. */
export interface ColumnLineage {
  readonly rows: Computation;
  readonly columns: Readonly<Record<string, Computation>>;
  /** Of the fingerprints of the views that were looked through. */
  readonly views: string;
}

/** What is stored of a lineage, to compare a later one with. */
export interface ColumnHashes {
  readonly rows: string;
  readonly columns: Readonly<Record<string, string>>;
}

export const keepHashes = ({ rows, columns }: ColumnLineage): ColumnHashes => ({
  rows: rows.hash,
  columns: Object.fromEntries(Object.entries(columns).map(([name, column]) => [name, column.hash])),
});

export const hashViews = (
  views: readonly string[],
  fingerprintOf: (view: string) => string | undefined,
): string => (views.length === 0 ? '' : hash(views.map(fingerprintOf).join()));
