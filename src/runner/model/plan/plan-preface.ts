import { storedParents } from '../../../planning/doubts.js';
import { findUndoPoint, findUndoReason, listUndoPoints } from '../../../planning/undo-points.js';
import { rebuildAdvice } from '../../../changes/doubt-report.js';
import { qualified } from '../../../sql-text/quoting.js';
import { isoInstant } from '../../../time/time-text.js';
import type { Action } from '../../records/build-plan.js';
import type { BuildContext } from '../context.js';
import { CLONE_TASK } from '../scripts/copies/clone.js';
import { RESTORE_TASK } from '../scripts/copies/restore.js';
import { FILL_TASK } from '../scripts/fill.js';
import { KEEP_TASK } from '../../../statements/undo/points.js';
import { readParent, type Survey } from '../survey.js';

/** What a work does to a table before it builds it, or instead. After each task it is planned again. */
export interface Preface {
  readonly tasks: readonly Action[];
  readonly reasons: readonly string[];
}

/** Their receipts do not show that the model's hooks have run. */
export const PREFACE_TASKS = [CLONE_TASK, KEEP_TASK, RESTORE_TASK, FILL_TASK];

const hasDone = ({ receipts }: Survey, task: string): boolean =>
  receipts.some((receipt) => receipt.task === task);

/** Absent once the model's own build is next. */
export async function planPreface(
  context: BuildContext,
  found: Survey,
): Promise<Preface | undefined> {
  const { model, request, isPreview } = context;
  if (request.kind === 'undo') return planUndo(context, found, request);
  if (model.origin && !hasDone(found, CLONE_TASK)) {
    const tasks = isPreview ? [] : [{ kind: 'clone', origin: model.origin } as const];
    return { tasks, reasons: [`from a clone of ${qualified(model.origin)}`] };
  }
  return planKeep(context, found) ?? planFill(context, found);
}

function planFill({ request, isPreview }: BuildContext, found: Survey): Preface | undefined {
  const columns = request.kind === 'run' && !isPreview ? request.fill : undefined;
  const hasRows = found.target?.kind === 'table' && !found.target.empty;
  if (!columns || !hasRows || hasDone(found, FILL_TASK)) return undefined;
  return { tasks: [{ kind: 'fill', columns }], reasons: [`${columns.join(', ')} filled in place`] };
}

function planKeep(context: BuildContext, { state, target }: Survey): Preface | undefined {
  const { model, request, ports, isPreview } = context;
  const before = findUndoReason(request);
  // A seed's rows are in its file, and no request rewrites a snapshot.
  if (!before || isPreview || model.type !== 'model' || target?.kind !== 'table') return undefined;
  if (before !== 'undo' && (target.empty || ports.manifest.environment.undoDays === 0))
    return undefined;
  const { workId, nowMs } = request;
  if (listUndoPoints(state, nowMs, workId).some((point) => point.workId === workId))
    return undefined;
  return { tasks: [{ kind: 'keep', before, table: target }], reasons: [] };
}

/** A model goes back to its point. One that has none follows its parents, as it would a repair. */
async function planUndo(
  context: BuildContext,
  found: Survey,
  { runs, isRoot, nowMs }: Extract<BuildContext['request'], { kind: 'undo' }>,
): Promise<Preface | undefined> {
  const { model, warnings } = context;
  const { build, traits } = model;
  if (hasDone(found, RESTORE_TASK)) return { tasks: [], reasons: ['back at its undo point'] };
  const point = findUndoPoint(found.state, runs, nowMs);
  if (point) {
    const reasons = [`back to ${isoInstant(point.atMs)}, before run ${point.runId}`];
    return planKeep(context, found) ?? { tasks: [{ kind: 'restore', point }], reasons };
  }
  if (!found.target || (isRoot && !(await hasUndoneParent(context))))
    return { tasks: [], reasons: ['nothing to undo'] };
  const refuses = build.kind === 'incremental' && build.refusesBackfill === true;
  if (traits.history.value !== 'own' && !refuses) return planKeep(context, found);
  const why = refuses ? 'it has disable_restatement' : 'it runs only its own query';
  warnings.add(`${why}, so it keeps what it read before the undo${rebuildAdvice(model)}`);
  return { tasks: [], reasons: [why] };
}

async function hasUndoneParent({ ports, session, model, request }: BuildContext): Promise<boolean> {
  for (const parent of storedParents(ports.manifest, model)) {
    const { points = [] } = (await readParent(ports, session, parent)).state;
    if (points.some(({ workId }) => workId === request.workId)) return true;
  }
  return false;
}
