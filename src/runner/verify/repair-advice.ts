import type { Remedy } from '../../changes/doubt-report.js';
import { isoInstant } from '../../time/time-text.js';
import type { RunRequest } from '../records/run-request.js';
import type { Verdict } from './check.js';

const MODELS_NAMED_MAX = 10;

interface Compared {
  readonly name: string;
  readonly verdict?: Verdict | undefined;
}

/**
 * What to type about the drift that a run has found and left. A repair keeps to the time compared:
 * before that, the table may hold the only copy of rows that its source has purged.
 */
export function adviseRepairs(request: RunRequest, models: readonly Compared[]): Remedy[] {
  const { kind, range, vars, exclude } = request;
  const differing = models.filter(({ verdict }) => verdict?.status === 'differs');
  const having = (...obstacles: Verdict['obstacle'][]) =>
    differing
      .filter(({ verdict }) => obstacles.includes(verdict?.obstacle))
      .slice(0, MODELS_NAMED_MAX);
  const remedy = (purpose: string, some: readonly Compared[], ...flags: string[]): Remedy[] => {
    const names = some.map(({ name }) => name);
    const given = vars ? ['--vars', JSON.stringify(vars)] : [];
    const words = ['verify', '--select', ...names, ...flags, ...given];
    return some.length > 0 ? [{ purpose, words }] : [];
  };
  const ends = range
    ? ['--start', isoInstant(range.startMs), '--end', isoInstant(range.endMs)]
    : [];
  const repair = (what: string, some: readonly Compared[], ...flags: string[]) =>
    remedy(`redo ${what}${describeRemoval(some)}`, some, '--repair', ...flags);
  const look = remedy('see what differs where no repair is possible', having('no-repair'), ...ends);
  if (kind === 'repair') {
    const left = exclude.length > 0 ? ['--exclude', ...exclude] : [];
    const guarded = having('removal-guard');
    return [...repair('what differs', guarded, ...ends, ...left, '--allow-removal'), ...look];
  }
  if (!range) return [...repair('what differs', having(undefined, 'no-event-time')), ...look];
  return [
    ...repair('what differs', having(undefined), ...ends),
    ...repair('all that differs in what has no event_time', having('no-event-time')),
    ...look,
  ];
}

function describeRemoval(models: readonly Compared[]): string {
  const extra = models.reduce((sum, { verdict }) => sum + (verdict?.extra ?? 0), 0);
  if (extra === 0) return '';
  return `, and remove ${extra} extra ${extra === 1 ? 'row' : 'rows'} that may have no other copy`;
}
