import { duckText } from './expr.js';
import type { StoredObject } from './scope.js';
import { storedName } from './storage-names.js';

export const storedKind = ({ kind }: StoredObject): string => (kind === 'table' ? 'TABLE' : 'VIEW');

/** What DuckDB has no notion of is kept in the object's comment, as JSON. */
export function markSql(object: StoredObject): string[] {
  const { kind, transient, iceberg, createdMs, view } = object;
  if (kind === 'table' && object.temporary) return [];
  const mark = duckText(JSON.stringify({ kind, transient, iceberg, createdMs, view }));
  return [`COMMENT ON ${storedKind(object)} ${storedName(object)} IS ${mark}`];
}

export const identityOf = ({ createdMs = 0 }: StoredObject): string => String(createdMs);

export const readMark = (comment: string | null | undefined): Partial<StoredObject> =>
  comment?.startsWith('{') ? (JSON.parse(comment) as Partial<StoredObject>) : {};
