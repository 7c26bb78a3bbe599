import * as z from 'zod/mini';
import { schemaOf, text } from '../../base/schema.js';
import { relation as relationSchema } from '../../changes/schemas.js';
import { qualified, type Relation } from '../../sql-text/quoting.js';
import type { ColumnHashes } from '../../manifest/column-lineage.js';
import type { Key } from './key.js';

/** A table or view that a run has built. It is listed until it is dropped, so that it outlives its model. */
export interface BuiltTable {
  readonly model: string;
  readonly relation: Relation;
  /** Of the model as it was last built, with the hash of the views that it read through. */
  readonly lineage?: (ColumnHashes & { readonly views: string }) | undefined;
}

const schema = schemaOf<BuiltTable>()(() =>
  z.object({
    model: text,
    relation: relationSchema,
    lineage: z.optional(z.object({ rows: text, columns: z.record(text, text), views: text })),
  }),
);

export const builtTableKey = (relation?: Relation): Key<BuiltTable> => ({
  partition: 'tables',
  sort: relation ? qualified(relation) : '',
  store: 'builtTable',
  schema,
});
