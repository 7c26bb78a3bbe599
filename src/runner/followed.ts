import type { Findings } from '../changes/findings.js';

/** What a run did to a model beyond its own query, and the changes that made it. */
export interface Followed {
  readonly changes: Findings['changedRows'];
  readonly added: number;
  readonly updated: number;
  readonly removed: number;
}

export function addFollowed(
  before: Followed | undefined,
  { changedRows, topUp }: Findings,
): Followed | undefined {
  if (changedRows.length === 0 && !topUp) return before;
  const sum = (count: 'added' | 'updated' | 'removed') =>
    (before?.[count] ?? 0) + (topUp?.[count] ?? 0);
  return {
    changes: [...(before?.changes ?? []), ...changedRows],
    added: sum('added'),
    updated: sum('updated'),
    removed: sum('removed'),
  };
}

const KINDS = { insert: 'new', loaded: 'newly loaded', update: 'updated', delete: 'deleted' };

/** `3 new rows of raw.orders: 2 rows added, 1 updated`, if anything was written for them. */
export function describeFollowed(followed: Followed | undefined): string | undefined {
  if (!followed) return undefined;
  const rows = (count: number) => (count === 1 ? 'row' : 'rows');
  const written = (['added', 'updated', 'removed'] as const)
    .filter((what) => followed[what] > 0)
    .map((what, at) => `${followed[what]} ${at === 0 ? `${rows(followed[what])} ` : ''}${what}`);
  if (written.length === 0) return undefined;
  const causes = [...new Set(followed.changes.map(({ input }) => input))].map((input) => {
    const own = followed.changes.filter((change) => change.input === input);
    const counts = Object.entries(KINDS).flatMap(([kind, word]) =>
      own.filter((change) => change.kind === kind).map(({ count }) => `${count} ${word}`),
    );
    const total = own.reduce((sum, { count }) => sum + count, 0);
    return `${counts.join(', ')} ${rows(total)} of ${input.replace(/^\w+:/, '')}`;
  });
  return `${causes.join(' and ') || 'compared with its whole query'}: ${written.join(', ')} beyond its own query`;
}
