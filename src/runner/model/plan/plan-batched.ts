import { isRoot, ownRepair, namedRanges, type Order } from '../../../planning/build-request.js';
import type { Owed } from '../../../changes/change.js';
import { boundOwed, mapRanges, withoutRanges } from '../../../changes/owed.js';
import type { Slicing } from '../../../manifest/build.js';
import { countUnits, floorTo } from '../../../time/calendar.js';
import type { CatalogEntry } from '../../../sql-text/catalog.js';
import { ModelError } from '../../../base/errors.js';
import { ALL_TIME, intersect, type Interval, subtract, union } from '../../../time/intervals.js';
import { qualified, timestampLiteral } from '../../../sql-text/quoting.js';
import { bucketSql, eventInstantOf } from '../../../statements/write/event-time.js';
import { describeRanges } from '../../../time/time-text.js';
import { findLacking, planBatches, type SlicedModel } from '../../../planning/batches.js';
import { hasWork } from '../../../planning/follow.js';
import type { Coverage } from '../../../planning/model-state.js';
import { countBatches, wantedRange } from '../../../planning/batch-ranges.js';
import type { Start } from '../../../planning/start.js';
import type { Progress } from '../../records/records.js';
import { unitsPerStatement } from './shared-statement.js';
import type { Job, Planned, Task, TaskOf } from '../../records/build-plan.js';
import type { Observation } from '../observe/observe.js';
import { previewObservation } from '../scripts/owed-batches.js';
import { describePlan, withRequest } from './plan-unbatched.js';
import type { Survey } from '../survey.js';
import type { Work } from '../context.js';

export const BATCHES_PER_RUN_MAX = 200_000;
/** Owed batches this close share a statement. Past it, reading those between costs more than another. */
const GAP_UNITS_MAX = 30;

interface Facts {
  readonly job: Job;
  readonly found: Survey;
  readonly start: Start;
  readonly observation: Observation;
  readonly progress: Progress;
}

export async function planSliced(work: Work, model: SlicedModel, facts: Facts): Promise<Planned> {
  const { job, found, observation } = facts;
  if (model.traits.unit !== 'batch') {
    // Its batches merge by key, so changes are followed by key, once those batches have run.
    const follow = withRequest(work, observation);
    if (!hasWork(follow.plan) || found.receipts.some(({ task }) => task === 'top-up'))
      return planOwnBatches(work, model, facts, job.coverage);
    const planned = await planOwnBatches(
      work,
      model,
      { ...facts, job: { ...job, shadows: [] } },
      facts.start.coverage,
    );
    return {
      ...planned,
      job: { ...planned.job, tasks: [...planned.job.tasks, { kind: 'top-up', follow }] },
      reasons: [...planned.reasons, ...describePlan(work, follow.plan)],
    };
  }
  const { plan, shadows } = observation;
  const repair = ownRepair(work.order);
  const hasBegun = found.receipts.some(({ task }) => task === 'top-up');
  const owed: Owed[] = [
    ...job.coverage.owed,
    ...plan.ranges,
    ...(plan.everywhere ? [{ ...plan.everywhere, ranges: [ALL_TIME] }] : []),
    ...(repair && !hasBegun
      ? [{ mode: 'full', hold: 'not-applied', cause: 'requested', ranges: repair.times } as const]
      : []),
  ];
  const follow = { plan, shadows, coverage: { ...job.coverage, owed: boundOwed(owed) } };
  if (plan.reads.length === 0) return planOwnBatches(work, model, facts, follow.coverage);
  const observe: Task = { kind: 'observe', follow };
  const before = { ...job, coverage: found.state.coverage, shadows: [] };
  if (!work.isPreview) return { job: { ...before, tasks: [observe] }, reasons: [] };
  const planned = await planOwnBatches(
    work,
    model,
    { ...facts, job: before },
    await previewObservation(work, model, job, follow),
  );
  return { ...planned, job: { ...planned.job, tasks: [observe, ...planned.job.tasks] } };
}

