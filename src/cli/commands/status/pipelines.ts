import { assetsIn } from '../../../triggers/assets.js';
import type { Pipeline } from '../../../manifest/settings.js';
import { isoInstant } from '../../../time/time-text.js';
import {
  type Blocker,
  blockers,
  describeBlocker,
  freshness,
  isPastDeadline,
  type TriggerFacts,
  unmet,
} from '../../../triggers/conditions.js';
import { newId, newPipelineState, systemClock } from '../../../runner/index.js';
import type { Facts } from '../../homes/stored-facts.js';

export interface PipelineStatus {
  readonly name: string;
  readonly state: 'paused' | 'running' | 'failed' | 'due' | 'waiting' | 'manual';
  /** Every reason that it does not start now. */
  readonly reasons: readonly string[];
  readonly inputs: readonly {
    readonly asset: string;
    readonly freshness: ReturnType<typeof freshness>;
    /** The condition is not met, and an update of this asset would bring it closer. */
    readonly needed: boolean;
    readonly updatedAt: string | null;
  }[];
  readonly lastRun: { readonly id: string; readonly status: string } | null;
  readonly lastSuccessAt: string | null;
  readonly pastDeadline: boolean;
}

export const describeFreshness = (input: PipelineStatus['inputs'][number]) =>
  input.needed || input.freshness === 'fresh' ? input.freshness : 'not needed';

/** What the evaluator would go by if an update came now. */
export const triggerFacts = (
  { pipelines, assets, nowMs }: Facts,
  { name }: Pipeline,
): TriggerFacts => ({
  state: pipelines.get(name) ?? newPipelineState({ clock: systemClock(nowMs), newId }),
  assets,
  nowMs,
  onSchedule: false,
});

export function pipelineStatus(facts: Facts, pipeline: Pipeline): PipelineStatus {
  const trigger = triggerFacts(facts, pipeline);
  const { state, nowMs } = trigger;
  const found = blockers(pipeline, trigger);
  const has = (kind: Blocker['kind']) => found.some((blocker) => blocker.kind === kind);
  const states = [
    ['paused', has('paused')],
    ['running', has('running')],
    ['failed', state.lastRun?.status === 'failed'],
    ['due', blockers(pipeline, { ...trigger, onSchedule: true }).length === 0],
    ['manual', has('manual')],
  ] as const;
  const isFresh = (asset: string) => freshness(pipeline, asset, trigger) === 'fresh';
  const needed = pipeline.when === undefined ? [] : unmet(pipeline.when, isFresh);
  const instant = (ms: number | undefined) => (ms === undefined ? null : isoInstant(ms));
  return {
    name: pipeline.name,
    state: states.find(([, holds]) => holds)?.[0] ?? 'waiting',
    reasons: found.map((blocker) => describeBlocker(blocker, nowMs)),
    inputs: assetsIn(pipeline.when).map((asset) => ({
      asset,
      freshness: freshness(pipeline, asset, trigger),
      needed: needed.includes(asset),
      updatedAt: instant(facts.assets.get(asset)?.updatedAtMs),
    })),
    lastRun: state.lastRun ?? null,
    lastSuccessAt: instant(state.lastSuccessMs),
    pastDeadline: isPastDeadline(pipeline, state, nowMs),
  };
}
