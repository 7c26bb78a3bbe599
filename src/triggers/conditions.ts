import { assetsIn } from './assets.js';
import type { FailedTries } from './retries.js';
import { type ChangeLog, type Seen, versionSeen } from '../time/change-log.js';
import { nextTickMs } from '../time/cron.js';
import type { Condition, Pipeline } from '../manifest/settings.js';
import { describeDuration, isoInstant } from '../time/time-text.js';

/** `version` counts the asset's updates. */
export interface AssetState extends Seen {
  readonly asset: string;
  readonly updatedAtMs: number;
  /** Hashes of the latest load ids, oldest first. */
  readonly recentLoads: readonly string[];
  readonly changes: ChangeLog;
}

export type Updates = Readonly<Record<string, Seen>>;

export interface PipelineState {
  /** Keeps run ids unique when the item has been lost and made again. */
  readonly nonce: string;
  readonly runCount: number;
  readonly paused: boolean;
  /** What the last successful run had, and what the last run of any kind had. */
  readonly used: Updates;
  readonly tried: Updates;
  /** The one active run. `input` is there when the evaluator, not a person, starts it. */
  readonly claim?: Claim | undefined;
  readonly createdAtMs: number;
  readonly lastStartMs?: number | undefined;
  readonly lastSuccessMs?: number | undefined;
  readonly lastRun?: { readonly id: string; readonly status: string } | undefined;
  /** Its last run ended through no fault of its own, and is to be made up for. */
  readonly owed?: boolean | undefined;
  readonly failedTries?: FailedTries | undefined;
}

export interface Claim {
  readonly runId: string;
  readonly input?: string | undefined;
  readonly updates: Updates;
}

export type Blocker =
  | { readonly kind: 'paused' }
  | { readonly kind: 'running'; readonly runId: string }
  | {
      readonly kind: 'waiting';
      readonly assets: readonly string[];
      readonly expired: readonly string[];
    }
  | { readonly kind: 'tried'; readonly runId: string | undefined }
  | { readonly kind: 'too-soon'; readonly untilMs: number }
  | { readonly kind: 'retry'; readonly runId: string; readonly dueMs: number }
  | { readonly kind: 'cron'; readonly dueMs: number }
  | { readonly kind: 'manual' };

export interface TriggerFacts {
  readonly state: PipelineState;
  readonly assets: ReadonlyMap<string, AssetState>;
  readonly nowMs: number;
  /** Only the schedule starts a run for its cron time. */
  readonly onSchedule: boolean;
}

/** Every reason that the pipeline cannot start now. The evaluator obeys this list and `why` prints it. */
export function blockers(pipeline: Pipeline, facts: TriggerFacts): Blocker[] {
  const { paused, claim, owed, failedTries } = facts.state;
  const retry = failedTries?.next;
  const held: Blocker[] = [];
  if (paused) held.push({ kind: 'paused' });
  if (claim) held.push({ kind: 'running', runId: claim.runId });
  const ways = [
    ...(pipeline.when === undefined ? [] : [updateBlockers(pipeline, pipeline.when, facts)]),
    ...(pipeline.cron === undefined ? [] : [cronBlockers(pipeline, pipeline.cron, facts)]),
    ...(retry === undefined ? [] : [retryBlockers(retry, facts)]),
  ];
  if (owed === true || ways.some((way) => way.length === 0)) return held;
  return ways.length === 0 ? [...held, { kind: 'manual' }] : [...held, ...ways.flat()];
}

/** Whether the asset has an update that counts toward the pipeline's next run. */
export function freshness(
  { maxAgeMs = Infinity }: Pipeline,
  asset: string,
  { state, assets, nowMs }: TriggerFacts,
): 'fresh' | 'expired' | 'awaited' {
  const known = assets.get(asset);
  if (!known || !isAfter(known, state.used)) return 'awaited';
  return nowMs - known.updatedAtMs > maxAgeMs ? 'expired' : 'fresh';
}

