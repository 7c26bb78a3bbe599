import { grantSql } from '../../../statements/ddl/tables.js';
import { run } from '../../../statements/write/write.js';
import { takeUnits } from '../../../planning/batch-ranges.js';
import { slicingOf } from '../../../manifest/manifest.js';
import { isSliced } from '../../../planning/batches.js';
import { prepareDynamicTable, prepareRefresh, prepareView, unfenced } from './definitions.js';
import { hooksOf, prepareSession } from '../queries/hooks.js';
import { prepareIncrement, prepareSnapshot } from './increment.js';
import { isBatched, type Position, type Prepared, type Task } from '../../records/build-plan.js';
import { prepareObservation, prepareOwedBatches } from './owed-batches.js';
import { prepareTopUp } from './top-up.js';
import { prepareRebuild } from './rebuild.js';
import { prepareSlice } from './batch.js';
import { preparePublish, prepareRemember, prepareReshape } from './rowless-commits.js';
import type { Work } from '../context.js';

/** The script for the job's first task. It may read the warehouse, and changes nothing. */
export async function prepare(work: Work, at: Position, task: Task): Promise<Prepared> {
  const { model } = work;
  const { build } = model;
  switch (task.kind) {
    case 'before':
    case 'after':
      return unfenced(at, (await outsideSql(work, at, task.kind)).map(run));
    case 'rebuild':
      return prepareRebuild(work, at);
    case 'refresh':
      return prepareRefresh(work, at, task.steps);
    case 'publish':
      return preparePublish(work, at, task);
    case 'remember':
      return prepareRemember(work, at, task);
    case 'reshape':
      return prepareReshape(work, at, task);
  }
  if (build.kind === 'view') return prepareView(work, build.secure, at);
  if (build.kind === 'dynamic_table') return prepareDynamicTable(work, build, at);
  if (build.kind === 'snapshot') return prepareSnapshot(work, build, at);
  if (build.kind === 'incremental') {
    if (task.kind === 'increment') return prepareIncrement(work, build, at, task);
    if (task.kind === 'top-up') return prepareTopUp(work, build, at, task);
  }
  if (isSliced(model)) {
    if (task.kind === 'observe') return prepareObservation(work, model, at, task.follow);
    if (task.kind === 'owed') return prepareOwedBatches(work, model, at, task);
    if (task.kind === 'slice') return prepareSlice(work, model.build, at, task);
  }
  throw new Error(`${model.name} was planned a ${task.kind}, which its kind does not have`);
}

async function outsideSql(
  work: Work,
  { job }: Position,
  when: 'before' | 'after',
): Promise<readonly string[]> {
  const slicing = slicingOf(work.model);
  const next = job.tasks.find(isBatched);
  const window = slicing && next && takeUnits(slicing, next.range, next.unitsMax)[0];
  const options = { incremental: job.hasRows, window };
  await prepareSession(work, [], options);
  if (when === 'before') return (await hooksOf(work, 'pre', options)).outside;
  return [
    ...grantSql(work.model, work.grantedBefore),
    ...(await hooksOf(work, 'post', options)).outside,
  ];
}
