import type { Snapshot } from '../../manifest/build.js';
import type { Column } from '../../sql-text/catalog.js';
import type { Step } from '../../sql-text/script.js';
import { foldName, parenthesized, quoteName, timestampLiteral } from '../../sql-text/quoting.js';
import { columnList, expression, keyOf, sameKey } from '../../sql-text/columns.js';
import { duplicateKeyStep } from './keyed.js';
import { DEST, type Destination, SOURCE, stageQuery, type Write } from './write.js';
import { run } from '../../sql-text/script.js';

const metaName = (build: Snapshot, role: keyof Snapshot['columns']): string =>
  quoteName(foldName(build.columns[role]));

export const snapshotMetaNames = (build: Snapshot): string[] =>
  Object.values(build.columns).map(foldName);

/** The bookkeeping columns of a version that begins at `time`, by name. */
function metaValues(
  build: Snapshot,
  key: readonly string[],
  time: string,
  deleted: boolean,
): Map<string, string> {
  const id = [...key, time].map((part) => `coalesce(to_varchar(${part}), '')`).join(" || '|' || ");
  const values = new Map([
    [metaName(build, 'scdId'), `md5(${id})`],
    [metaName(build, 'updatedAt'), time],
    [metaName(build, 'validFrom'), time],
    // This NULL has the type of the time, whichever that is.
    [
      metaName(build, 'validTo'),
      `coalesce(nullif(${time}, ${time}), ${build.validToCurrent ?? 'null'})`,
    ],
  ]);
  if (build.hardDeletes === 'new_record')
    values.set(metaName(build, 'isDeleted'), deleted ? "'True'::varchar" : "'False'::varchar");
  return values;
}

const changeTime = ({ updatedAt }: Snapshot, columns: readonly Column[], nowMs: number): string =>
  updatedAt === undefined
    ? timestampLiteral(nowMs)
    : expression('updated_at', updatedAt, columns, SOURCE);

/** The query of a snapshot's first build. */
export function firstVersions(
  build: Snapshot,
  columns: readonly Column[],
  query: string,
  nowMs: number,
): string {
  const meta = metaValues(
    build,
    keyOf(build.uniqueKey, columns, SOURCE),
    changeTime(build, columns, nowMs),
    false,
  );
  const named = [...meta].map(([name, value]) => `${value} as ${name}`);
  return `select ${SOURCE}.*, ${named.join(', ')} from ${parenthesized(query)} as ${SOURCE}`;
}

/** Closes the versions that changed or vanished, and opens one for each key that then has none. */
export function snapshot(
  destination: Destination,
  build: Snapshot,
  query: string,
  nowMs: number,
): Write {
  const { table, stage, selected, written } = destination;
  const [storedKey, newKey] = [
    keyOf(build.uniqueKey, selected, DEST),
    keyOf(build.uniqueKey, selected, SOURCE),
  ];
  const [time, now] = [changeTime(build, selected, nowMs), timestampLiteral(nowMs)];
  const validTo = metaName(build, 'validTo');
  const open = `(${DEST}.${validTo} is null${build.validToCurrent ? ` or ${DEST}.${validTo} = ${build.validToCurrent}` : ''})`;
  const marksDeletion =
    build.hardDeletes === 'new_record'
      ? `coalesce(${DEST}.${metaName(build, 'isDeleted')}, 'False') = 'True'`
      : 'false';
  const current = `${sameKey(storedKey, newKey)} and ${open}`;
  const vanished = `${open} and not (${marksDeletion}) and not exists (select 1 from ${stage} as ${SOURCE} where ${sameKey(storedKey, newKey)})`;
  const insert = (alias: string, meta: Map<string, string>, rest: string): Step => ({
    kind: 'write',
    sql:
      `insert into ${table} (${columnList(written)}, ${[...meta.keys()].join(', ')}) ` +
      `select ${columnList(written, alias)}, ${[...meta.values()].join(', ')} from ${rest}`,
  });
  const differs = `(${changedSql(build, selected, time)} or ${marksDeletion})`;
  return stageQuery(
    destination,
    query,
    [
      duplicateKeyStep(build.uniqueKey, selected, stage),
      run(
        `update ${table} as ${DEST} set ${validTo} = ${time} from ${stage} as ${SOURCE} where ${current} and ${differs}`,
      ),
      insert(
        SOURCE,
        metaValues(build, newKey, time, false),
        `${stage} as ${SOURCE} where not exists (select 1 from ${table} as ${DEST} where ${current})`,
      ),
      ...(build.hardDeletes === 'new_record'
        ? [
            insert(
              DEST,
              metaValues(build, storedKey, now, true),
              `${table} as ${DEST} where ${vanished}`,
            ),
          ]
        : []),
      ...(build.hardDeletes === 'ignore'
        ? []
        : [run(`update ${table} as ${DEST} set ${validTo} = ${now} where ${vanished}`)]),
    ],
    table,
  );
}

function changedSql(build: Snapshot, columns: readonly Column[], time: string): string {
  if (build.checkColumns === undefined) return `${DEST}.${metaName(build, 'validFrom')} < ${time}`;
  const checked =
    build.checkColumns === 'all' ? columns.map(({ name }) => quoteName(name)) : build.checkColumns;
  const of = (alias: string) =>
    checked.map((name) => expression('check_cols', name, columns, alias));
  return `not (${sameKey(of(DEST), of(SOURCE))})`;
}
