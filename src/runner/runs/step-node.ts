import { explain, InputError } from '../../base/errors.js';
import { checkFormat } from '../../base/formats.js';
import { graphOf } from '../../manifest/graph.js';
import { buildModel } from '../model/build-model.js';
import { previewModel } from '../model/preview.js';
import { giveUp } from '../model/settle.js';
import type { Ports } from '../ports/ports.js';
import { openProgress, stepStatusOf } from '../model/progress-item.js';
import { keys } from '../records/keys.js';
import { runHooks } from './run-hooks.js';
import type { StepStatus } from '../records/records.js';
import { repairModel } from '../verify/repair-model.js';
import { verifyModel } from '../verify/verify-model.js';

export interface StepRequest {
  readonly format: number;
  readonly runId: string;
  readonly model: string;
}

export interface StepResult {
  readonly model: string;
  readonly status: StepStatus;
}

/** Takes one bounded step on one node of a run. Repeating it, even at the same time, does no harm. */
export async function workOnNode(ports: Ports, request: StepRequest): Promise<StepResult> {
  const { model } = request;
  try {
    return { model, status: await stepOn(ports, request) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // Its payload or its run is of a newer format. The conductor meets the same, and ends the execution.
    ports.log({ event: 'notice', level: 'error', text: explain(error) });
    return { model, status: 'failed' };
  }
}

async function stepOn(
  ports: Ports,
  { format, runId, model: node }: StepRequest,
): Promise<StepStatus> {
  checkFormat('payload', "the execution's state", format);
  const run = (await ports.store.read(keys.run(runId)))?.value;
  // The conductor decides what becomes of a run that is lost, ended or superseded.
  if (run?.status !== 'running' || run.manifestVersion !== ports.manifest.version) return 'working';
  const file = await openProgress(ports, run, node);
  const model = graphOf(ports.manifest).models.get(node);
  const step = (): Promise<StepStatus> => {
    if (model && run.request.kind === 'verify') return verifyModel(ports, run, model, file);
    if (file.progress.status !== 'running') return Promise.resolve(stepStatusOf(file.progress));
    if (!model) return runHooks(ports, run, file);
    if (run.request.kind === 'repair' && !run.request.dryRun)
      return repairModel(ports, run, model, file);
    return run.request.dryRun
      ? previewModel(ports, run, model, file)
      : buildModel(ports, run, model, file);
  };
  return step().catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    return file.finish(giveUp(file.progress, { message: explain(error) }));
  });
}
