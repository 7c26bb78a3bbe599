import { isConstant, type Term } from '../bind/plan.js';
import { firstPosition } from '../parse/raw.js';
import { firstRowWindow } from './operators.js';
import { blocksOf, near, plain, type Remark, show, type AdviceSubject } from './subject.js';

export function windowWithoutPartition(subject: AdviceSubject): Remark[] {
  return blocksOf(subject.plan).flatMap((block) =>
    block.windows
      .filter(({ partitionBy }) => partitionBy.every(isConstant))
      .map(({ expr }) => ({
        rule: 'window-without-partition',
        level: 'warning',
        at: near(firstPosition(expr.raw) === undefined ? block.syntax.raw : expr.raw),
        message: `${show(subject, expr)} has no PARTITION BY`,
        fix: "partition it by a key, move it into a view downstream, or set refresh_mode='full'",
      })),
  );
}

export function qualifyKeysNotSelected(subject: AdviceSubject): Remark[] {
  const { root } = subject.plan;
  const window = root.kind === 'block' ? firstRowWindow(root) : undefined;
  if (!window) return [];
  const isSelected = (given: Term): boolean => {
    const term = plain(given);
    const name =
      term.kind === 'column' || term.kind === 'unsure' || term.kind === 'merged' ? term.name : '';
    const found = root.slots.some((slot) => {
      const own = slot.kind === 'named' ? slot.term : slot.termOf(name);
      if (!own) return false;
      // An unqualified name beside several tables is the same column wherever it is written.
      const isUnsure = term.kind === 'unsure' || own.kind === 'unsure';
      return plain(own) === term || (isUnsure && (slot.kind === 'rest' || slot.name === name));
    });
    return found || isConstant(term) || (term.kind === 'call' && term.args.every(isSelected));
  };
  const { expr, partitionBy, orderBy } = window;
  const terms = [...partitionBy, ...orderBy];
  const missing = [...expr.partitionBy, ...expr.orderBy]
    .filter((_, index) => terms[index] && !isSelected(terms[index]))
    .map((key) => show(subject, key));
  if (missing.length === 0) return [];
  return [
    {
      rule: 'qualify-keys-not-selected',
      level: 'warning',
      at: near(expr.raw),
      message: `QUALIFY ranks by ${missing.join(', ')}, which the model does not select`,
      fix: `add ${missing.join(', ')} to the select list`,
    },
  ];
}
