import { modelOfAsset } from '../../../triggers/assets.js';
import type { Pipeline } from '../../../manifest/settings.js';
import { describeDuration, isoInstant } from '../../../time/time-text.js';
import {
  type Blocker,
  blockers,
  describeBlocker,
  isPastDeadline,
} from '../../../triggers/conditions.js';
import { keys } from '../../../runner/index.js';
import { triggerFacts } from '../status/pipelines.js';
import { ago } from '../status/text.js';
import {
  AFTER_THE_CAUSE,
  type Fix,
  fixBy,
  fixForDrift,
  fixForOpenRun,
  type Inquiry,
  noteOn,
} from './inquiry.js';

export type ExplainModel = (inquiry: Inquiry, name: string, depth: number) => Promise<void>;

/** The evaluator's blockers, each followed to the asset or model behind it. */
export async function explainPipeline(
  inquiry: Inquiry,
  pipeline: Pipeline,
  depth: number,
  explainModel: ExplainModel,
): Promise<void> {
  const note = noteOn(inquiry, `pipeline ${pipeline.name}`, depth);
  if (!note) return;
  const trigger = triggerFacts(inquiry.facts, pipeline);
  const { state, nowMs } = trigger;
  if (isPastDeadline(pipeline, state, nowMs))
    note(`is past its deadline of ${describeDuration(pipeline.deadlineMs ?? 0)}`);
  const { lastRun } = state;
  if (lastRun && !state.claim && ['failed', 'cancelled'].includes(lastRun.status)) {
    const run = (await inquiry.store.read(keys.run(lastRun.id)))?.value;
    const parts = await inquiry.store.list(keys.progress(lastRun.id));
    const cause = run?.cause;
    const ending = lastRun.status === 'failed' ? 'failed' : 'was cancelled';
    note(
      `last had run ${lastRun.id}, which ${ending}${cause === undefined ? '' : `: ${cause}`}`,
      fixForDrift(inquiry, run, parts) ??
        fixBy(
          inquiry,
          'retry',
          ['retry', lastRun.id],
          lastRun.status === 'failed' ? AFTER_THE_CAUSE : undefined,
        ),
    );
    for (const { model, status, failures } of parts) {
      if (status !== 'failed') continue;
      const isLatest = inquiry.facts.models.get(model)?.value?.last?.runId === lastRun.id;
      if (isLatest) await explainModel(inquiry, model, depth + 1);
      else note(`failed at ${model}: ${failures[0]?.message ?? ''}`);
    }
  }
  const found = blockers(pipeline, trigger);
  if (found.length === 0) note('is due at the next tick', fixBy(inquiry, 'run', ['tick']));
  for (const blocker of found) {
    note(describeBlocker(blocker, nowMs), fixFor(inquiry, pipeline, blocker));
    for (const asset of blocker.kind === 'waiting' ? blocker.assets : []) {
      const model = modelOfAsset(asset);
      if (model === undefined) explainAsset(inquiry, asset, depth + 1);
      else await explainModel(inquiry, model, depth + 1);
    }
  }
}

function fixFor(inquiry: Inquiry, { name }: Pipeline, blocker: Blocker): Fix | undefined {
  const start = ['run', '--pipeline', name];
  switch (blocker.kind) {
    case 'paused':
      return fixBy(inquiry, 'resume', ['resume', name]);
    case 'running':
      return fixForOpenRun(inquiry, blocker.runId);
    case 'tried':
      return undefined;
    case 'retry':
      return fixBy(inquiry, 'optional', ['retry', blocker.runId], 'to retry without waiting');
    case 'manual':
      return fixBy(inquiry, 'run', start);
    case 'cron':
      if (blocker.dueMs <= inquiry.facts.nowMs) return fixBy(inquiry, 'run', ['tick']);
      return fixBy(inquiry, 'optional', start, 'to start it without waiting');
    case 'waiting':
    case 'too-soon':
      return fixBy(inquiry, 'optional', start, 'to start it without waiting');
  }
}

function explainAsset(inquiry: Inquiry, asset: string, depth: number): void {
  const { assets, nowMs, manifest } = inquiry.facts;
  const updatedAtMs = assets.get(asset)?.updatedAtMs;
  const kinds = manifest.ingestion
    .filter((rule) => rule.assets.includes(asset))
    .map(({ kind }) => kind);
  const since =
    updatedAtMs === undefined
      ? 'has never been updated'
      : `was last updated ${ago(isoInstant(updatedAtMs), isoInstant(nowMs))}`;
  noteOn(
    inquiry,
    `asset ${asset}`,
    depth,
  )?.(
    `${since}; its updates come from ${kinds.length > 0 ? [...new Set(kinds)].join(' and ') : 'its loader'}`,
    fixBy(inquiry, 'input', ['emit', asset], 'if its data is there and only the event is missing'),
  );
}
