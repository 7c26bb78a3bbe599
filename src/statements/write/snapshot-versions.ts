import type { Snapshot } from '../../manifest/build.js';
import type { Column } from '../../sql-text/catalog.js';
import { expression, keyOf, sameKey } from '../../sql-text/columns.js';
import { foldName, parenthesized, quoteName, timestampLiteral } from '../../sql-text/quoting.js';
import { DEST, type Destination, SOURCE } from './write.js';

export const metaName = (name: string): string => quoteName(foldName(name));

export const snapshotMetaNames = (build: Snapshot): string[] =>
  Object.values(build.columns).map(foldName);

const typed = ({ scd }: Snapshot, time: string): string =>
  scd ? `cast(${time} as ${scd.timeType})` : time;

export const instantSql = (build: Snapshot, ms: number): string =>
  typed(build, timestampLiteral(ms));

/** When a row changed: its own stamp, or else the time of the run. */
export const changeTime = (
  build: Snapshot,
  columns: readonly Column[],
  nowMs: number,
  alias = SOURCE,
): string =>
  build.updatedAt === undefined
    ? instantSql(build, nowMs)
    : typed(build, expression('updated_at', build.updatedAt, columns, alias));

export interface Version {
  readonly key: readonly string[];
  readonly begins: string;
  readonly changed: string;
  readonly isDeletion?: boolean;
}

/** The bookkeeping columns of a new version, by name. */
export function metaValues(
  build: Snapshot,
  { key, begins, changed, isDeletion }: Version,
): Map<string, string> {
  const { scdId, updatedAt, validFrom, validTo, isDeleted } = build.columns;
  // A deletion may begin at the same instant as the version that it ends.
  const parts = [...key, begins, ...(isDeletion ? ["'deleted'"] : [])];
  const id = parts.map((part) => `coalesce(to_varchar(${part}), '')`).join(" || '|' || ");
  const values: [string | undefined, string][] = [
    [scdId, `md5(${id})`],
    [updatedAt, changed],
    [validFrom, begins],
    // This NULL has the type of the time, whichever that is.
    [validTo, `coalesce(nullif(${begins}, ${begins}), ${build.validToCurrent ?? 'null'})`],
    [
      build.hardDeletes === 'new_record' ? isDeleted : undefined,
      isDeletion ? "'True'::varchar" : "'False'::varchar",
    ],
  ];
  return new Map(
    values.flatMap(([name, value]) => (name === undefined ? [] : [[metaName(name), value]])),
  );
}

/** The query of a snapshot's first build. */
export function firstVersions(
  build: Snapshot,
  columns: readonly Column[],
  query: string,
  nowMs: number,
): string {
  const changed = changeTime(build, columns, nowMs);
  const begins = build.scd && build.scd.fromEpoch !== 'none' ? instantSql(build, 0) : changed;
  const meta = metaValues(build, { key: keyOf(build.uniqueKey, columns, SOURCE), begins, changed });
  const named = [...meta].map(([name, value]) => `${value} as ${name}`);
  return `select ${SOURCE}.*, ${named.join(', ')} from ${parenthesized(query)} as ${SOURCE}`;
}

export function isOpenSql({ columns, validToCurrent }: Snapshot): string {
  const validTo = `${DEST}.${metaName(columns.validTo)}`;
  return `(${validTo} is null${validToCurrent ? ` or ${validTo} = ${validToCurrent}` : ''})`;
}

/**
 * The rows to stage, and when a version of each would begin. That is never before its key's history
 * ends: a row whose stamp lies earlier, as when it comes back after a deletion, is valid from now.
 */
export function stageVersions(
  { table, selected }: Destination,
  build: Snapshot,
  query: string,
  nowMs: number,
): { query: string; begins: string } {
  const changed = changeTime(build, selected, nowMs);
  // A version then begins only at a stamp that is later than the one before.
  if (!build.scd && build.hardDeletes === 'ignore' && build.checkColumns === undefined)
    return { query, begins: changed };
  const stored = keyOf(build.uniqueKey, selected, DEST);
  const [from, to] = [build.columns.validFrom, build.columns.validTo].map(metaName) as [
    string,
    string,
  ];
  const ends = `select ${stored.map((part, at) => `${part} as tidemark_key_${at}`).join(', ')}, max(iff(${isOpenSql(build)}, ${DEST}.${from}, ${DEST}.${to})) as tidemark_last from ${table} as ${DEST} group by ${stored.join(', ')}`;
  const first = build.scd?.fromEpoch === 'all' ? instantSql(build, 0) : changed;
  // SQLMesh has a row that comes back begin where its last version ended.
  const late = build.scd ? 'tidemark_last' : `greatest(tidemark_last, ${instantSql(build, nowMs)})`;
  const begins = `case when tidemark_last is null then ${first} when ${changed} > tidemark_last then ${changed} else ${late} end`;
  const matches = sameKey(
    keyOf(build.uniqueKey, selected, SOURCE),
    stored.map((_, at) => `tidemark_key_${at}`),
  );
  return {
    query: `select ${SOURCE}.*, ${begins} as tidemark_begins from ${parenthesized(query)} as ${SOURCE} left join (${ends}) as tidemark_history on ${matches}`,
    begins: `${SOURCE}.tidemark_begins`,
  };
}
