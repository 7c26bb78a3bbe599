import { rebuildAdvice } from '../../changes/doubt-report.js';
import type { Model } from '../../manifest/manifest.js';
import { qualified } from '../../sql-text/quoting.js';
import { accumulates } from '../../manifest/traits.js';
import { storedParents } from '../../planning/doubts.js';
import type { Repair } from '../../planning/build-request.js';
import { removesTooMuch } from '../../statements/replace/held-groups.js';
import { openSessionFor } from '../model/context.js';
import { describeDrift, type Drift, hasDrift } from '../../statements/compare/drift.js';
import { buildModel } from '../model/build-model.js';
import { withFailure } from '../model/settle.js';
import type { Ports } from '../ports/ports.js';
import type { ProgressItem } from '../model/progress-item.js';
import { type ModelProgress, type Run } from '../records/records.js';
import { keys } from '../records/keys.js';
import type { StepStatus } from '../records/records.js';
import { AGREES, concludeSame, isSettling, stepCheck } from './verify-model.js';

/**
 * A step of a repair. A model is compared only once its parents are put right, and then built as
 * any other, under its lease. What differs is found here, so the run's input never has to hold it.
 */
export async function repairModel(
  ports: Ports,
  run: Run,
  model: Model,
  file: ProgressItem,
): Promise<StepStatus> {
  if (file.progress.repair || isSettling(file.progress)) return buildModel(ports, run, model, file);
  const { name, build, traits } = model;
  const follows = await hasRepairedParent(ports, run, model);
  const start = async (progress: ModelProgress, repair: Repair): Promise<StepStatus> => {
    await file.save({ ...progress, repair, verifiedVersion: undefined });
    return 'working';
  };
  const fail = (progress: ModelProgress, message: string) =>
    file.finish({ ...withFailure(progress, { message }), status: 'failed' });
  const refuses = build.kind === 'incremental' && build.refusesBackfill === true;
  const follow = (progress: ModelProgress) => {
    if (traits.history.value !== 'own' && !refuses)
      return start(progress, { follows, differs: false, times: [] });
    const why = refuses ? 'it has disable_restatement' : 'it runs only its own query';
    const warnings = [...progress.warnings, `${why}, so it was not redone${rebuildAdvice(model)}`];
    return file.finish({ ...progress, warnings, status: 'unchanged', reasons: [why] });
  };

  if (!run.roots.includes(name)) {
    if (follows) return follow(file.progress);
    return file.finish({
      ...file.progress,
      status: 'unchanged',
      reasons: ['nothing that it reads was repaired'],
    });
  }
  return stepCheck(ports, run, model, file, async (progress, check) => {
    const { drift, unverifiable, unrepairable } = check;
    if (!hasDrift(drift)) {
      const mustFollow =
        follows && build.kind !== 'snapshot' && (unverifiable !== undefined || accumulates(traits));
      return mustFollow
        ? follow(progress)
        : concludeSame(file, { ...progress, reasons: [unverifiable ?? AGREES] }, 'unchanged');
    }
    if (unrepairable !== undefined)
      return fail(progress, `${describeDrift(drift)}, and ${unrepairable}`);
    const refusal =
      accumulates(traits) && !run.request.allowRemoval
        ? await checkRemoval(ports, run, model, drift)
        : undefined;
    if (refusal !== undefined)
      return fail({ ...progress, check: { ...check, obstacle: 'removal-guard' } }, refusal);
    return start(progress, {
      follows,
      differs: true,
      times: drift.times,
      isWhole: !run.request.range,
    });
  });
}

/** The table may hold the only copy of what its inputs have lost. */
async function checkRemoval(
  ports: Ports,
  run: Run,
  model: Model,
  { extra, missing }: Drift,
): Promise<string | undefined> {
  if (extra === 0) return undefined;
  const session = await openSessionFor(ports, run, model);
  const { rows } = await session
    .query(`select count(*) from ${qualified(model.relation)}`)
    .finally(() => session.close());
  const stored = Number(rows[0]?.[0]);
  // Without a key, a row that changed is one extra and one missing.
  const removed = model.traits.rows?.identity ? extra : Math.max(0, extra - missing);
  if (!removesTooMuch(stored, removed, missing - extra + removed)) return undefined;
  return `a repair would remove ${removed} of its ${stored} rows, and nothing was written. If its inputs have lost them on purpose, add --allow-removal`;
}

/** Whether this run, or one that it retries, has built a table that the model reads. */
async function hasRepairedParent(
  { store, manifest }: Ports,
  run: Run,
  model: Model,
): Promise<boolean> {
  const stored = storedParents(manifest, model);
  for (let at: Run | undefined = run; at;) {
    const { id } = at;
    const items = await Promise.all(stored.map(({ name }) => store.read(keys.progress(id, name))));
    if (items.some((item) => item?.value.repair)) return true;
    const earlier: string | undefined = at.request.retryOf;
    at = earlier === undefined ? undefined : (await store.read(keys.run(earlier)))?.value;
  }
  return false;
}
