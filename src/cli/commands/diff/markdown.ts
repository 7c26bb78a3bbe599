import type { ModelDiff } from '../../../runner/index.js';
import { printable } from '../../output/print.js';
import {
  type Diff,
  formatChanges,
  formatCount,
  formatShare,
  listDetails,
  summarizeDiff,
} from './wording.js';

/** GitHub refuses a comment of more than 65,536 characters. */
const LENGTH_MAX = 60_000;

/** In a code span, data can be no link, mention or markup. Its fence is longer than any backticks in it. */
function code(text: string): string {
  const longest = Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length));
  const [fence, pad] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : ''];
  return `${fence}${pad}${printable(text)}${pad}${fence}`;
}

const tableLines = (head: readonly string[], rows: readonly (readonly string[])[]): string[] =>
  [head, head.map(() => '---'), ...rows].map(
    (cells) => `| ${cells.map((cell) => cell.replace(/(\\*)\|/g, '$1$1\\|')).join(' | ')} |`,
  );

/** For a comment on a pull request. */
export function markdownLines(diff: Diff): string[] {
  const head = ['Model', 'Result', 'Rows before', 'Rows after', 'Added', 'Removed', 'Changed'];
  const lines = [
    `### ${code(diff.schema)} against ${code(diff.against)}`,
    '',
    `${summarizeDiff(diff)}.`,
    ...(diff.models.length > 0 ? ['', ...tableLines(head, diff.models.map(summaryCells))] : []),
    ...diff.models.flatMap(detailLines),
  ];
  let length = 0;
  const fitting = lines.filter((line) => (length += line.length + 1) <= LENGTH_MAX);
  return fitting.length === lines.length
    ? lines
    : [...fitting, '', 'The rest does not fit a comment. `tidemark diff` prints it all as text.'];
}

function summaryCells(model: ModelDiff): string[] {
  const counts: Partial<Record<string, number>> =
    model.status === 'failed' ? {} : { ...model.rows };
  const cells = ['before', 'after', 'added', 'removed', 'changed'].map((name) => counts[name]);
  return [
    code(model.name),
    model.status,
    ...cells.map((count) => (count === undefined ? '' : formatCount(count))),
  ];
}

function detailLines(model: ModelDiff): string[] {
  const title = ['', `#### ${code(model.name)}`, ''];
  if (model.status === 'failed') return [...title, code(model.error)];
  if (model.status !== 'differs') return [];
  const columns = model.columns.changed.map((column) => [
    code(column.name),
    formatCount(column.rows),
    formatShare(column.share),
    formatChanges(column).map(code).join('<br>'),
  ]);
  return [
    ...title,
    ...listDetails(model).map(([label, about]) => `- ${label}: ${code(about)}`),
    ...(columns.length > 0
      ? ['', ...tableLines(['Column', 'Rows changed', 'Share', 'Samples'], columns)]
      : []),
  ];
}
