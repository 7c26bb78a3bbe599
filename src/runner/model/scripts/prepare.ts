import { grantSql } from '../../../statements/ddl/tables.js';
import { run } from '../../../sql-text/script.js';
import { takeUnits } from '../../../planning/batch-ranges.js';
import { findBatching } from '../../../manifest/manifest.js';
import { isBatchedModel } from '../../../planning/batches.js';
import { prepareDynamicTable, prepareRefresh, prepareView, unfenced } from './definitions.js';
import { hooksOf, prepareSession } from '../queries/hooks.js';
import { prepareIncrement, prepareSnapshot } from './increment.js';
import {
  isBatched,
  type ScriptInput,
  type PreparedScript,
  type Action,
} from '../../records/build-plan.js';
import { prepareObservation, prepareOwedBatches } from './owed-batches.js';
import { prepareClone } from './copies/clone.js';
import { prepareKeep } from './copies/keep.js';
import { prepareRestore } from './copies/restore.js';
import { prepareFill } from './fill.js';
import { prepareTopUp } from './top-up.js';
import { prepareRebuild } from './rebuild.js';
import { prepareBatches } from './batch.js';
import { preparePublish, prepareStateCommit, prepareReshape } from './rowless-commits.js';
import type { BuildContext } from '../context.js';

/** The script for the plan's first action. It may read the warehouse, and changes nothing. */
export async function prepare(
  context: BuildContext,
  at: ScriptInput,
  action: Action,
): Promise<PreparedScript> {
  const { model } = context;
  const { build } = model;
  switch (action.kind) {
    case 'before':
    case 'after':
      return unfenced(at, (await outsideSql(context, at, action.kind)).map(run));
    case 'rebuild':
      return prepareRebuild(context, at);
    case 'refresh':
      return prepareRefresh(context, at, action.steps);
    case 'publish':
      return preparePublish(context, at, action);
    case 'remember':
      return prepareStateCommit(context, at, action);
    case 'keep':
      return prepareKeep(context, at, action);
    case 'restore':
      return prepareRestore(context, at, action);
    case 'clone':
      return prepareClone(context, at, action);
    case 'reshape':
      return prepareReshape(context, at, action);
  }
  if (build.kind === 'view') return prepareView(context, build.secure, at);
  if (build.kind === 'dynamic_table') return prepareDynamicTable(context, build, at);
  if (build.kind === 'snapshot') return prepareSnapshot(context, build, at);
  if (build.kind === 'incremental') {
    if (action.kind === 'increment') return prepareIncrement(context, build, at, action);
    if (action.kind === 'fill') return prepareFill(context, build, at, action);
    if (action.kind === 'top-up') return prepareTopUp(context, build, at, action);
  }
  if (isBatchedModel(model)) {
    if (action.kind === 'observe') return prepareObservation(context, model, at, action.follow);
    if (action.kind === 'owed') return prepareOwedBatches(context, model, at, action);
    if (action.kind === 'slice') return prepareBatches(context, model.build, at, action);
  }
  throw new Error(`${model.name} was planned a ${action.kind}, which its kind does not have`);
}

async function outsideSql(
  context: BuildContext,
  { plan }: ScriptInput,
  when: 'before' | 'after',
): Promise<readonly string[]> {
  const batching = findBatching(context.model);
  const next = plan.tasks.find(isBatched);
  const window = batching && next && takeUnits(batching, next.range, next.unitsMax)[0];
  const options = { incremental: plan.hasRows, window };
  await prepareSession(context, [], options);
  if (when === 'before') return (await hooksOf(context, 'pre', options)).outside;
  return [
    ...grantSql(context.model, context.grantedBefore),
    ...(await hooksOf(context, 'post', options)).outside,
  ];
}
