import type { Findings } from '../../changes/findings.js';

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

const rows = (count: number) => (count === 1 ? 'row' : 'rows');

/** `3 new, 1 updated rows of raw.orders`, or nothing if none has changed. */
export function describeChangedRows(changes: Followed['changes']): string {
  const sum = (some: Followed['changes']) => some.reduce((total, { count }) => total + count, 0);
  const byInput = [...new Set(changes.map(({ input }) => input))].map((input) => {
    const own = changes.filter((change) => change.input === input);
    const counts = Object.entries(KINDS).flatMap(([kind, word]) => {
      const count = sum(own.filter((change) => change.kind === kind));
      return count > 0 ? `${count} ${word}` : [];
    });
    return `${counts.join(', ')} ${rows(sum(own))} of ${input.replace(/^\w+:/, '')}`;
  });
  return byInput.join(' and ');
}

/** `3 new rows of raw.orders: 2 rows added, 1 updated beyond its own query`, if anything was written. */
export function describeFollowed(followed: Followed | undefined): string | undefined {
  if (!followed) return undefined;
  const written = (['added', 'updated', 'removed'] as const)
    .filter((what) => followed[what] > 0)
    .map((what, at) => `${followed[what]} ${at === 0 ? `${rows(followed[what])} ` : ''}${what}`)
    .join(', ');
  if (written === '') return undefined;
  const cause = describeChangedRows(followed.changes);
  return cause === ''
    ? `compared with its whole query: ${written}`
    : `${cause}: ${written} beyond its own query`;
}
