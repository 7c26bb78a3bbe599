import type { Differences, ModelDiff, SampleRow } from '../../../runner/index.js';
import { counted } from '../../output/print.js';

// What the text and the Markdown both say.

export interface Diff {
  readonly schema: string;
  readonly against: string;
  readonly models: readonly ModelDiff[];
}

const ROW_COLUMNS_MAX = 8;

export const formatCount = (count: number): string => count.toLocaleString('en-US');

/** Never rounded to nothing or to all. */
export function formatShare(share: number): string {
  if (share < 0.001) return '<0.1%';
  return share > 0.999 && share < 1 ? '>99.9%' : `${Number((100 * share).toFixed(1))}%`;
}

export const formatValue = (value: string | null): string =>
  value === '' ? "''" : (value ?? 'NULL');

export function formatRow(row: SampleRow): string {
  const cells = Object.entries(row).map(([name, value]) => `${name}=${formatValue(value)}`);
  return [
    ...cells.slice(0, ROW_COLUMNS_MAX),
    ...(cells.length > ROW_COLUMNS_MAX ? ['...'] : []),
  ].join(', ');
}

export function summarizeDiff({ models }: Diff): string {
  if (models.length === 0) return 'No selected model is built there';
  const count = (status: ModelDiff['status']) => models.filter((it) => it.status === status).length;
  return [
    `${count('differs')} of ${counted(models.length, 'model')} ${count('differs') === 1 ? 'differs' : 'differ'}`,
    ...(count('new') > 0 ? [`${count('new')} new`] : []),
    ...(count('failed') > 0 ? [`${count('failed')} could not be compared`] : []),
  ].join(', ');
}

/** Each as a label and what it is about. */
export function listDetails({ key, columns, samples }: Differences): (readonly [string, string])[] {
  return [
    key
      ? ['rows matched by', key.join(', ')]
      : ['no key', 'a changed row is one removed and one added'],
    ...columns.added.map(({ name, type }) => ['column added', `${name} ${type}`] as const),
    ...columns.removed.map(({ name, type }) => ['column removed', `${name} ${type}`] as const),
    ...columns.retyped.map(
      ({ name, from, to }) => ['column retyped', `${name} ${from} -> ${to}`] as const,
    ),
    ...(columns.ignored.length > 0 ? [['not compared', columns.ignored.join(', ')] as const] : []),
    ...samples.added.map((row) => ['row added', formatRow(row)] as const),
    ...samples.removed.map((row) => ['row removed', formatRow(row)] as const),
  ];
}

export const formatChanges = ({ samples }: Differences['columns']['changed'][number]): string[] =>
  samples.map(
    ({ key, before, after }) =>
      `${formatRow(key)}: ${formatValue(before)} -> ${formatValue(after)}`,
  );
