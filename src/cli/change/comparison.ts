import { InputError } from '../../base/errors.js';
import type { Manifest } from '../../manifest/manifest.js';
import type { Criterion } from '../../manifest/selection/criteria.js';
import { COMPARING_METHODS } from '../../manifest/selection/methods.js';
import type { Selection } from '../../manifest/selectors.js';
import type { Context, Vars } from '../context.js';
import { counted, say } from '../output/print.js';
import { changesFor, modifiedIn } from './changes.js';

export const isComparing = ({ method }: Criterion): boolean => COMPARING_METHODS.includes(method);

/** Answers `state:` from what an environment last built. */
export async function createComparison(
  context: Context,
  manifest: Manifest,
  criteria: readonly Criterion[],
  vars: Vars | undefined,
): Promise<Selection['compare']> {
  if (!criteria.some(({ method }) => method === 'state')) return undefined;
  const { environment, changes } = await changesFor(context, vars);
  const modified = modifiedIn(changes);
  say(
    `${counted(modified.size, 'model differs', 'models differ')} from what "${environment}" last built.`,
  );
  const fresh = new Set(changes.filter(({ change }) => change === 'new').map(({ name }) => name));
  const modelsWhere = (is: (name: string) => boolean) =>
    manifest.models.filter(({ name }) => is(name)).map(({ name }) => `model:${name}`);
  return ({ method, value }) => {
    if (method !== 'state') return undefined;
    switch (value) {
      case 'modified':
        return modelsWhere((name) => modified.has(name));
      case 'unmodified':
        return modelsWhere((name) => !modified.has(name));
      case 'new':
        return modelsWhere((name) => fresh.has(name));
      case 'old':
        return modelsWhere((name) => !fresh.has(name));
      default:
        throw new InputError(`state:${value} cannot be told from what an environment has built`, {
          hint: 'use state:modified, unmodified, new or old, or give --state DIR',
        });
    }
  };
}
