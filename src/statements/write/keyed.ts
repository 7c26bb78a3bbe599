import type { Keyed, Merge } from '../../manifest/build.js';
import type { Column } from '../../sql-text/catalog.js';
import type { Model } from '../../manifest/manifest.js';
import type { Step } from '../../sql-text/script.js';
import { quoteName } from '../../sql-text/quoting.js';
import {
  columnList,
  expression,
  findColumn,
  keyNames,
  keyOf,
  keyText,
  namedKey,
  requireColumn,
  sameKey,
} from '../../sql-text/columns.js';
import {
  allOf,
  DEST,
  insertStep,
  type Destination,
  SOURCE,
  stageQuery,
  type Write,
} from './write.js';
import { selectFrom } from '../../sql-text/quoting.js';
import { run } from '../../sql-text/script.js';

export const DUPLICATE_KEY = 'duplicate-key';
export const PREDICATE_MISS = 'predicate-miss';

/** The query with one row per key, where a version column says which. */
export function newestOnly(
  { uniqueKey, versionColumn }: Merge,
  columns: readonly Column[],
  query: string,
): string {
  if (versionColumn === undefined) return query;
  const version = expression('version_column', versionColumn, columns);
  const key = keyOf(uniqueKey, columns).join(', ');
  return selectFrom(
    query,
    `qualify row_number() over (partition by ${key} order by ${version} desc nulls last) = 1`,
  );
}

/** Snowflake inserts repeated new keys without a word, and then fails on them at the next merge. */
export function duplicateKeyStep(
  uniqueKey: readonly string[],
  columns: readonly Column[],
  from: string,
  kind: 'check' | 'note' = 'check',
): Step {
  const key = keyOf(uniqueKey, columns);
  const repeated = `select ${keyText(key)} as example from ${from} group by ${key.join(', ')} having count(*) > 1`;
  return { kind, label: DUPLICATE_KEY, sql: examplesSql(repeated) };
}

export const duplicateKeySteps = (
  strategy: Merge,
  columns: readonly Column[],
  from: string,
): Step[] =>
  strategy.versionColumn === undefined
    ? [
        duplicateKeyStep(
          strategy.uniqueKey,
          columns,
          from,
          strategy.onDuplicateKey === 'fail' ? 'check' : 'note',
        ),
      ]
    : [];

const examplesSql = (query: string): string =>
  `select nullif(listagg('(' || left(example, 200) || ')', ' '), '') from (${query} order by 1 limit 3) as examples`;

/**
 * Finds keys whose stored row the predicates hide. The new row alone cannot tell: its date may
 * have moved into the range while the stored one is outside it.
 */
function predicateMissSteps(destination: Destination, strategy: Keyed): Step[] {
  if (strategy.predicates.length === 0) return [];
  const key = keyOf(strategy.uniqueKey, destination.selected, SOURCE);
  const pairs =
    `select ${namedKey(key)}, iff(${allOf(strategy.predicates)}, 1, 0) as visible from ${destination.stage} as ${SOURCE} ` +
    `join ${destination.table} as ${DEST} on ${sameKey(keyOf(strategy.uniqueKey, destination.selected, DEST), key)}`;
  const hidden =
    `select ${keyText(keyNames(key))} as example from (${pairs}) as pairs ` +
    `group by ${keyNames(key).join(', ')} having max(visible) = 0`;
  return [missStep(strategy, hidden)];
}

type Target = Pick<Destination, 'table' | 'selected' | 'written'>;

const matching = ({ selected }: Target, { uniqueKey, predicates }: Keyed): string =>
  sameKey(keyOf(uniqueKey, selected, DEST), keyOf(uniqueKey, selected, SOURCE)) +
  (predicates.length > 0 ? ` and ${allOf(predicates)}` : '');

const stagedKeysSql = ({ stage, selected }: Destination, { uniqueKey }: Keyed): string =>
  `(select distinct ${namedKey(keyOf(uniqueKey, selected))} from ${stage}) as tidemark_keys`;

const hasStagedKeySql = ({ selected }: Destination, { uniqueKey }: Keyed): string =>
  sameKey(keyOf(uniqueKey, selected, DEST), keyNames(uniqueKey, 'tidemark_keys'));

/** The stored rows of the staged keys. */
const touchedRowsSql = (destination: Destination, strategy: Keyed): string =>
  `(select ${DEST}.* from ${destination.table} as ${DEST} join ${stagedKeysSql(destination, strategy)} on ${hasStagedKeySql(destination, strategy)})`;

/** A merge that only warns of a repeated key may store several rows of it. */
export const allowsRepeats = (merge: Merge): boolean =>
  merge.onDuplicateKey === 'warn' && merge.versionColumn === undefined;

