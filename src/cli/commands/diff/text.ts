import type { ModelDiff } from '../../../runner/index.js';
import { counted, table } from '../../output/print.js';
import {
  type Diff,
  formatChanges,
  formatCount,
  formatShare,
  listDetails,
  summarizeDiff,
} from './wording.js';

export const textLines = (diff: Diff): string[] => [
  ...diff.models.flatMap(modelLines),
  `${diff.schema} against "${diff.against}": ${summarizeDiff(diff)}.`,
];

function modelLines(model: ModelDiff): string[] {
  switch (model.status) {
    case 'failed':
      return [`${model.name}: could not be compared: ${model.error}`];
    case 'new':
      return [`${model.name}: new, with ${counted(model.rows.after, 'row')}`];
    case 'same':
      return [`${model.name}: the same ${counted(model.rows.after, 'row')}`];
    case 'differs': {
      const { before, after, added, removed, changed } = model.rows;
      const columns = model.columns.changed.map((column) => [
        `${column.name} changed`,
        [
          `${counted(column.rows, 'row')} (${formatShare(column.share)})`,
          ...formatChanges(column),
        ].join('; '),
      ]);
      return [
        `${model.name}: ${formatCount(before)} -> ${counted(after, 'row')}: ${formatCount(added)} added, ${formatCount(removed)} removed, ${formatCount(changed)} changed`,
        ...table([...listDetails(model), ...columns]).map((line) => `  ${line}`),
      ];
    }
  }
}
