import type { Position } from '../changes/position.js';
import type { InputName } from '../manifest/build.js';
import type { Seen } from '../time/change-log.js';
import type { Interval } from '../time/intervals.js';
import { type Coverage, type ModelState, NO_COVERAGE } from './model-state.js';

// How a model's state and receipts of format 1 are read. Nothing is rebuilt for it.

interface OldCoverage {
  readonly done: readonly Interval[];
  readonly stale: readonly Interval[];
  /** By `model:NAME` or `asset:NAME`. */
  readonly seen: Readonly<Record<string, Seen>>;
  /** By `INPUT#HASH`. Each digest covered one stretch of event time, and they add up. */
  readonly cursors: Readonly<
    Record<string, { topNs: string; floorNs: string; digests: readonly { digest: string }[] }>
  >;
}

export type OldState = Omit<
  ModelState,
  'coverage' | 'aside' | 'writtenVersion' | 'routineVersion' | 'refreshedVersion'
> & {
  readonly coverage: OldCoverage;
  readonly aside?: { name: string; workId: string; coverage: OldCoverage } | undefined;
};

export function upgradeState(old: OldState): ModelState {
  const { version, coverage, aside } = old;
  return {
    ...old,
    coverage: upgradeCoverage(coverage),
    aside: aside && { ...aside, coverage: upgradeCoverage(aside.coverage) },
    // It kept no journal, so a child that has not read its last commit compares its whole table.
    writtenVersion: version,
    routineVersion: version,
    refreshedVersion: 0,
  };
}

function upgradeCoverage({ done, stale, seen, cursors }: OldCoverage): Coverage {
  const positions: Partial<Record<InputName, Position>> = {};
  for (const [id, { topNs, floorNs, digests }] of Object.entries(cursors)) {
    const digest = String(digests.reduce((sum, each) => sum + BigInt(each.digest), 0n));
    const cursor = { topNs, floorNs, digest, nullCount: 0 };
    positions[id.replace(/#\w+$/, '') as InputName] = {
      feed: { kind: 'load-time', cursor },
      hasUpdates: true,
    };
  }
  const events: Record<string, Seen> = {};
  for (const [name, commit] of Object.entries(seen)) {
    if (name.startsWith('asset:')) events[name.slice('asset:'.length)] = commit;
    else positions[name as InputName] ??= { feed: { kind: 'journal' }, commit, hasUpdates: true };
  }
  // For a model without batches, stale time was what a parent's backfill or repair had reached.
  const isRestated = done.length === 0 && stale.length > 0;
  return {
    ...NO_COVERAGE,
    done,
    stale: isRestated ? [] : stale,
    owed: isRestated
      ? [{ mode: 'full', hold: 'not-applied', cause: 'requested', ranges: stale }]
      : [],
    positions,
    events,
    builtWith: { perRunVar: false, history: 'keep', views: {} },
  };
}

/** Three kinds of write have become one. */
export const upgradeTask = (task: string): string =>
  ['keys', 'restate', 'mend'].includes(task) ? 'top-up' : task;
