import type { Manifest } from '../../manifest/manifest.js';
import { countFailure } from '../../triggers/retries.js';
import type { PipelineState } from '../../triggers/conditions.js';
import type { Ports } from '../ports/ports.js';
import { keys } from '../records/keys.js';
import type { Run, RunStatus } from '../records/records.js';

/** The pipeline's failed tries once the run that has claimed it has ended this way. */
export function findFailedTries(
  { manifest, clock }: Ports,
  name: string,
  { claim, failedTries }: PipelineState,
  status: RunStatus | 'lost',
): PipelineState['failedTries'] {
  if (status === 'superseded' || status === 'lost')
    return failedTries && { count: failedTries.count };
  const pipeline = manifest.pipelines.find((candidate) => candidate.name === name);
  if (status !== 'failed' || !pipeline || !claim) return undefined;
  return countFailure(pipeline, failedTries, claim, clock.nowMs());
}

export async function countEarlierTries({ store }: Ports, { request }: Run): Promise<number> {
  const state = await store.read(keys.pipeline(request.pipeline ?? ''));
  return state?.value.failedTries?.count ?? 0;
}

/** Whether its pipeline tries again if this run fails, so that nobody need hear of that yet. */
export function hasTriesLeft({ pipelines }: Manifest, { request, earlierTries }: Run): boolean {
  const retries = pipelines.find(({ name }) => name === request.pipeline)?.retries;
  return earlierTries !== undefined && earlierTries < (retries?.count ?? 0);
}

/** A run that is gone, or whose own vars were checked against other models, gives way to a plain one. */
export async function canRepeat({ store, manifest }: Ports, runId: string): Promise<boolean> {
  const run = (await store.read(keys.run(runId)))?.value;
  return run !== undefined && (!run.request.vars || run.manifestVersion === manifest.version);
}
