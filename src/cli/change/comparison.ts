import { InputError } from '../../base/errors.js';
import type { Manifest } from '../../manifest/manifest.js';
import type { Criterion } from '../../manifest/selection/criteria.js';
import { COMPARING_METHODS } from '../../manifest/selection/methods.js';
import type { Selection } from '../../manifest/selectors.js';
import type { Context, Vars } from '../context.js';
import { counted, say } from '../output/print.js';
import { changesIn, modifiedIn } from './changes.js';
import { findOtherChanges } from './other-changes.js';
import { compareWithState } from './earlier-state.js';

export const isComparing = ({ method }: Criterion): boolean => COMPARING_METHODS.includes(method);

/** Answers `state:` from `--state`, or else from what an environment last built. */
export async function createComparison(
  context: Context,
  manifest: Manifest,
  criteria: readonly Criterion[],
  vars: Vars | undefined,
): Promise<Selection['compare']> {
  if (context.state && criteria.some(isComparing))
    return compareWithState(context, manifest, context.state.folder);
  if (!criteria.some(({ method }) => method === 'state')) return undefined;
  const { environment, changes, reconfigured, tests } = await context.elsewhere(
    context.deferTo,
    async (other) => {
      const { manifest: theirs } = await other.compile(
        context.deferTo === undefined ? vars : undefined,
      );
      const store = await other.store();
      return {
        environment: theirs.environment.name,
        changes: await changesIn(store, theirs),
        ...(await findOtherChanges(store, theirs)),
      };
    },
  );
  const models = new Set([...modifiedIn(changes), ...reconfigured]);
  const others =
    tests.size > 0 ? ` ${counted(tests.size, 'test is', 'tests are')} new or edited.` : '';
  say(
    `${counted(models.size, 'model differs', 'models differ')} from what "${environment}" last built.${others}`,
  );
  const modified = new Set([
    ...[...models].map((name) => `model:${name}`),
    ...[...tests.keys()].map((name) => `test:${name}`),
  ]);
  const fresh = new Set([
    ...changes.flatMap(({ name, change }) => (change === 'new' ? `model:${name}` : [])),
    ...[...tests].flatMap(([name, change]) => (change === 'new' ? `test:${name}` : [])),
  ]);
  const all = [
    ...manifest.models.map(({ name }) => `model:${name}`),
    ...manifest.tests.map(({ name }) => `test:${name}`),
  ];
  return ({ method, value }) => {
    if (method !== 'state') return undefined;
    switch (value) {
      case 'modified':
        return all.filter((key) => modified.has(key));
      case 'unmodified':
        return all.filter((key) => !modified.has(key));
      case 'new':
        return all.filter((key) => fresh.has(key));
      case 'old':
        return all.filter((key) => !fresh.has(key));
      default:
        throw new InputError(`state:${value} cannot be told from what an environment has built`, {
          hint: 'use state:modified, unmodified, new or old, or give --state DIR',
        });
    }
  };
}
