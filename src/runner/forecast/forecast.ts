import { explain } from '../../base/errors.js';
import { intersect } from '../../time/intervals.js';
import { graphOf, withAncestors } from '../../manifest/graph.js';
import type { Model } from '../../manifest/manifest.js';
import { countBatches } from '../../planning/batch-ranges.js';
import { describeRanges } from '../../time/time-text.js';
import { findBatching } from '../../manifest/manifest.js';
import { doubtLine, reportDoubt } from '../../changes/doubt-report.js';
import { owedRanges } from '../../changes/owed.js';
import { dueTime, type BuildPlan, type ExplainedPlan } from '../records/build-plan.js';
import { isPermanentError } from '../model/permanent-error.js';
import { planBuild } from '../model/plan/plan-build.js';
import { survey } from '../model/survey.js';
import { type BuildContext, createBuildContext } from '../model/context.js';
import { describeChangedRows } from '../records/followed.js';
import { newProgress } from '../records/records.js';
import { keys } from '../records/keys.js';
import type { RunRequest } from '../records/run-request.js';
import type { Selected } from '../records/run-request.js';
import { type IsoRange, isoRange } from '../runs/summary.js';
import { type Session, withSession } from '../ports/warehouse.js';
import { countChangedRows } from './changed-rows.js';
import { stateAfter } from './outcome.js';
import { checkSources, noteRedoneTime, owingRedoneTime, type RedoneTime } from './parents.js';
import { readOnly } from './read-only.js';
import { type PlanParts, type Rehearsal, rehearse } from './rehearsal.js';
import { StandIns } from './stand-ins.js';
import { type PlannedScript, scriptsOf } from './statements.js';
import { noteWrites, type Writers } from './writers.js';

export interface ModelForecast {
  readonly name: string;
  /** Of a model that runs by batches. */
  readonly batches: number | null;
  readonly ranges: readonly (IsoRange & {
    readonly reason: string;
    readonly batches: number | null;
  })[];
  /** The reasons that are about the whole model. */
  readonly reasons: readonly string[];
  /** Parents whose new rows may give it more to do, which only their run can tell. */
  readonly mayFollow: readonly string[];
  /** The changed rows of its inputs that it would follow, as the run's line names them. */
  readonly follows?: string;
  readonly warnings: readonly string[];
  /** Nothing that it reads has changed, so the run will pass it by. */
  readonly unchanged?: true;
  /** What would fail it. */
  readonly error: string | null;
  readonly scripts?: readonly PlannedScript[];
}

export interface Forecast {
  readonly kind: RunRequest['kind'];
  readonly models: readonly ModelForecast[];
  readonly warnings: readonly string[];
}

/** What is known so far of the models that come earlier in the run. */
interface Foreseen extends Rehearsal {
  readonly session: Session;
  readonly standIns: StandIns;
  readonly writers: Writers;
  readonly redone: RedoneTime;
  /** Those that the run will not pass by. */
  readonly changing: Set<string>;
  readonly sql: boolean;
}

/** Plans each model as a run would, against what its parents will have written by then. */
export function forecast(
  parts: PlanParts,
  request: RunRequest,
  selected: Selected,
  { sql }: { readonly sql: boolean },
): Promise<Forecast> {
  const options = { tag: { kind: 'plan' }, warehouse: request.warehouse };
  return withSession(parts.warehouse, options, async (session) => {
    const known: Foreseen = {
      ...rehearse(parts, request, selected),
      session,
      standIns: new StandIns(),
      writers: new Set(),
      redone: new Map(),
      changing: new Set(),
      sql,
    };
    const models: ModelForecast[] = [];
    for (const model of selected.models) models.push(await planModel(known, model));
    return { kind: request.kind, models, warnings: selected.warnings };
  });
}

