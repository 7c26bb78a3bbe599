import { counted, shortRange, table } from '../../output/print.js';
import type { Forecast, ModelForecast } from '../../../runner/index.js';

const RANGES_SHOWN_MAX = 12;

const hasWork = ({ ranges, reasons }: ModelForecast): boolean => ranges.length + reasons.length > 0;

const batchesText = (count: number | null): string[] =>
  count === null || count === 0 ? [] : [counted(count, 'batch', 'batches')];

export function planLines(
  { kind, models, warnings }: Forecast,
  edits: readonly string[],
): string[] {
  const batches = models.reduce((sum, model) => sum + (model.batches ?? 0), 0);
  const failing = models.filter(({ error }) => error !== null).length;
  const totals = [
    `${models.filter(hasWork).length} of ${counted(models.length, 'model')}`,
    ...batchesText(batches),
  ];
  const lines = [
    ...edits,
    ...warnings.map((text) => `warning: ${text}`),
    `A ${kind} would build ${totals.join(', with ')}${failing > 0 ? `, and ${failing} would fail` : ''}. Nothing was changed.`,
  ];
  // With statements among them, the other lines are comments, so that the whole reads as SQL.
  if (!models.some(({ scripts }) => scripts)) return [...models.flatMap(modelLines), ...lines];
  const comments = (texts: string[]) =>
    texts.flatMap((text) => text.split('\n')).map((text) => `-- ${text}`);
  return [
    ...models.flatMap((model) => [...comments(modelLines(model)), ...scriptLines(model), '']),
    ...comments(lines),
  ];
}

function describeIdle(model: ModelForecast): string {
  if (model.error !== null) return 'cannot be built';
  if (hasWork(model)) return 'restated';
  return model.mayFollow.length > 0 ? 'nothing due yet' : 'nothing due';
}

function modelLines(model: ModelForecast): string[] {
  const { name, batches, ranges, reasons, follows, mayFollow, warnings, error } = model;
  if (model.unchanged) return [`${name}: skipped, since nothing that it reads has changed`];
  const summary = [...reasons, ...batchesText(batches)].join(', ');
  const idle = describeIdle(model);
  const hidden = ranges.length - RANGES_SHOWN_MAX;
  const details = [
    ...table(
      ranges
        .slice(0, RANGES_SHOWN_MAX)
        .map((range) => [shortRange(range), range.reason, ...batchesText(range.batches)]),
    ),
    ...(hidden > 0 ? [`and ${counted(hidden, 'more range')}, which --json lists`] : []),
    ...(follows === undefined
      ? []
      : [`it follows ${follows}, however late, as far as its history allows`]),
    ...(mayFollow.length > 0 ? [`and whatever the new rows of ${mayFollow.join(', ')} touch`] : []),
    ...warnings.map((text) => `warning: ${text}`),
    ...(error === null ? [] : [`error: ${error}`]),
  ];
  return [`${name}: ${summary || idle}`, ...details.map((line) => `  ${line}`)];
}

const scriptLines = ({ name, scripts = [] }: ModelForecast): string[] =>
  scripts.flatMap(({ label, statements }) => [
    '',
    `-- ${name}, ${label}`,
    // The last line of a user's SQL may be a comment.
    ...statements.flatMap((sql) => `${sql}${/(--|\/\/).*$/.test(sql) ? '\n' : ''};`.split(/\r?\n/)),
  ]);
