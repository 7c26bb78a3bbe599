import type { QueryLineage } from '../../../analysis/index.js';
import { inputOf } from '../../../analysis/proofs/reach/claim.js';
import type { Workshop } from '../renders.js';
import { Portable } from '../portable.js';
import type { Word } from '../words.js';

/** A column or the rows of one query. Inputs are named as in `Traits`, and other tables as they are written. */
export interface Traced {
  readonly shape: string;
  /** Its tables and its literals. */
  readonly parameters: readonly string[];
  readonly sources: readonly (readonly [table: string, column: string])[];
}

export interface TracedQuery {
  readonly rows: Traced;
  readonly columns: readonly (Traced & {
    readonly name: string | null;
    readonly except?: readonly string[];
  })[];
}

/** Absent unless all of the query is understood. Queries that differ only in tables and literals share an answer. */
export async function traceWords(
  { project }: Workshop,
  words: readonly Word[],
): Promise<TracedQuery | undefined> {
  const portable = new Portable([words]);
  const sql = portable.print(words);
  const answer = await project.answers.ask({ columnsOf: sql }, async (analysis) => {
    const found = await analysis.traceColumns(sql);
    return 'error' in found || !found.isExact ? null : compact(found);
  });
  return portable.restore(answer) ?? undefined;
}

const nameTable = (path: readonly string[]): string =>
  /^TIDEMARK_(\d+|THIS)$/.test(path[0] ?? '') ? inputOf(path[0] ?? '') : JSON.stringify(path);

function compact({ rows, columns }: QueryLineage): TracedQuery {
  const trace = ({ signature: { shape, parameters }, sources }: QueryLineage['rows']): Traced => ({
    shape,
    parameters: parameters.map((it) =>
      it.startsWith('[') ? nameTable(JSON.parse(it) as string[]) : it,
    ),
    sources: sources.map(({ table, column }) => [nameTable(table), column]),
  });
  return {
    rows: trace(rows),
    columns: columns.map(({ name, except, ...column }) => ({
      name,
      ...(except && { except }),
      ...trace(column),
    })),
  };
}