export function merge(destination: Destination, strategy: Merge, query: string): Write {
  const { stage, selected } = destination;
  // When repeats are only warned of, one of them updates the stored row, and all are inserted if it is new.
  const key = keyOf(strategy.uniqueKey, selected).join(', ');
  const source = allowsRepeats(strategy)
    ? `(select *, row_number() over (partition by ${key} order by ${key}) as tidemark_nth from ${stage})`
    : stage;
  const steps: Step[] = [
    ...duplicateKeySteps(strategy, selected, stage),
    ...predicateMissSteps(destination, strategy),
    { kind: 'write', sql: mergeSql(destination, strategy, { source, obeysVersions: true }) },
  ];
  return stageQuery(
    destination,
    newestOnly(strategy, selected, query),
    steps,
    touchedRowsSql(destination, strategy),
  );
}

/** Unless it `obeysVersions`, the rows of `source` win whatever their `version_column` says. */
export function mergeSql(
  target: Target,
  strategy: Merge,
  { source, obeysVersions }: { readonly source: string; readonly obeysVersions: boolean },
): string {
  const { table, written } = target;
  return [
    `merge into ${table} as ${DEST} using ${source} as ${SOURCE}`,
    `on ${matching(target, strategy)}`,
    strategy.whenMatched ?? updateClause(target, strategy, obeysVersions),
    `when not matched then insert (${columnList(written)}) values (${columnList(written, SOURCE)})`,
  ]
    .filter((line) => line !== '')
    .join('\n');
}

function updateClause(
  { selected, written }: Target,
  strategy: Merge,
  obeysVersions: boolean,
): string {
  const excluded = strategy.excludeColumns.map((name) => findColumn(name, written));
  const updated =
    strategy.updateColumns?.map((name) => requireColumn('merge_update_columns', name, selected)) ??
    written.filter((column) => !excluded.includes(column));
  if (updated.length === 0) return '';
  const { versionColumn } = strategy;
  const conditions = allowsRepeats(strategy) ? [`${SOURCE}.tidemark_nth = 1`] : [];
  if (versionColumn !== undefined) {
    const version = (alias: string) => expression('version_column', versionColumn, selected, alias);
    if (obeysVersions)
      conditions.push(`(${version(SOURCE)} >= ${version(DEST)} or ${version(DEST)} is null)`);
    // Were the stored version left behind, a row older than the last update could overwrite it.
    const column = findColumn(versionColumn, written);
    if (column && !updated.some(({ name }) => name === column.name)) updated.push(column);
  }
  const assignments = updated.map(
    ({ name }) => `${quoteName(name)} = ${SOURCE}.${quoteName(name)}`,
  );
  return `${['when matched', ...conditions].join(' and ')} then update set ${assignments.join(', ')}`;
}

/** Columns that a merge inserts and never updates. */
export function frozenColumns({ build }: Model, columns: readonly Column[]): Column[] {
  if (build.kind !== 'incremental' || build.strategy.name !== 'merge') return [];
  const { uniqueKey, versionColumn = '', updateColumns, excludeColumns } = build.strategy;
  const among = (names: readonly string[], column: Column) =>
    names.some((name) => findColumn(name, columns) === column);
  return columns.filter(
    (column) =>
      !among([...uniqueKey, versionColumn], column) &&
      (updateColumns ? !among(updateColumns, column) : among(excludeColumns, column)),
  );
}

export function deleteInsert(destination: Destination, strategy: Keyed, query: string): Write {
  const { table, stage, selected } = destination;
  const key = keyOf(strategy.uniqueKey, selected);
  const [keys, matches] = [
    stagedKeysSql(destination, strategy),
    hasStagedKeySql(destination, strategy),
  ];
  const touched = touchedRowsSql(destination, strategy);
  const where =
    strategy.predicates.length > 0 ? `${matches} and ${allOf(strategy.predicates)}` : matches;
  const steps = [
    run(`delete from ${table} as ${DEST} using ${keys} where ${where}`),
    insertStep(destination, stage),
  ];
  if (strategy.predicates.length === 0) return stageQuery(destination, query, steps, touched);
  // These predicates may name the table's columns bare, so only the keys are joined to it.
  const pairs = `select ${keyNames(key).join(', ')} from ${keys} join ${table} as ${DEST} on ${matches} where not coalesce(${allOf(strategy.predicates)}, false)`;
  return stageQuery(
    destination,
    query,
    [
      missStep(
        strategy,
        `select distinct ${keyText(keyNames(key))} as example from (${pairs}) as pairs`,
      ),
      ...steps,
    ],
    touched,
  );
}

const missStep = ({ onPredicateMiss }: Keyed, hidden: string): Step => ({
  kind: onPredicateMiss === 'warn' ? 'note' : 'check',
  label: PREDICATE_MISS,
  sql: examplesSql(hidden),
});
