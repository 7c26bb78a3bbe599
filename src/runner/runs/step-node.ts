import { explain, InputError } from '../../base/errors.js';
import { gatesOf } from '../../manifest/gates.js';
import { runGate } from '../gates/run-gate.js';
import { graphOf } from '../../manifest/graph.js';
import { buildModel } from '../model/build-model.js';
import { previewModel } from '../model/preview.js';
import { openProgress, type ProgressItem, stepStatusOf } from '../model/progress-item.js';
import { giveUp } from '../model/settle.js';
import type { Ports } from '../ports/ports.js';
import { keys } from '../records/keys.js';
import type { ModelProgress, Run, StepStatus } from '../records/records.js';
import { repairModel } from '../verify/repair-model.js';
import { verifyModel } from '../verify/verify-model.js';
import { cancelQueries } from './abandon.js';
import { runHooks } from './run-hooks.js';
import { withRunVars } from './run-vars.js';

/** With the waits between them, these last about five minutes. */
const REFUSALS_MAX = 12;

/** Takes one bounded step on one node of a run. Repeating it, even at the same time, does no harm. */
export async function stepNode(
  given: Ports,
  run: Run,
  node: string,
): Promise<{ status: StepStatus; progress: ModelProgress }> {
  const ports = withRunVars(given, run);
  const file = await openProgress(ports, run, node);
  const model = graphOf(ports.manifest).models.get(node);
  const step = (): Promise<StepStatus> => {
    if (model && run.request.kind === 'verify') return verifyModel(ports, run, model, file);
    if (file.progress.status !== 'running') return Promise.resolve(stepStatusOf(file.progress));
    if (!model) {
      const gate = gatesOf(ports.manifest).find(({ name }) => name === node);
      return gate ? runGate(ports, run, gate, file) : runHooks(ports, run, file);
    }
    if (run.request.kind === 'repair' && !run.request.dryRun)
      return repairModel(ports, run, model, file);
    return run.request.dryRun
      ? previewModel(ports, run, model, file)
      : buildModel(ports, run, model, file);
  };
  const status = await step().catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    return refuse(ports, run, file, error);
  });
  return { status, progress: file.latest() };
}

/** Mostly a refused sign-in. That says nothing of a query that is running, so it gets time to pass. */
async function refuse(
  ports: Ports,
  run: Run,
  file: ProgressItem,
  error: InputError,
): Promise<StepStatus> {
  const progress = file.latest();
  const { flight, setbacks } = progress;
  if (flight && setbacks < REFUSALS_MAX) {
    ports.log({ event: 'notice', level: 'warn', text: `${progress.model}: ${explain(error)}` });
    await file.save({ ...progress, setbacks: setbacks + 1 });
    return 'polling';
  }
  if (flight) await cancelQueries(ports, run, [flight.queryId]);
  const table = graphOf(ports.manifest).models.get(progress.model)?.relation;
  if (table) await ports.store.revoke(keys.model(table), run.id);
  return file.finish(giveUp(progress, { message: explain(error), queryId: flight?.queryId }));
}