async function planOwnBatches(
  work: Work,
  model: SlicedModel,
  facts: Facts,
  known: Coverage,
): Promise<Planned> {
  const { found, start, observation, progress } = facts;
  const { build } = model;
  const { slicing } = build;
  const aside = start.mode === 'replace';
  const resumed =
    aside && found.state.aside?.workId === work.order.workId ? found.state.aside : undefined;
  // A replacement must be whole, whatever range was asked for.
  const order: Order = aside ? { ...work.order, kind: 'full-refresh' } : work.order;
  const done = start.mode === 'adopt' ? await adoptedRanges(work, slicing, found) : known.done;
  const receipted = found.receipts.flatMap(({ task, range }) =>
    task === 'slice' && range ? [range] : [],
  );
  const parents = [...observation.inputs.parents].map(
    ([parent, { state }]) => [parent, state] as const,
  );
  const plan = planBatches(model, { ...known, done }, order, {
    lacking: findLacking(slicing, parents, order.nowMs),
    written: aside ? ownRanges(found, resumed?.name) : receipted,
  });
  if (plan.waiting.length > 0) {
    const text = `${describeRanges(plan.waiting)} waits for a parent that does not hold that time yet`;
    if (aside && found.target?.kind === 'table')
      throw new ModelError(`${text}: run its parents first, then the full refresh`);
    work.warnings.add(text);
  }
  const named = order.kind === 'repair' ? undefined : namedRanges(order);
  if (named && isRoot(order) && plan.todo.length === 0 && receipted.length === 0)
    work.warnings.add(`it has no batch in ${describeRanges(named)}`);
  const failed = union(progress.failures.flatMap(({ range }) => range ?? []));
  const [todo, topUps] = [subtract(plan.todo, failed), withoutRanges(plan.topUps, failed)];
  const batchCount = countBatches(slicing, union(todo, ...topUps.map(({ ranges }) => ranges)));
  if (batchCount > BATCHES_PER_RUN_MAX) {
    throw new ModelError(
      `it has ${batchCount} batches to run, and the limit is ${BATCHES_PER_RUN_MAX}: check its begin or start, or backfill it in parts`,
    );
  }

  const columns = aside
    ? found.asides.find(({ relation }) => relation.name === resumed?.name)?.columns
    : facts.job.columns;
  // With nothing due, a batch of no time still makes the table, for its children to read.
  const none = { startMs: slicing.beginMs, endMs: slicing.beginMs };
  const ranges =
    todo.length === 0 && (aside || !columns) && progress.failures.length === 0 ? [none] : todo;
  const unitsMax = await unitsPerStatement(work, build, slicing, batchCount);
  const isEmptying = observation.inputs.facts.some(
    ({ entry, watched }) => entry.empty && watched.readings.some(({ driving }) => driving),
  );
  const tasks = [
    ...ranges.map((range): TaskOf<'slice'> => ({
      kind: 'slice',
      range,
      unitsMax,
      requested: intersect(plan.requested, [range]),
    })),
    ...groupTopUps(slicing, topUps, { unitsMax, isEmptying }),
  ].sort((a, b) => a.range.startMs - b.range.startMs);
  return {
    job: {
      ...facts.job,
      tasks,
      coverage: { ...known, done, stale: plan.stale, owed: plan.owed },
      mode: aside ? 'replace' : facts.job.mode,
      columns,
      hasRows: facts.job.hasRows || resumed !== undefined,
    },
    parts: plan.parts,
    reasons: [
      ...(start.reason ? [start.reason] : []),
      ...plan.parts.map(({ reason, ranges: own }) => `${describeRanges(own)}: ${reason}`),
    ],
  };
}

/** One task for each stretch of owed time. Batches that may share a statement need not be adjacent. */
function groupTopUps(
  slicing: Slicing,
  owed: readonly Owed[],
  { unitsMax, isEmptying }: Pick<TaskOf<'owed'>, 'unitsMax' | 'isEmptying'>,
): TaskOf<'owed'>[] {
  const combines = slicing.style === 'microbatch' && unitsMax > 1;
  const stretches: Interval[] = [];
  for (const range of owed.flatMap(({ ranges }) => ranges).sort((a, b) => a.startMs - b.startMs)) {
    const last = stretches.at(-1);
    const isNear =
      last &&
      combines &&
      countUnits(slicing.unit, [{ startMs: last.endMs, endMs: range.startMs }]) <= GAP_UNITS_MAX;
    if (isNear) stretches.splice(-1, 1, { ...last, endMs: range.endMs });
    else stretches.push(range);
  }
  return stretches.map((range) => {
    return {
      kind: 'owed',
      range,
      unitsMax,
      isEmptying,
      owed: mapRanges(owed, (ranges) => intersect(ranges, [range])),
    };
  });
}

/** What the replacement that is being filled holds. Receipts of an abandoned one do not count. */
function ownRanges({ receipts }: Survey, name: string | undefined): Interval[] {
  const first = receipts.findIndex(({ attempt }) => name?.endsWith(`_${attempt.toUpperCase()}`));
  return first < 0 ? [] : union(receipts.slice(first).flatMap(({ range }) => range ?? []));
}

/** Everything before the newest batch with rows. That one is done again, as it may have been open. */
export async function adoptedRanges(
  {
    model,
    session,
    order,
    ledger,
  }: Pick<Work, 'model' | 'session' | 'ledger'> & { readonly order: { readonly nowMs: number } },
  slicing: Slicing,
  { target }: { readonly target: Pick<CatalogEntry, 'columns'> | undefined },
): Promise<Interval[]> {
  // Without an event time, nothing says how far it has come. Its batches match by key, so all can run.
  if (model.eventTime === undefined || !target) return [];
  const time = eventInstantOf(model, target.columns);
  const newest = `select max(${time}) as newest from ${qualified(ledger.target)} where ${time} <= ${timestampLiteral(order.nowMs)}`;
  const { rows } = await session.query(
    `select ${bucketSql('newest', slicing.unit)} from (${newest}) as adopted`,
  );
  const [[newestMs] = []] = rows;
  if (newestMs === null || newestMs === undefined) return [];
  const endMs = Math.min(
    floorTo(slicing.unit, Number(newestMs)),
    wantedRange(slicing, order.nowMs).endMs,
  );
  return union([{ startMs: slicing.beginMs, endMs }]);
}
