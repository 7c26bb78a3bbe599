import { ModelError } from '../../../../base/errors.js';
import { skipUndoneCommits, withPositions } from '../../../../planning/copied-state.js';
import { storedParents } from '../../../../planning/doubts.js';
import { isEditedByHand } from '../../../../planning/input-changes.js';
import type { Coverage, ModelState } from '../../../../planning/model-state.js';
import { savedSideTable, savedStateTable } from '../../../../planning/undo-points.js';
import { qualified } from '../../../../sql-text/quoting.js';
import { ledgerOf } from '../../../../statements/ledger/ledger.js';
import { countLaterWritesSql } from '../../../../statements/undo/points.js';
import { ALL_TIME } from '../../../../time/intervals.js';
import type { ActionOf, PreparedScript, ScriptInput } from '../../../records/build-plan.js';
import type { BuildContext } from '../../context.js';
import { readFence, readParent } from '../../survey.js';
import { prepareCopy } from './copy.js';
import { checkProtections } from './protections.js';

export const RESTORE_TASK = 'restore';

/** Puts the table, its positions and its doubts back as they were at the point, which stays as it is. */
export async function prepareRestore(
  context: BuildContext,
  at: ScriptInput,
  { point }: ActionOf<'restore'>,
): Promise<PreparedScript> {
  const { ledger, session, ports } = context;
  const { target, sideTables } = at.plan.existing;
  const side = (name: string) => ({ ...ledger.sideTables, name });
  const [table] = await session.inspect([side(point.table)]);
  if (!table || !sideTables.includes(savedStateTable(point))) {
    const lost = qualified(side(table ? savedStateTable(point) : point.table));
    throw new ModelError(
      `a table of its undo point has been dropped. Run UNDROP TABLE ${lost}, or choose another of the points that tidemark undo lists`,
    );
  }
  if (ports.warehouse.capabilities.policies && target?.kind === 'table')
    await checkProtections(session, target, table);
  const saved = await readFence(session, { ...ledger, fence: side(savedStateTable(point)) });
  // The journal has no entry for an edit by hand, so its readers must compare.
  const isEdited = target !== undefined && isEditedByHand(at.state, target);
  const { coverage } = at.state;
  const editedVersion = isEdited ? at.state.version + 2 : coverage.editedVersion;
  return prepareCopy(
    context,
    { ...at, state: { ...at.state, coverage: { ...coverage, editedVersion } } },
    {
      task: RESTORE_TASK,
      table,
      identity: point.identity,
      state: { ...saved, coverage: await skipUndoneParents(context, saved) },
      findSideTable: (_, index) =>
        sideTables.includes(savedSideTable(point, index))
          ? side(savedSideTable(point, index))
          : undefined,
      requested: [ALL_TIME],
      note: (version) => ({
        restored: {
          afterVersion: point.version,
          version,
          workId: point.workId,
          writtenVersion: saved.writtenVersion,
        },
      }),
    },
  );
}

/**
 * A parent's full refresh and its undoing are both requests, and following them would recompute, and so
 * lose, the reader's own history. Rows that never saw the refresh need follow neither.
 */
export async function skipUndoneParents(
  { ports, session, model, ledger }: BuildContext,
  state: ModelState,
): Promise<Coverage> {
  let { coverage } = state;
  for (const parent of storedParents(ports.manifest, model)) {
    const name = `model:${parent.name}` as const;
    const position = coverage.positions[name];
    const theirs = (await readParent(ports, session, parent)).state;
    if (!position || !theirs.restored || theirs.intent) continue;
    const moved = skipUndoneCommits(position, theirs);
    if (moved === position) continue;
    const sql = countLaterWritesSql(
      ledger,
      state.version,
      ledgerOf(parent.relation),
      theirs.restored,
    );
    if (Number((await session.query(sql)).rows[0]?.[0]) === 0)
      coverage = withPositions(coverage, { [name]: moved });
  }
  return coverage;
}
