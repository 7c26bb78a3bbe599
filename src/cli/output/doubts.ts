import { doubtLine, type DoubtReport } from '../../changes/doubt-report.js';
import type { RunSummary } from '../../runner/index.js';
import { commandLine } from './command-line.js';
import { counted, say, warn } from './print.js';

const NAMED_MAX = 5;

type DoubtsByModel = ReadonlyMap<string, readonly DoubtReport[]>;

/** A later run of the same command may have settled what an earlier one found. */
export const doubtsAfter = (runs: readonly RunSummary[]): DoubtsByModel =>
  new Map(runs.flatMap(({ models }) => models.map(({ name, doubts }) => [name, doubts] as const)));

/** Warns of each suspect table, and sums the unchecked ones up in one line. */
export function sayDoubts(latest: DoubtsByModel, flags: readonly string[]): void {
  const having = (level: DoubtReport['level']) =>
    [...latest].filter(([, doubts]) => doubts.some((doubt) => doubt.level === level));
  for (const [name, doubts] of having('suspect')) {
    for (const doubt of doubts.filter(({ level }) => level === 'suspect'))
      warn(`${name}: ${doubtLine(doubt, flags)}`);
  }
  const unchecked = having('unchecked').map(([name]) => name);
  const [first] = unchecked;
  if (first !== undefined) {
    const more = unchecked.length > NAMED_MAX ? ', …' : '';
    say(
      `${counted(unchecked.length, 'table is', 'tables are')} unchecked (${unchecked.slice(0, NAMED_MAX).join(', ')}${more}), ` +
        `until verify or accept settles that. For the reason: ${commandLine(flags, 'why', first)}`,
    );
  }
}

export const hasSuspects = (runs: readonly RunSummary[]): boolean =>
  [...doubtsAfter(runs).values()].flat().some(({ level }) => level === 'suspect');
