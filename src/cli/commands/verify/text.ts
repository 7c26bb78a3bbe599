import { type ColumnDrift, describeCounts } from '../../../statements/compare/drift.js';
import type { Verdict } from '../../../runner/index.js';
import { counted, printable } from '../../output/print.js';

export interface NamedVerdict extends Verdict {
  readonly name: string;
  /** It differed, and this command has put it right. */
  readonly repaired: boolean;
}

const BATCHES_SHOWN_MAX = 20;

export function verdictLines(verdict: NamedVerdict): string[] {
  const { name, status, reason, by, batches, batchCount, exampleColumns, repaired } = verdict;
  const notes = verdict.notes.map((note) => `  ${note}`);
  if (status === 'same') return [`${name}: same, by ${by ?? 'row'}`, ...notes];
  if (status !== 'differs')
    return [`${name}: ${status === 'error' ? 'FAILED' : 'not verified'}: ${reason ?? ''}`];
  const shown = batches.slice(0, BATCHES_SHOWN_MAX);
  const where = by === 'batch' ? `in ${counted(batchCount, 'batch', 'batches')}` : `by ${by ?? ''}`;
  const examples =
    exampleColumns.length > 0 ? `, with examples of (${exampleColumns.join(', ')})` : '';
  return [
    `${name}: ${repaired ? 'repaired. It differed' : 'DIFFERS'} ${where}${examples}`,
    ...(by === 'batch'
      ? shown.map((batch) => `  ${batch.batch}  ${describeCounts(batch)}`)
      : [`  ${describeCounts(verdict)}`]),
    ...(batchCount > shown.length ? [`  and ${batchCount - shown.length} more`] : []),
    ...verdict.columns.flatMap(columnLines),
    ...notes,
  ];
}

/** Quotes tell the text NULL from no value, and show spaces at either end. */
const showValue = (value: string | null): string =>
  value === null ? 'NULL' : JSON.stringify(value);

const columnLines = ({ name, rows, samples }: ColumnDrift): string[] =>
  [
    `  ${name} differs in ${counted(rows, 'row')}`,
    ...samples.map(
      ({ key, stored, recomputed }) =>
        `    ${key === null ? '' : `(${key}) `}stored ${showValue(stored)}, recomputed ${showValue(recomputed)}`,
    ),
  ].map(printable);

export function totalLine(found: readonly NamedVerdict[]): string {
  if (found.length === 0) return 'No selected model stores rows.';
  const count = (status: Verdict['status']) => found.filter((it) => it.status === status).length;
  const unverified = count('unverified') > 0 ? `, ${count('unverified')} not verified` : '';
  const failed = count('error') > 0 ? `, ${count('error')} failed` : '';
  return `${counted(found.length, 'model')}: ${count('same')} same, ${count('differs')} different${unverified}${failed}.`;
}

/** What a repair of these would take away, to be read before its command. */
export function removalLines(differing: readonly NamedVerdict[]): string[] {
  const losses = differing
    .filter(({ extra }) => extra > 0)
    .map(({ name, extra }) => `${counted(extra, 'extra row')} of ${name}`);
  if (losses.length === 0) return [];
  return [
    `A repair would remove ${losses.join(', ')}. If a source was pruned, the table may hold the only copy.`,
  ];
}
