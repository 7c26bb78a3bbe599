import type { ReplaceBatch } from '../../manifest/build.js';
import type { Interval } from '../../time/intervals.js';
import { parenthesized } from '../../sql-text/quoting.js';
import { withinSql } from './event-time.js';
import { allOf, insertStep, type Destination, stageQuery, type Write } from './write.js';
import { selectFrom } from '../../sql-text/quoting.js';
import { run } from '../../sql-text/script.js';

const TARGET = 'DBT_INTERNAL_TARGET';
export const WINDOW_WIDENED = 'window-widened';

/**
 * Replaces the rows of some event time. Output from outside it is left out, since no later
 * delete would remove it. A stage costs a second write, so there is one only when asked for.
 */
export function replaceWindow(
  destination: Destination,
  { predicates }: Pick<ReplaceBatch, 'predicates'>,
  query: string,
  ranges: readonly Interval[],
  stageFirst: boolean,
): Write {
  const { model, table, stage, selected } = destination;
  const within = withinSql(model, selected, ranges);
  const rows = selectFrom(query, `where ${within}`);
  const remove = `delete from ${table} as ${TARGET} where ${withinSql(model, selected, ranges, TARGET)}`;
  const stored = `(select * from ${table} where ${within})`;
  if (predicates.length > 0) {
    // A new row that the predicates would spare next time would then be there twice.
    const strays = `from ${stage} as ${TARGET} where not coalesce(${allOf(predicates)}, false)`;
    return stageQuery(
      destination,
      rows,
      [
        {
          kind: 'note',
          label: WINDOW_WIDENED,
          sql: `select to_varchar(nullif(count(*), 0)) ${strays}`,
        },
        run(`${remove} and (${allOf(predicates)} or (select count(*) ${strays}) > 0)`),
        insertStep(destination, stage),
      ],
      stored,
    );
  }
  if (stageFirst)
    return stageQuery(destination, rows, [run(remove), insertStep(destination, stage)], stored);
  return {
    stages: [],
    steps: [
      run(remove),
      insertStep(destination, `${parenthesized(query)} as tidemark_model where ${within}`),
    ],
    touched: { rows: stored },
    newRows: stored,
  };
}
