import { commandLine } from '../output/command-line.js';
import { counted, table } from '../output/print.js';
import { type ModelEdit, modifiedIn } from './changes.js';

const LABELS = {
  new: 'new',
  modified: 'modified',
  earlier: 'modified earlier',
  downstream: 'downstream',
};

const COLUMNS_SHOWN_MAX = 6;

function listColumns(names: readonly string[]): string {
  const hidden = names.length - COLUMNS_SHOWN_MAX;
  return names.slice(0, COLUMNS_SHOWN_MAX).join(', ') + (hidden > 0 ? ` and ${hidden} more` : '');
}

function describeEffect({ change, added, changed, readBy }: ModelEdit): string {
  const parts = [
    ...(changed === 'all' ? ['changed columns: any, or which rows there are'] : []),
    ...(changed !== 'all' && changed.length > 0
      ? [`changed columns: ${listColumns(changed)}`]
      : []),
    ...(added.length > 0 ? [`added columns: ${listColumns(added)}`] : []),
    ...(readBy.length > 0 ? [`read by ${readBy.join(', ')}`] : []),
  ];
  return change === 'new' ? '' : parts.join('; ') || 'no change in results';
}

function describeRemedy({ apply, rebuild }: ModelEdit): string {
  if (apply === 'fill') return 'can be filled in place';
  return rebuild === null ? '' : `needs a rebuild: ${rebuild}`;
}

export const editLines = (changes: readonly ModelEdit[]): string[] =>
  table(
    changes.map((edit) => [
      edit.name,
      LABELS[edit.change],
      describeEffect(edit),
      describeRemedy(edit),
    ]),
  );

/** What `plan --apply` does about these edits, and what it cannot. */
export function remedyLines(changes: readonly ModelEdit[]): string[] {
  const line = (start: string, is: (edit: ModelEdit) => boolean) => {
    const names = changes.filter(is).map(({ name }) => name);
    return names.length > 0 ? [`${start}: ${names.join(', ')}.`] : [];
  };
  return [
    ...line('--apply fills the added columns of', ({ apply }) => apply === 'fill'),
    ...line(
      '--apply rebuilds, from only what the inputs hold now',
      ({ apply }) => apply === 'rebuild',
    ),
    ...line(
      'With full_refresh=false, the old rows stay in',
      (edit) => edit.refusesRebuild === true,
    ),
  ];
}

export function changeLines(environment: string, changes: readonly ModelEdit[]): string[] {
  if (changes.length === 0) return [`The working tree is what "${environment}" last built.`];
  const pipelines = [...new Set(changes.flatMap((change) => change.pipelines))];
  const flags = environment === 'local' ? [] : ['--env', environment];
  const downstream = changes.filter(({ change }) => change === 'downstream').length;
  const remedies = remedyLines(changes);
  return [
    ...editLines(changes),
    '',
    `Against "${environment}": ${counted(modifiedIn(changes).size, 'model')} new or modified, and ${downstream} downstream.`,
    ...(pipelines.length > 0 ? [`Pipelines affected: ${pipelines.join(', ')}.`] : []),
    ...(remedies.length > 0 ? remedies : ['No table needs a rebuild.']),
    ...(changes.some(({ apply }) => apply !== null)
      ? [`Next: ${commandLine(flags, 'plan', '--apply')}`]
      : []),
  ];
}
