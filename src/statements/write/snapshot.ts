import type { Snapshot } from '../../manifest/build.js';
import type { Column } from '../../sql-text/catalog.js';
import { columnList, expression, keyOf, sameKey } from '../../sql-text/columns.js';
import { quoteName } from '../../sql-text/quoting.js';
import { run, type Step } from '../../sql-text/script.js';
import { duplicateKeyStep } from './keyed.js';
import {
  changeTime,
  instantSql,
  isOpenSql,
  metaName,
  metaValues,
  stageVersions,
  type Version,
} from './snapshot-versions.js';
import { DEST, type Destination, SOURCE, stageQuery, type Write } from './write.js';

/** Closes the versions that changed or vanished, and opens one for each key that then has none. */
export function snapshot(
  destination: Destination,
  build: Snapshot,
  query: string,
  nowMs: number,
): Write {
  const { table, stage, selected, written } = destination;
  const { uniqueKey, columns, hardDeletes } = build;
  const [storedKey, newKey] = [
    keyOf(uniqueKey, selected, DEST),
    keyOf(uniqueKey, selected, SOURCE),
  ];
  const { query: staged, begins } = stageVersions(destination, build, query, nowMs);
  const changed = changeTime(build, selected, nowMs);
  // The source's clock may be ahead of the run's.
  const deletedAt = `greatest(${DEST}.${metaName(columns.validFrom)}, ${instantSql(build, nowMs)})`;
  const marksDeletion =
    hardDeletes === 'new_record' && columns.isDeleted !== undefined
      ? `coalesce(${DEST}.${metaName(columns.isDeleted)}, 'False') = 'True'`
      : 'false';
  const current = `${sameKey(storedKey, newKey)} and ${isOpenSql(build)}`;
  const vanished = `${isOpenSql(build)} and not (${marksDeletion}) and not exists (select 1 from ${stage} as ${SOURCE} where ${sameKey(storedKey, newKey)})`;
  const insert = (alias: string, version: Version, rest: string): Step => {
    const meta = metaValues(build, version);
    return {
      kind: 'write',
      sql:
        `insert into ${table} (${columnList(written)}, ${[...meta.keys()].join(', ')}) ` +
        `select ${columnList(written, alias)}, ${[...meta.values()].join(', ')} from ${rest}`,
    };
  };
  const close = (time: string, rest: string) =>
    run(`update ${table} as ${DEST} set ${metaName(columns.validTo)} = ${time} ${rest}`);
  const differs = `(${changedSql(build, selected, nowMs)} or ${marksDeletion})`;
  const deletion = { key: storedKey, begins: deletedAt, changed: deletedAt, isDeletion: true };
  const steps = [
    duplicateKeyStep(uniqueKey, selected, stage),
    close(begins, `from ${stage} as ${SOURCE} where ${current} and ${differs}`),
    insert(
      SOURCE,
      { key: newKey, begins, changed },
      `${stage} as ${SOURCE} where not exists (select 1 from ${table} as ${DEST} where ${current})`,
    ),
    ...(hardDeletes === 'new_record'
      ? [insert(DEST, deletion, `${table} as ${DEST} where ${vanished}`)]
      : []),
    ...(hardDeletes === 'ignore' ? [] : [close(deletedAt, `where ${vanished}`)]),
  ];
  return stageQuery(destination, staged, steps, table);
}

function changedSql(build: Snapshot, columns: readonly Column[], nowMs: number): string {
  const { checkColumns, columns: meta } = build;
  if (checkColumns === undefined) {
    // A version may begin later than its stamp, so it is the stamps that are compared.
    const stored =
      meta.updatedAt === undefined
        ? changeTime(build, columns, nowMs, DEST)
        : `${DEST}.${metaName(meta.updatedAt)}`;
    return `${stored} < ${changeTime(build, columns, nowMs)}`;
  }
  const checked =
    checkColumns === 'all' ? columns.map(({ name }) => quoteName(name)) : checkColumns;
  const of = (alias: string) =>
    checked.map((name) => expression('check_cols', name, columns, alias));
  return `not (${sameKey(of(DEST), of(SOURCE))})`;
}
