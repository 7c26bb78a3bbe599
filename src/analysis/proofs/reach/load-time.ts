import type { InputName } from '../../../manifest/build.js';
import { quoteName } from '../../../sql-text/quoting.js';
import type { Parser } from '../../parse/parser.js';
import { type Term, termsIn } from '../../bind/plan.js';
import type { LoadTimeClaim, LoadTimes } from './claim.js';
import { bindSubject, columnsIn, inputNameOf, parseWrapped } from './subject.js';

/** Each gives one of its arguments, so a column behind it is a load time itself. */
const PICKS = /^(GREATEST(_IGNORE_NULLS)?|coalesce|nvl|cast|try_cast|TO_TIMESTAMP(_[NL]?TZ)?)$/;

const isPick = (part: Term): boolean =>
  part.kind === 'call' ? PICKS.test(part.expr.name) : part.kind !== 'opaque';

/** The load time of each input behind a view's `loaded_at_field`. None if it is computed. */
export function traceLoadTime(parser: Parser, claim: LoadTimeClaim): LoadTimes {
  const wrapped = parseWrapped(parser, { ...claim, key: [claim.field] });
  const subject = 'error' in wrapped ? wrapped : bindSubject(wrapped);
  const [field] = 'error' in subject ? [] : subject.key;
  if ('error' in subject || !field || !termsIn(field).every(isPick)) return [];
  // A cursor on a guessed column would fail wherever the guess is wrong.
  const parts = termsIn(field);
  if (subject.guesses.some(({ chosen, isAlias }) => !isAlias && parts.includes(chosen))) return [];
  const columns = new Map<InputName, Set<string>>();
  for (const { table, name } of columnsIn(field)) {
    const input = inputNameOf(table);
    if (input) columns.set(input, (columns.get(input) ?? new Set<string>()).add(quoteName(name)));
  }
  return [...columns].map(([input, names]) => {
    const list = [...names].join(', ');
    return { input, field: names.size > 1 ? `greatest_ignore_nulls(${list})` : list };
  });
}
