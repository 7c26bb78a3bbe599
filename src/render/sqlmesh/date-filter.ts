import type { Model } from '../../manifest/manifest.js';
import { isCode, tokenize } from '../../sql-text/lexer.js';
import { foldName } from '../../sql-text/quoting.js';
import { memoized, nodesOf } from '../lookup.js';
import type { RenderScope } from '../scope.js';

const UP_TO_END_DATE =
  /(?<!:: )(?<![^ ])([a-z_][\w$]*|"[^"]+") (?:between @ \w+ (?::: \w+ )?and|<=|<) @ (end_ds|end_date)\b(?! (?::: \w+ )?[+|])/gi;

const checkedRuns = memoized<Model, { runId?: string }>(() => ({}));

/**
 * `ts BETWEEN @start_ds AND @end_ds` ends at the last day's first instant, and so loses that day.
 * Only the warehouse knows the column's type, so this is checked once in each run.
 */
export async function warnOfDateFilters(
  { context, reading }: RenderScope,
  model: Model,
  sql: string,
): Promise<void> {
  const checked = checkedRuns(model);
  if (!context.warehouse || checked.runId === context.runId || !/@end_d[sa]/i.test(sql)) return;
  checked.runId = context.runId;
  const words = tokenize(sql)
    .filter(isCode)
    .map(({ kind, text }) => (kind === 'string' ? "''" : text));
  const filters = new Map(
    [...words.join(' ').matchAll(UP_TO_END_DATE)].map(([, column = '', macro = '']) => [
      column,
      macro,
    ]),
  );
  if (filters.size === 0) return;
  const { models, sources } = nodesOf(context.manifest);
  const inputs = [
    ...[...reading.models].map((name) => models.get(name)),
    ...[...reading.sources].map((name) => sources.get(name)),
  ];
  const tables = await context.warehouse.inspect(inputs.flatMap((input) => input?.relation ?? []));
  for (const [column, macro] of filters) {
    const found = tables
      .flatMap(({ columns }) => columns)
      .filter(({ name }) => name === foldName(column));
    if (found.length === 0 || !found.every(({ type }) => type.startsWith('TIMESTAMP'))) continue;
    context.say(
      'warn',
      `${model.file}: ${column} is a timestamp and @${macro} is a date, so rows after the first instant of a batch's last day are left out; filter with @start_dt and @end_dt`,
    );
  }
}
