import { ModelError } from '../../../../base/errors.js';
import { findBatching } from '../../../../manifest/manifest.js';
import { accumulates } from '../../../../manifest/traits.js';
import { wantedRange, takeUnits } from '../../../../planning/batch-ranges.js';
import { moveToClone, withPositions } from '../../../../planning/copied-state.js';
import { storedParents } from '../../../../planning/doubts.js';
import { isEditedByHand } from '../../../../planning/input-changes.js';
import { type Coverage, type ModelState, NO_STATE } from '../../../../planning/model-state.js';
import { qualified, selectFrom } from '../../../../sql-text/quoting.js';
import { run, type Step } from '../../../../sql-text/script.js';
import { originMovedStep } from '../../../../statements/clone/origin.js';
import { dropTableSql } from '../../../../statements/ddl/tables.js';
import { ledgerOf, stageOf } from '../../../../statements/ledger/ledger.js';
import type { ActionOf, PreparedScript, ScriptInput } from '../../../records/build-plan.js';
import type { BuildContext } from '../../context.js';
import { renderQuery } from '../../queries/query.js';
import { readFence, readParent } from '../../survey.js';
import { prepareCopy } from './copy.js';

export const CLONE_TASK = 'clone';
const TRIAL_ROWS = 1000;

/** Starts the model from another environment's table and state, of which it writes and drops nothing. */
export async function prepareClone(
  context: BuildContext,
  at: ScriptInput,
  { origin }: ActionOf<'clone'>,
): Promise<PreparedScript> {
  const { session, ledger } = context;
  const theirs = ledgerOf(origin);
  const hasFence = (await session.inspect([theirs.fence])).length > 0;
  const state = hasFence ? await readFence(session, theirs) : NO_STATE;
  const entries = await session.inspect([origin], [theirs.sideTables]);
  const table = entries.find(({ relation }) => qualified(relation) === qualified(origin));
  if (!table || state.intent) {
    throw new ModelError(
      `${qualified(origin)} is being replaced, so it cannot be cloned now. Run it again once that environment's run has ended`,
    );
  }
  const trial = stageOf(ledger, at.attempt, 'TRIAL');
  const prepared = prepareCopy(context, at, {
    task: CLONE_TASK,
    table,
    identity: table.identity,
    state: { ...state, coverage: await moveToClones(context, state.coverage) },
    findSideTable: (name) => entries.find(({ relation }) => relation.name === name)?.relation,
    requested: [],
    checks: [
      ...(hasFence ? [originMovedStep(theirs, state.version)] : []),
      ...(await tryFirstBuild(context, state, qualified(trial))),
    ],
    note: (version) => ({
      cloned: isEditedByHand(state, table)
        ? undefined
        : {
            birth: state.birth,
            sourceVersion: state.version,
            writtenVersion: Math.max(state.writtenVersion, state.coverage.editedVersion ?? 0),
            version,
          },
    }),
  });
  return { ...prepared, script: { ...prepared.script, cleanup: [dropTableSql(trial)] } };
}

async function moveToClones({ ports, session, model }: BuildContext, coverage: Coverage) {
  let moved = coverage;
  for (const parent of storedParents(ports.manifest, model)) {
    const name = `model:${parent.name}` as const;
    const position = coverage.positions[name];
    if (!position) continue;
    const { state } = await readParent(ports, session, parent);
    const own = { ...moveToClone(position, state), relation: parent.relation };
    moved = withPositions(moved, { [name]: own });
  }
  return moved;
}

/** Over a clone only the incremental branch would run, so an edited model's other branch is tried first. */
async function tryFirstBuild(
  context: BuildContext,
  state: ModelState,
  stage: string,
): Promise<Step[]> {
  const { model, request } = context;
  if (!accumulates(model.traits) || state.fingerprint === model.fingerprint) return [];
  const batching = findBatching(model);
  const window = batching && takeUnits(batching, wantedRange(batching, request.nowMs), 1)[0];
  const { sql } = await renderQuery(context, { incremental: false, window });
  return [
    run(`create or replace temporary table ${stage} as ${selectFrom(sql, `limit ${TRIAL_ROWS}`)}`),
  ];
}
