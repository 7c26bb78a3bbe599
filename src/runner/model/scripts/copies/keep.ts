import { listCopiedSideTables } from '../../../../planning/copied-state.js';
import {
  findUndoPoint,
  savedSideTable,
  savedStateTable,
  UNDO_POINTS_MAX,
  type UndoPoint,
} from '../../../../planning/undo-points.js';
import { run } from '../../../../sql-text/script.js';
import { cloneSql } from '../../../../statements/ddl/tables.js';
import { sideTableName } from '../../../../statements/ledger/ledger.js';
import { cloneSideTableSql, KEEP_TASK, saveStateSql } from '../../../../statements/undo/points.js';
import { DAY_MS } from '../../../../time/calendar.js';
import {
  type ActionOf,
  dropFirstAction,
  type PreparedScript,
  type ScriptInput,
} from '../../../records/build-plan.js';
import type { BuildContext } from '../../context.js';
import { nextState, transaction } from '../commit.js';
import { prepareCommit } from '../rowless-commits.js';
import { storageLike } from './copy.js';
import { skipUndoneParents } from './restore.js';

/**
 * Makes an undo point. The fence comes after the clones, so it proves that all are of one version.
 * A clone has the table's policies and tags, and none of its grants.
 */
export async function prepareKeep(
  context: BuildContext,
  at: ScriptInput,
  { before, table }: ActionOf<'keep'>,
): Promise<PreparedScript> {
  const { ledger, request, ports } = context;
  const { plan, attempt } = at;
  const next = nextState(context, at.state);
  const sides = listCopiedSideTables(at.state);
  const point: UndoPoint = {
    table: sideTableName(ledger, at.state.version, attempt, 'UNDO'),
    sideTableCount: sides.length,
    version: next.version,
    runId: context.run.id,
    workId: request.workId,
    before,
    rows: table.rowCount,
    identity: table.identity,
    atMs: request.nowMs,
    // An undo can be undone, even where points have since been turned off.
    untilMs: request.nowMs + Math.max(1, ports.manifest.environment.undoDays) * DAY_MS,
  };
  const earlier = next.points ?? [];
  const wanted = request.kind === 'undo' && findUndoPoint(next, request.runs, request.nowMs);
  const evicted = earlier.length >= UNDO_POINTS_MAX && earlier.find((each) => each !== wanted);
  const state = {
    ...next,
    points: [...earlier.filter((each) => each !== evicted), point],
    coverage: before === 'undo' ? await skipUndoneParents(context, at.state) : next.coverage,
  };
  const side = (name: string) => ({ ...ledger.sideTables, name });
  const clones = [
    cloneSql(storageLike(context, table), ledger.target, side(point.table)),
    ...sides.flatMap((name, index) =>
      plan.existing.sideTables.includes(name)
        ? cloneSideTableSql(side(name), side(savedSideTable(point, index)))
        : [],
    ),
    saveStateSql(ledger, side(savedStateTable(point))),
  ];
  const commit = transaction(context, { attempt, task: KEEP_TASK, state, body: [] });
  return prepareCommit(context, at, [...clones.map(run), ...commit], state, dropFirstAction(plan));
}
