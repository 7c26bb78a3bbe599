import { commandLine } from '../output/command-line.js';
import { counted, table } from '../output/print.js';
import { type ModelEdit, modifiedIn } from './changes.js';

const LABELS = {
  new: 'new',
  modified: 'modified',
  earlier: 'modified earlier',
  downstream: 'downstream',
};

export function changeLines(environment: string, changes: readonly ModelEdit[]): string[] {
  if (changes.length === 0) return [`The working tree is what "${environment}" last built.`];
  const rebuilt = changes
    .filter(({ rebuild, refusesRebuild }) => rebuild !== null && !refusesRebuild)
    .map(({ name }) => name);
  const kept = changes.filter(({ refusesRebuild }) => refusesRebuild).map(({ name }) => name);
  const pipelines = [...new Set(changes.flatMap((change) => change.pipelines))];
  const flags = environment === 'local' ? [] : ['--env', environment];
  const downstream = changes.filter(({ change }) => change === 'downstream').length;
  return [
    ...table(
      changes.map(({ name, change, rebuild }) => [
        name,
        LABELS[change],
        rebuild === null ? '' : `needs a rebuild: ${rebuild}`,
      ]),
    ),
    '',
    `Against "${environment}": ${counted(modifiedIn(changes).size, 'model')} new or modified, and ${downstream} downstream.`,
    ...(pipelines.length > 0 ? [`Pipelines affected: ${pipelines.join(', ')}.`] : []),
    ...(kept.length > 0
      ? [`With full_refresh=false, the old rows stay in: ${kept.join(', ')}.`]
      : []),
    ...(rebuilt.length > 0
      ? [
          `To rebuild ${counted(rebuilt.length, 'table')} from only what the inputs hold now: ${commandLine(flags, 'run', '--select', ...rebuilt, '--full-refresh')}`,
        ]
      : []),
    ...(rebuilt.length + kept.length === 0 ? ['No table needs a rebuild.'] : []),
  ];
}
