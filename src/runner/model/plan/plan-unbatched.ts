import { ownRepair, redoesPast } from '../../../planning/build-request.js';
import { rebuildAdvice } from '../../../changes/doubt-report.js';
import type { Effect } from '../../../changes/change.js';
import type { Incremental } from '../../../manifest/build.js';
import { ModelError } from '../../../base/errors.js';
import { slicingOf } from '../../../manifest/manifest.js';
import { qualified } from '../../../sql-text/quoting.js';
import { findColumn } from '../../../sql-text/columns.js';
import { nextMarkSql } from '../../../statements/write/watermark.js';
import { describeRanges } from '../../../time/time-text.js';
import { owedRanges } from '../../../changes/owed.js';
import { type FollowPlan, hasWork } from '../../../planning/follow.js';
import type { Start } from '../../../planning/start.js';
import type { Following, Job, Planned, Task } from '../../records/build-plan.js';
import type { Observation } from '../observe/observe.js';
import type { Survey } from '../survey.js';
import type { Work } from '../context.js';

/** For a model that is written in one transaction: its own query, a top-up, both, or a rebuild. */
export async function planUnsliced(
  work: Work,
  job: Job,
  found: Survey,
  start: Start,
  observation: Observation,
): Promise<Planned> {
  const { model, order } = work;
  const { build, traits } = model;
  if (start.mode === 'first' || start.mode === 'replace') {
    return {
      job: { ...job, tasks: [{ kind: 'rebuild' }] },
      reasons: [start.reason ?? 'rebuilt'],
    };
  }
  const unchanged = { ...job, coverage: found.state.coverage, shadows: [] };
  if (found.receipts.some(({ task }) => task === 'increment' || task === 'top-up'))
    return { job: unchanged, reasons: [] };
  if (build.kind !== 'incremental' || traits.unit === 'table')
    return {
      job: { ...job, tasks: [{ kind: 'increment', watermark: found.state.watermark }] },
      reasons: ['new rows'],
    };

  const follow = withRequest(work, observation);
  const { plan } = follow;
  const watermark = await findMark(work, build, found);
  const runsOwnQuery = !redoesPast(order) && build.strategy.name !== 'changed_keys';
  // An own query that may give only a part of a key's rows is checked even if no input has changed.
  const checksOwnRows =
    runsOwnQuery &&
    observation.follows &&
    !traits.rows?.ownQueryIsExact &&
    traits.history.value !== 'own' &&
    follow.coverage.builtWith?.history !== 'own';
  const follows = hasWork(plan) || checksOwnRows;
  const tasks: Task[] = [];
  if (runsOwnQuery)
    tasks.push({ kind: 'increment', follow: follows ? follow : undefined, watermark });
  else if (follows) tasks.push({ kind: 'top-up', follow, watermark });
  return {
    job: { ...(follows ? unchanged : job), tasks },
    reasons: [...(runsOwnQuery ? ['new rows'] : []), ...describePlan(work, plan)],
  };
}

/** The observed changes, with what a backfill or a repair asks of a model that writes by key. */
export function withRequest(
  { model, order, run }: Work,
  { plan, coverage, shadows, follows }: Observation,
): Following {
  const asked: Effect = { mode: 'full', hold: 'not-applied', cause: 'requested' };
  const owed = follows ? coverage.owed : [];
  const base = { ...plan, ranges: [...plan.ranges, ...owed] };
  const repair = ownRepair(order);
  // A backfill of a model that merges batches runs those batches again.
  const backfilled = order.kind === 'backfill' && !slicingOf(model) ? order.ranges : undefined;
  const named = repair ? run.request.range && [run.request.range] : backfilled;
  let request: Partial<FollowPlan> = {};
  if (named?.length && model.eventTime !== undefined)
    request = { ranges: [...base.ranges, { ...asked, ranges: named }], isAsked: true };
  else if (repair) request = { everywhere: asked, isAsked: true };
  return {
    plan: { ...base, ...request },
    coverage: { ...coverage, owed: follows ? [] : coverage.owed },
    shadows,
  };
}

export function describePlan(
  { model, order }: Work,
  { reads, ranges, everywhere }: FollowPlan,
): string[] {
  const inputs = reads.flatMap(
    ({ index }) => model.traits.inputs[index]?.name.replace(/^\w+:/, '') ?? [],
  );
  return [
    ...(inputs.length > 0 ? [`changes in ${inputs.join(', ')}`] : []),
    ...(ranges.length > 0 ? [`${describeRanges(owedRanges(ranges))}: restated`] : []),
    ...(everywhere && everywhere.hold !== 'adopted'
      ? [order.kind === 'repair' ? 'the keys that differ' : 'compared with its whole query']
      : []),
  ];
}

/** A table that has no stored mark yet is read from its own newest load time. */
async function findMark(
  { session, ledger, order, model }: Work,
  build: Incremental,
  { state, target }: Survey,
): Promise<string | undefined> {
  const { watermark } = build;
  if (!watermark || state.watermark !== undefined || !target || target.empty)
    return watermark && state.watermark;
  if (!findColumn(watermark.column, target.columns)) {
    throw new ModelError(
      `watermark names ${watermark.column}, which its table does not have yet. Run it once without the watermark and with on_schema_change='append_new_columns'${rebuildAdvice(model)}`,
    );
  }
  const sql = nextMarkSql({ ...build, watermark }, target.columns, qualified(ledger.target), {
    mark: undefined,
    nowMs: order.nowMs,
  });
  return (await session.query(sql)).rows[0]?.[0] ?? undefined;
}