async function planModel(known: Foreseen, model: Model): Promise<ModelForecast> {
  const { ports, run, standIns } = known;
  const { value: record = {}, settled } = await ports.store.readLeased(keys.model(model.relation));
  const session = readOnly(standIns.within(known.session), (sql) =>
    context.warnings.add(`it also sends this, which a plan does not: ${sql}`),
  );
  const context: BuildContext = {
    ...createBuildContext(ports, run, model, session, record.built?.grants),
    isPreview: true,
  };
  const blank = { name: model.name, batches: null, ranges: [], reasons: [], mayFollow: [] };
  const followsParent = [...withAncestors(graphOf(ports.manifest), [model.name])].some((name) =>
    known.changing.has(name),
  );
  try {
    const stored = await survey(context, settled ? record.state : undefined, undefined);
    const found = owingRedoneTime(known.redone, context, stored);
    const isCurrent = found.state.version === record.state?.version;
    const planned = await planBuild(
      context,
      found,
      isCurrent ? { ...record, last: followsParent ? undefined : record.last } : {},
      newProgress(model.name, run.startedAtMs),
    );
    if (planned.unchanged)
      return {
        ...blank,
        unchanged: true,
        warnings: suspicions(context, planned.plan),
        error: null,
      };
    known.changing.add(model.name);
    const { plan } = planned;
    await checkSources(context, plan);
    noteRedoneTime(known.redone, context, plan);
    const mayFollow = noteWrites(known.writers, context, plan);
    const follows = describeChangedRows(await countChangedRows(context, plan));
    if (plan.tasks.length > 0) known.pretend(model, stateAfter(context, found.state, plan));
    const readsStandIns = standIns.precede(model);
    const written = known.sql ? await scriptsOf(context, found.state, plan) : undefined;
    if (!found.target || (plan.mode !== 'extend' && !plan.hasRows) || model.build.kind === 'view')
      await standIns.add(context, { exists: found.target !== undefined, describe: known.sql });
    if (written?.error !== undefined && readsStandIns)
      context.warnings.add(
        `its statements are not known until its parents exist: ${written.error}`,
      );
    return {
      ...blank,
      ...describePlanned(model, planned),
      mayFollow,
      ...(follows !== '' && { follows }),
      warnings: [...context.warnings, ...suspicions(context, plan)],
      error: readsStandIns ? null : (written?.error ?? null),
      ...(written && { scripts: written.scripts }),
    };
  } catch (error) {
    if (!isPermanentError(error)) throw error;
    return { ...blank, warnings: [...context.warnings], error: explain(error) };
  }
}

const restatedBy = ({ tasks }: BuildPlan) =>
  owedRanges(
    tasks.flatMap((action) =>
      'follow' in action && action.kind !== 'observe' ? (action.follow?.plan.ranges ?? []) : [],
    ),
  );

/** What the run would warn of, as far as that is known before any row is compared. */
function suspicions({ ports, model }: BuildContext, { coverage, tasks }: BuildPlan): string[] {
  const [{ doubts } = coverage] = tasks.flatMap((action) =>
    'follow' in action ? (action.follow?.coverage ?? []) : [],
  );
  const { name } = ports.manifest.environment;
  return doubts
    .map((doubt) => reportDoubt(ports.manifest, model, doubt))
    .filter(({ level }) => level === 'suspect')
    .map((report) => doubtLine(report, name === 'local' ? [] : ['--env', name]));
}

function describePlanned(
  model: Model,
  { plan, reasons, parts = [{ reason: 'requested', ranges: restatedBy(plan) }] }: ExplainedPlan,
): Pick<ModelForecast, 'batches' | 'ranges' | 'reasons'> {
  const batching = findBatching(model);
  const todo = batching ? dueTime(plan) : restatedBy(plan);
  const ranges = parts
    .flatMap(({ reason, ranges: own }) => intersect(own, todo).map((range) => ({ range, reason })))
    .sort((a, b) => a.range.startMs - b.range.startMs)
    .map(({ range, reason }) => ({
      ...isoRange(range),
      reason: batching ? reason : 'restated',
      batches: batching ? countBatches(batching, [range]) : null,
    }));
  const ranged = parts.map(({ ranges: own }) => `${describeRanges(own)}: `);
  const finishing = plan.tasks.some(({ kind }) => kind === 'publish');
  return {
    batches: batching ? countBatches(batching, todo) : null,
    ranges,
    reasons: finishing
      ? ['a finished rebuild is published first, and then it is planned again']
      : reasons.filter((reason) => !ranged.some((start) => reason.startsWith(start))),
  };
}
