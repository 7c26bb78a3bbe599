import type { Graph } from '../../manifest/graph.js';
import type { Model } from '../../manifest/manifest.js';
import { describeDuration, parseDuration } from '../../time/time-text.js';
import type { Remark } from './subject.js';

/** One time that a table was brought up to date. */
export interface Refresh {
  readonly full: boolean;
  readonly durationMs: number;
  /** The rows that it wrote. */
  readonly rows: number;
}

export interface RefreshHistory {
  /** Newest first. */
  readonly refreshes: readonly Refresh[];
  readonly tableRows: number;
}

/** One slow or large refresh is an accident, and not yet a pattern. */
export const REFRESHES_MIN = 3;
const CHANGED_SHARE_MAX = 0.05;
// Below these, all is overhead and there is nothing to save.
const DURATION_MIN_MS = 1000;
const TABLE_ROWS_MIN = 100;

/** Its own target lag; for `downstream`, the shortest of those that wait on it. */
export function targetLagMs(graph: Graph, { name, build }: Model): number | undefined {
  if (build.kind === 'dynamic_table' && build.targetLag !== 'DOWNSTREAM') {
    return build.targetLag === undefined ? undefined : parseDuration(build.targetLag);
  }
  if (!['dynamic_table', 'view', 'ephemeral'].includes(build.kind)) return undefined;
  const lags = (graph.children.get(name) ?? []).flatMap((childName) => {
    const child = graph.models.get(childName);
    return (child && targetLagMs(graph, child)) ?? [];
  });
  return lags.length > 0 ? Math.min(...lags) : undefined;
}

const median = (values: readonly number[]): number =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? 0;

const medianMs = (refreshes: readonly Refresh[]) =>
  median(refreshes.map(({ durationMs }) => durationMs));

export function slowerThanLag(
  what: string,
  durationMs: number,
  lagMs: number | undefined,
): Remark[] {
  if (lagMs === undefined || durationMs <= lagMs) return [];
  return [
    {
      rule: 'slower-than-lag',
      level: 'warning',
      at: { setting: 'target_lag' },
      message: `${what} takes ${describeDuration(durationMs)}, and its target lag is ${describeDuration(lagMs)}`,
      fix: 'make the query cheaper, give it a larger warehouse, or allow a longer target_lag',
    },
  ];
}

export function historyRemarks(
  { build }: Model,
  history: RefreshHistory,
  lagMs: number | undefined,
): Remark[] {
  const { refreshes, tableRows } = history;
  if (refreshes.length < REFRESHES_MIN) return [];
  const remarks = slowerThanLag('a typical refresh', medianMs(refreshes), lagMs);
  const isDynamic = build.kind === 'dynamic_table';
  const at = { setting: isDynamic ? 'refresh_mode' : 'materialized' };
  const rebuild = isDynamic
    ? "refresh_mode='full'"
    : "materialized='table', if its inputs keep all their history";
  const partial = refreshes.filter(({ full }) => !full);
  const volume = tableRows >= TABLE_ROWS_MIN ? highVolume(build, history, partial) : undefined;
  if (volume !== undefined) {
    const fix = `stop its inputs from rewriting rows that did not change, or try ${rebuild}`;
    remarks.push({ rule: 'high-change-volume', level: 'warning', at, message: volume, fix });
  }
  // A rebuild from when the table was small says nothing of one today.
  const full = refreshes.filter((each) => each.full && each.rows >= tableRows / 2);
  const [fullMs, partialMs] = [medianMs(full), medianMs(partial)];
  if (
    full.length > 0 &&
    partial.length >= REFRESHES_MIN &&
    partialMs >= Math.max(fullMs, DURATION_MIN_MS)
  ) {
    remarks.push({
      rule: 'full-would-be-faster',
      level: 'warning',
      at,
      message: `a typical incremental refresh takes ${describeDuration(partialMs)}, and a full one ${describeDuration(fullMs)}`,
      fix: `set ${rebuild}`,
    });
  }
  return remarks;
}

function highVolume(
  build: Model['build'],
  { refreshes, tableRows }: RefreshHistory,
  partial: readonly Refresh[],
): string | undefined {
  // The oldest may be the first build.
  const latest = refreshes.slice(0, -1).slice(0, REFRESHES_MIN);
  const isByKeys = build.kind === 'incremental' && build.strategy.name === 'changed_keys';
  if (isByKeys && latest.length === REFRESHES_MIN && latest.every(({ full }) => full)) {
    return `its last ${REFRESHES_MIN} runs rebuilt it in full, as happens when too many keys change`;
  }
  const share = Math.min(1, median(partial.map(({ rows }) => rows)) / tableRows);
  if (partial.length < REFRESHES_MIN || share <= CHANGED_SHARE_MAX) return undefined;
  return `a typical incremental refresh writes ${Math.round(share * 100)}% of its ${tableRows} rows`;
}
