import type { Manifest } from '../manifest/manifest.js';
import { describeGraph } from '../render/dbt/nodes/index.js';
import { idsByKey } from '../render/dbt/nodes/ids.js';
import { describeInvocation, type Invocation, timestampOf } from './metadata.js';

export interface FreshnessResult {
  readonly name: string;
  readonly status: 'pass' | 'warn' | 'error' | 'runtime error';
  readonly loadedAt: string | null;
  readonly ageMs: number | null;
  readonly message: string;
}

/** What dbt gives as the last load of an empty table. */
const NEVER = '0001-01-01T00:00:00Z';

/** `sources.json`. */
export function createSourcesFile(
  manifest: Manifest,
  invocation: Invocation,
  outcomes: readonly FreshnessResult[],
) {
  const results = outcomes.map(({ name, status, loadedAt, ageMs, message }) => {
    const id = idsByKey(manifest).get(`source:${name}`) ?? '';
    if (status === 'runtime error') return { unique_id: id, status, error: message };
    return {
      unique_id: id,
      status,
      max_loaded_at: loadedAt ?? NEVER,
      snapshotted_at: timestampOf(invocation.nowMs),
      max_loaded_at_time_ago_in_s: (ageMs ?? invocation.nowMs - Date.parse(NEVER)) / 1000,
      criteria: describeGraph(manifest).sources[id]?.freshness ?? {},
      adapter_response: {},
      timing: [],
      thread_id: 'main',
      execution_time: 0,
    };
  });
  return {
    metadata: describeInvocation('sources/v3', invocation),
    results,
    elapsed_time: (invocation.nowMs - invocation.startedAtMs) / 1000,
  };
}
