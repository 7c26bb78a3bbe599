import { InputError } from '../../../base/errors.js';
import { graphOf, withAncestors } from '../../../manifest/graph.js';
import type { Manifest, Model } from '../../../manifest/manifest.js';
import type { Application } from '../../../runner/index.js';
import type { ModelEdit } from '../../change/changes.js';

/** What a run of `selected` must do beyond its usual work, so that stored rows agree with the edits. */
export function planApplication(
  manifest: Manifest,
  selected: readonly Model[],
  edits: readonly ModelEdit[],
): Application | undefined {
  const names = new Set(selected.map(({ name }) => name));
  const applied = edits.filter(({ name, apply }) => apply !== null && names.has(name));
  if (applied.length === 0) return undefined;
  const above = withAncestors(
    graphOf(manifest),
    applied.map(({ name }) => name),
  );
  const left = edits.find(
    ({ name, change, effect, apply }) =>
      above.has(name) &&
      !names.has(name) &&
      (apply !== null || (change !== 'earlier' && effect !== 'none')),
  );
  if (left) {
    throw new InputError(
      `${left.name} is not selected, so the models below it would be built from its old rows`,
      {
        hint: `add ${left.name} to --select, or leave --select out`,
      },
    );
  }
  return {
    version: manifest.version,
    rebuild: applied.filter(({ apply }) => apply === 'rebuild').map(({ name }) => name),
    fill: applied
      .filter(({ apply }) => apply === 'fill')
      .map(({ name, added }) => ({ model: name, columns: added })),
  };
}
