import { subtract } from '../../time/intervals.js';
import type { EarlierFailure, ModelProgress, ModelRecord } from './records.js';

/** With the last run's own, they must fit the model's item. */
const FAILURES_MAX = 100;

/** The batches that had failed before this run, and that it neither wrote nor failed in again. */
export function carryFailures(
  { last }: ModelRecord,
  { written, failures }: Pick<ModelProgress, 'written' | 'failures'>,
): EarlierFailure[] {
  if (!last) return [];
  const tried = [...written, ...failures.flatMap(({ range }) => range ?? [])];
  return [...last.failures.map((each) => ({ ...each, runId: last.runId })), ...(last.earlier ?? [])]
    .flatMap(({ range, ...failure }) =>
      subtract(range ? [range] : [], tried).map((left) => ({ ...failure, range: left })),
    )
    .slice(0, Math.max(0, FAILURES_MAX - failures.length));
}
