import { assetsIn, type AssetUpdate } from '../../triggers/assets.js';
import { FORMATS } from '../../base/formats.js';
import type { Pipeline } from '../../manifest/settings.js';
import {
  type AssetState,
  blockers,
  type Claim,
  describeBlocker,
  type PipelineState,
  type Updates,
} from '../../triggers/conditions.js';
import type { Ports } from '../ports/ports.js';
import { keys } from '../records/keys.js';
import { update } from '../ports/store.js';
import { recordUpdates } from './updates.js';
import { canRepeat } from './retries.js';

export const newPipelineState = ({
  clock,
  newId,
}: Pick<Ports, 'clock' | 'newId'>): PipelineState => ({
  nonce: newId().slice(-8),
  runCount: 0,
  paused: false,
  used: {},
  tried: {},
  createdAtMs: clock.nowMs(),
});

export async function readAssets(
  { store }: Pick<Ports, 'store'>,
  { when }: Pipeline,
): Promise<Map<string, AssetState>> {
  const stored = await Promise.all(assetsIn(when).map((asset) => store.read(keys.asset(asset))));
  return new Map(stored.flatMap((item) => (item ? [[item.value.asset, item.value]] : [])));
}

export const updatesOf = (assets: ReadonlyMap<string, AssetState>): Updates =>
  Object.fromEntries([...assets].map(([asset, { birth, version }]) => [asset, { birth, version }]));

/** The pipeline with a run that takes every update so far. */
export const withClaim = (state: PipelineState, claim: Claim, nowMs: number): PipelineState => ({
  ...state,
  claim,
  tried: claim.updates,
  runCount: state.runCount + 1,
  lastStartMs: nowMs,
  owed: undefined,
  failedTries: state.failedTries && { count: state.failedTries.count },
});

/** Records each load, then looks at the pipelines that wait on it: also for a resend, whose first try may have died. */
export async function receiveUpdates(ports: Ports, updates: readonly AssetUpdate[]): Promise<void> {
  for (const asset of new Set(updates.map((each) => each.asset))) {
    const waiting = ports.manifest.pipelines.filter(({ when }) => assetsIn(when).includes(asset));
    if (waiting.length === 0) continue;
    await recordUpdates(
      ports,
      asset,
      updates.filter((each) => each.asset === asset),
    );
    await Promise.all(waiting.map((pipeline) => evaluate(ports, pipeline, 'update')));
  }
}

/** Starts the pipeline if it is due. Of any number of evaluators at once, one claims the run. */
export async function evaluate(
  ports: Ports,
  pipeline: Pipeline,
  cause: 'update' | 'schedule' | 'run-ended',
): Promise<PipelineState | undefined> {
  const { clock, store, workflow } = ports;
  const onSchedule = cause === 'schedule';
  let reasons: string[] = [];
  const state = await update(ports, keys.pipeline(pipeline.name), async (stored) => {
    const current = stored ?? newPipelineState(ports);
    const [assets, nowMs] = [await readAssets(ports, pipeline), clock.nowMs()];
    reasons = blockers(pipeline, { state: current, assets, nowMs, onSchedule }).map((blocker) =>
      describeBlocker(blocker, nowMs),
    );
    // The item is made at the first sweep, since a deadline needs a moment to count from.
    if (reasons.length > 0) return stored || !onSchedule ? undefined : current;
    const runId = `${pipeline.name.replace(/[^\w-]/g, '_').slice(0, 48)}-${current.runCount + 1}-${current.nonce}`;
    const retry = current.failedTries?.next;
    const unaided = { state: { ...current, failedTries: undefined }, assets, nowMs, onSchedule };
    if (retry && blockers(pipeline, unaided).length > 0 && (await canRepeat(ports, retry.runId))) {
      const input = JSON.stringify({ format: FORMATS.payload, retry: retry.runId });
      // A retry leaves out what succeeded, so it takes no newer update and stands for no cron time.
      const { tried, lastStartMs } = current;
      const claim = { runId, input, updates: retry.updates };
      return { ...withClaim(current, claim, nowMs), tried, lastStartMs };
    }
    const input = JSON.stringify({ format: FORMATS.payload, pipeline: pipeline.name });
    return withClaim(current, { runId, input, updates: updatesOf(assets) }, nowMs);
  });
  if (reasons.length > 0 && cause !== 'run-ended')
    ports.log({ event: 'pipeline-waits', pipeline: pipeline.name, reasons });
  const { runId = '', input } = state?.claim ?? {};
  // Whoever made the claim may have died before starting it, and starting twice does nothing.
  if (input !== undefined && (reasons.length === 0 || !(await store.read(keys.run(runId)))))
    await workflow.start(runId, input);
  return state;
}

export async function setPaused(ports: Ports, pipeline: Pipeline, paused: boolean): Promise<void> {
  await update(ports, keys.pipeline(pipeline.name), (state) => ({
    ...(state ?? newPipelineState(ports)),
    paused,
  }));
  if (!paused) await evaluate(ports, pipeline, 'update');
}
