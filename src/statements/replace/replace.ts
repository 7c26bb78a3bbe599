import type { Step } from '../../sql-text/script.js';
import { parenthesized, quoteName } from '../../sql-text/quoting.js';
import { columnList, roomyType } from '../../sql-text/columns.js';
import { allowsRepeats, duplicateKeySteps, mergeSql, newestOnly } from '../write/keyed.js';
import { DEST, type Write } from '../write/write.js';
import { run } from '../../sql-text/script.js';
import type { Column } from '../../sql-text/catalog.js';
import { type Comparison, groupHashSql, rowHashSql } from './comparison.js';
import { createDifferencesSql, findDifferencesSql, mergeOf } from './differences.js';
import {
  createHeldSql,
  guardRemovalsSql,
  recordHeldSql,
  type RemovalGuard,
} from './held-groups.js';
import { deleteInScopeSql, scopedRowsSql } from './scope.js';

/** The model's query as it is rendered for a rebuild, and its columns. */
export interface FullQuerySql {
  readonly sql: string;
  readonly selected: readonly Column[];
}

const ROW = 'tidemark_row';

/**
 * The one way to bring stored rows into line with the model's query. It writes only rows that
 * differ, as far as each group's effect allows, and records the differences that it leaves.
 */
export function replace(
  comparison: Comparison,
  query: FullQuerySql,
  guard: RemovalGuard | undefined,
): Write {
  const { model, expected, differences, held, columns, isAsked } = comparison;
  const merge = mergeOf(model);
  const touched = touchedRowsSql(comparison);
  return {
    stages: [{ name: expected, query: expectedRowsSql(comparison, query) }],
    scratch: [{ name: differences, create: createDifferencesSql(differences) }],
    create: [createHeldSql(held)],
    before: [
      ...(merge && isAsked && !guard ? duplicateKeySteps(merge, columns, expected) : []),
      run(findDifferencesSql(comparison)),
      ...(guard ? [run(guardRemovalsSql(comparison, guard))] : []),
    ],
    steps: writeSteps(comparison),
    after: recordHeldSql(comparison).map(run),
    touched: { rows: touched, requested: 'tidemark_requested' },
    newRows: `(select * exclude (tidemark_requested) from ${touched})`,
  };
}

/** The query's rows in the scope, as the table would store them: an insert rounds, and cuts a time to a date. */
function expectedRowsSql(
  { model, scope, columns }: Comparison,
  { sql, selected }: FullQuerySql,
): string {
  const merge = mergeOf(model);
  const from = parenthesized(merge ? newestOnly(merge, selected, sql) : sql);
  const list = columns.map(({ name, type }) => {
    const value = `${ROW}.${quoteName(name)}`;
    const isSame = selected.some((column) => column.name === name && column.type === type);
    return isSame ? value : `${value}::${roomyType(type)} as ${quoteName(name)}`;
  });
  // Where every row is compared, its group is looked up later.
  const narrowed = scope.everywhere === undefined ? scope : { ...scope, groups: undefined };
  return `select ${list.join(', ')} from ${scopedRowsSql(model, narrowed, selected, { from, alias: ROW })}`;
}

function writeSteps(comparison: Comparison): Step[] {
  const { model, scope, table, expected, differences, columns } = comparison;
  const remove = (by: 'grp' | 'row_hash', where: string): Step => {
    const stored = (by === 'grp' ? groupHashSql : rowHashSql)(comparison, DEST);
    const using = `(select distinct ${by} as tidemark_hash from ${differences} where applies and ${where}) as tidemark_gone`;
    const gone = { table, alias: DEST, using, where: `${stored} = tidemark_gone.tidemark_hash` };
    return run(deleteInScopeSql(model, scope, columns, gone));
  };
  const merge = mergeOf(model);
  if (merge && !allowsRepeats(merge)) {
    // An update keeps the columns that the merge leaves alone, and those that chance filled.
    const source = `(select * from ${expected} as ${ROW} where ${groupHashSql(comparison, ROW)} in (select grp from ${differences} where applies))`;
    const excludeColumns = [...merge.excludeColumns, ...model.traits.chanceColumns.map(quoteName)];
    const sql = mergeSql(
      { table, selected: columns, written: columns },
      { ...merge, predicates: [], whenMatched: undefined, excludeColumns },
      { source, obeysVersions: false },
    );
    return [remove('grp', 'shrinks'), { kind: 'write', sql }];
  }
  // Copies of a row cannot be told apart, so all go when there are too many, and the wanted ones return.
  const copies = `(select row_hash as tidemark_hash, iff(net > 0, net, wanted) as tidemark_copies from ${differences} where applies) as tidemark_new`;
  const rows =
    `select ${columnList(columns, ROW)} from ${expected} as ${ROW} join ${copies} on ${rowHashSql(comparison, ROW)} = tidemark_new.tidemark_hash ` +
    'qualify row_number() over (partition by tidemark_new.tidemark_hash order by tidemark_new.tidemark_hash) <= tidemark_new.tidemark_copies';
  return [
    remove('row_hash', 'net < 0'),
    { kind: 'write', sql: `insert into ${table} (${columnList(columns)}) ${rows}` },
  ];
}

/** The stored rows of each group that is written to, with the cause of the write. */
function touchedRowsSql(comparison: Comparison): string {
  const { model, scope, table, differences, columns } = comparison;
  const written = `(select grp as tidemark_hash, boolor_agg(requested) as tidemark_requested from ${differences} where applies group by grp) as tidemark_written`;
  const narrowed = scope.everywhere === undefined ? scope : { ...scope, groups: undefined };
  const rows = scopedRowsSql(model, narrowed, columns, { from: table, alias: ROW });
  return `(select ${ROW}.*, tidemark_written.tidemark_requested from ${rows} join ${written} on ${groupHashSql(comparison, ROW)} = tidemark_written.tidemark_hash)`;
}