/** How long the pipeline has gone without a successful run, as far as is known. */
export const stalenessMs = (state: PipelineState | undefined, nowMs: number): number =>
  Math.max(0, nowMs - (state?.lastSuccessMs ?? state?.createdAtMs ?? nowMs));

export const isPastDeadline = (
  { deadlineMs = Infinity }: Pipeline,
  state: PipelineState | undefined,
  nowMs: number,
): boolean => stalenessMs(state, nowMs) > deadlineMs;

const isAfter = (asset: AssetState, updates: Updates): boolean =>
  asset.version > versionSeen(updates[asset.asset], asset.birth);

function updateBlockers(pipeline: Pipeline, when: Condition, facts: TriggerFacts): Blocker[] {
  const { state, assets, nowMs } = facts;
  const is = (wanted: string) => (asset: string) => freshness(pipeline, asset, facts) === wanted;
  const lacking = unmet(when, is('fresh'));
  if (lacking.length > 0) {
    return [{ kind: 'waiting', assets: lacking, expired: lacking.filter(is('expired')) }];
  }
  const fresh = assetsIn(when)
    .filter(is('fresh'))
    .flatMap((asset) => assets.get(asset) ?? []);
  if (!fresh.some((asset) => isAfter(asset, state.tried))) {
    return state.claim ? [] : [{ kind: 'tried', runId: state.lastRun?.id }];
  }
  if (pipeline.minIntervalMs === undefined) return [];
  const untilMs = (state.lastStartMs ?? -Infinity) + pipeline.minIntervalMs;
  return nowMs < untilMs ? [{ kind: 'too-soon', untilMs }] : [];
}

/** The assets that keep the condition from being met. */
export function unmet(condition: Condition, isFresh: (asset: string) => boolean): string[] {
  if (typeof condition === 'string') return isFresh(condition) ? [] : [condition];
  const parts = ('all' in condition ? condition.all : condition.any).map((part) =>
    unmet(part, isFresh),
  );
  return 'any' in condition && parts.some((part) => part.length === 0)
    ? []
    : [...new Set(parts.flat())];
}

const retryBlockers = (
  { runId, dueMs }: NonNullable<FailedTries['next']>,
  { nowMs }: TriggerFacts,
): Blocker[] => (nowMs < dueMs ? [{ kind: 'retry', runId, dueMs }] : []);

function cronBlockers({ timezone }: Pipeline, cron: string, facts: TriggerFacts): Blocker[] {
  const { lastStartMs } = facts.state;
  const dueMs = lastStartMs === undefined ? facts.nowMs : nextTickMs(cron, timezone, lastStartMs);
  return facts.onSchedule && dueMs <= facts.nowMs ? [] : [{ kind: 'cron', dueMs }];
}

export function describeBlocker(blocker: Blocker, nowMs: number): string {
  switch (blocker.kind) {
    case 'paused':
      return 'is paused';
    case 'running':
      return `is busy with run ${blocker.runId}`;
    case 'waiting': {
      const note = (asset: string) =>
        blocker.expired.includes(asset) ? ' (its update is past max_age)' : '';
      return `waits for ${blocker.assets.map((asset) => asset + note(asset)).join(', ')}`;
    }
    case 'tried':
      return `has no update newer than its unsuccessful run ${blocker.runId ?? ''}`.trimEnd();
    case 'too-soon':
      return `waits ${describeDuration(blocker.untilMs - nowMs)} more for its min_interval`;
    case 'retry':
      return `retries run ${blocker.runId} in ${describeDuration(blocker.dueMs - nowMs)}`;
    case 'cron':
      if (blocker.dueMs === Infinity) return 'has a cron that never comes again';
      return blocker.dueMs <= nowMs
        ? 'is due at the next tick'
        : `is next due at ${isoInstant(blocker.dueMs)}`;
    case 'manual':
      return 'has neither when nor cron, so only a person starts it';
  }
}
