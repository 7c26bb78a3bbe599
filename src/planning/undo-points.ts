import type { BuildRequest } from './build-request.js';

/** A clone of a model's table, with its state and side tables, from before a write that may destroy rows. */
export interface UndoPoint {
  /** The clone of the table. The names of the point's other tables start with it. */
  readonly table: string;
  readonly sideTableCount: number;
  /** The commit that made it, which wrote no row. */
  readonly version: number;
  readonly runId: string;
  readonly workId: string;
  readonly before: UndoReason;
  readonly rows: number | undefined;
  /** Of the table that was cloned. */
  readonly identity: string;
  readonly atMs: number;
  readonly untilMs: number;
}

export const UNDO_REASONS = [
  'full-refresh',
  'backfill',
  'repair',
  'allow-removal',
  'undo',
] as const;
export type UndoReason = (typeof UNDO_REASONS)[number];

/** The last return to a point: the rows of `version` are those of `afterVersion`. */
export interface Restoration {
  readonly afterVersion: number;
  readonly version: number;
  /** The work that made the point, and the last version that had written rows by then. */
  readonly workId: string;
  readonly writtenVersion: number;
}

/** The part of a model's state that says which points it has. */
interface Points {
  readonly points?: readonly UndoPoint[] | undefined;
  readonly writtenVersion: number;
  readonly intent?: object | undefined;
}

export const UNDO_POINTS_MAX = 50;

/**
 * Oldest first. A point whose work went on to write nothing is none, or a full refresh that failed would
 * hide the one before it. Only that work, `workId`, still counts on it.
 */
export function listUndoPoints(state: Points, nowMs: number, workId?: string): UndoPoint[] {
  const isNeeded = (point: UndoPoint) =>
    state.writtenVersion > point.version || state.intent !== undefined || point.workId === workId;
  return (state.points ?? []).filter((point) => point.untilMs > nowMs && isNeeded(point));
}

/** The latest point that one of these runs made. */
export const findUndoPoint = (
  state: Points,
  runs: readonly string[],
  nowMs: number,
): UndoPoint | undefined =>
  listUndoPoints(state, nowMs).findLast(
    ({ runId, workId }) => runs.includes(runId) || runs.includes(workId),
  );

export const savedStateTable = ({ table }: UndoPoint): string => `${table}_STATE`;

export const savedSideTable = ({ table }: UndoPoint, index: number): string => `${table}_${index}`;

export const listPointTables = (point: UndoPoint): string[] => [
  point.table,
  savedStateTable(point),
  ...Array.from({ length: point.sideTableCount }, (_, index) => savedSideTable(point, index)),
];

/** Absent for a request that destroys nothing. */
export function findUndoReason({ kind, allowRemoval }: BuildRequest): UndoReason | undefined {
  switch (kind) {
    case 'settle':
      return undefined;
    case 'run':
      return allowRemoval ? 'allow-removal' : undefined;
    default:
      return kind;
  }
}
