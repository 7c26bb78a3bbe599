import { explain, QueryError } from '../../base/errors.js';
import { owedRanges } from '../../changes/owed.js';
import { union } from '../../time/intervals.js';
import type { Model } from '../../manifest/manifest.js';
import { describeDrift, hasDrift } from '../../statements/compare/drift.js';
import { isPermanentError } from '../model/permanent-error.js';
import { buildModel } from '../model/build-model.js';
import { dueTime, type BuildPlan } from '../records/build-plan.js';
import { planBuild } from '../model/plan/plan-build.js';
import { survey } from '../model/survey.js';
import { withFailure } from '../model/settle.js';
import { openSessionFor, type BuildContext, createBuildContext } from '../model/context.js';
import type { Ports } from '../ports/ports.js';
import type { ProgressItem } from '../model/progress-item.js';
import { newProgress, type ModelProgress, type Run } from '../records/records.js';
import type { StepStatus } from '../records/records.js';
import { explainDrift } from './check.js';
import { type Check } from '../records/check-progress.js';
import { compare } from './compare.js';
import { findDoubtedVersion } from './own-doubts.js';
import type { ComparedModel } from './recompute.js';

/** One bounded step of a model's comparison. `conclude` is given the progress once that is over. */
export async function stepCheck(
  ports: Ports,
  run: Run,
  model: Model,
  file: ProgressItem,
  conclude: (progress: ModelProgress, check: Check) => Promise<StepStatus>,
): Promise<StepStatus> {
  const { progress } = file;
  const session = await openSessionFor(ports, run, model);
  const context = createBuildContext(ports, run, model, session);
  const { range, kind } = run.request;
  // A clean comparison of the whole table settles its doubts, unless a commit has come between.
  let { verifiedVersion } = progress;
  if (!progress.check && !range) verifiedVersion = await findDoubtedVersion(ports, model);
  const excuse = async ({ state }: ComparedModel) => {
    if (state.coverage.done.length === 0) return [];
    const plan = await planNextRun(context);
    if (plan.coverage.owed.length > 0) verifiedVersion = undefined;
    return union(dueTime(plan), plan.coverage.stale, owedRanges(plan.coverage.owed));
  };
  const scope = {
    hasDynamicTables: ports.warehouse.capabilities.dynamicTables,
    range,
    excused: kind === 'verify' ? excuse : undefined,
  };
  try {
    const check = await compare(context, ports, scope, progress.check);
    // As the node's flight, the query is cancelled with the run.
    const next = {
      ...progress,
      check,
      verifiedVersion,
      flight: check.sent && { queryId: check.sent.queryId },
    };
    if (check.left.length === 0) {
      const final = explainDrift(model, check);
      const unverified =
        check.unverifiable === undefined ? [] : [`not verified: ${check.unverifiable}`];
      const warnings = [...progress.warnings, ...unverified, ...final.notes];
      return await conclude({ ...next, check: final, warnings }, final);
    }
    if (!(await file.save(next)) && check.sent) await session.cancel(check.sent.queryId);
    return check.sent || check.setbacks > 0 ? 'polling' : 'working';
  } catch (error) {
    if (!isPermanentError(error)) throw error;
    const queryId = error instanceof QueryError ? error.queryId : undefined;
    const failed = withFailure(progress, { message: explain(error), queryId });
    return await file.finish({ ...failed, check: undefined, status: 'failed' });
  } finally {
    await session.close();
  }
}

/** A step of a run that only compares. A model that differs has failed, and holds no other back. */
export async function verifyModel(
  ports: Ports,
  run: Run,
  model: Model,
  file: ProgressItem,
): Promise<StepStatus> {
  if (file.progress.status !== 'running') return 'succeeded';
  if (run.request.dryRun)
    return file.finish({ ...file.progress, status: 'succeeded', reasons: ['it is compared'] });
  const status = isSettling(file.progress)
    ? await buildModel(ports, run, model, file)
    : await stepCheck(ports, run, model, file, (progress, { drift, unverifiable }) =>
        hasDrift(drift)
          ? file.finish({
              ...withFailure(progress, { message: describeDrift(drift) }),
              status: 'failed',
            })
          : concludeSame(file, { ...progress, reasons: [unverifiable ?? AGREES] }, 'succeeded'),
      );
  return status === 'failed' ? 'succeeded' : status;
}

export const AGREES = 'it equals its recomputation';

/** Its comparison is over and clean, and its doubts are still to be settled under its lease. */
export const isSettling = ({ check, verifiedVersion }: ModelProgress): boolean =>
  verifiedVersion !== undefined && check?.left.length === 0 && check.unverifiable === undefined;

/** Ends a model's comparison that found no difference. */
export async function concludeSame(
  file: ProgressItem,
  progress: ModelProgress,
  status: 'succeeded' | 'unchanged',
): Promise<StepStatus> {
  if (!isSettling(progress)) return file.finish({ ...progress, status });
  // The plan that settles its doubts gives its own reason.
  await file.save({ ...progress, reasons: [] });
  return 'working';
}

/** What the next run would do to a model's batches. Nobody should be woken for those. */
async function planNextRun(context: BuildContext): Promise<BuildPlan> {
  const order = { ...context.request, kind: 'run', ranges: undefined } as const;
  const found = await survey(context, undefined, undefined);
  const progress = newProgress(context.model.name, order.nowMs);
  return (
    await planBuild(
      { ...context, request: order, warnings: new Set(), isPreview: true },
      found,
      {},
      progress,
    )
  ).plan;
}
