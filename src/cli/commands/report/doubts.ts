import { choiceFor, type DoubtReport } from '../../../changes/doubt-report.js';
import type { Model } from '../../../manifest/manifest.js';
import { commandLine } from '../../output/command-line.js';
import type { Health } from '../status/coverage.js';
import { describeDoubts } from '../status/text.js';
import { badge, type Markup, markup, minuteOf } from './markup.js';

const LOOKS: Readonly<Record<DoubtReport['level'], Health>> = {
  suspect: 'stale',
  unchecked: 'missing',
  kept: 'done',
};

/** A model's worst doubt, for its row in the list. */
export function doubtBadge(doubts: readonly DoubtReport[]): Markup | undefined {
  const worst = (['suspect', 'unchecked', 'kept'] as const).find((level) =>
    doubts.some((doubt) => doubt.level === level),
  );
  return worst && badge(LOOKS[worst], describeDoubts(doubts));
}

export function historyDetail(
  { traits }: Model,
  doubts: readonly DoubtReport[],
  flags: readonly string[],
): Markup | undefined {
  if (traits.unit === 'nothing') return undefined;
  const { value, reason } = traits.history;
  return markup`<p class="history">History: <b>${value}</b>, because ${reason}.</p>${doubts.map(
    (doubt) => markup`<div class="doubt">
      <p>${badge(LOOKS[doubt.level], doubt.level)}${doubt.message}. ${choiceFor(doubt)} <span class="quiet">Since ${minuteOf(doubt.since)}.</span></p>
      ${doubt.remedies.map(({ purpose, words }) => markup`<p>To ${purpose}: <code>${commandLine(flags, ...words)}</code></p>`)}</div>`,
  )}`;
}
