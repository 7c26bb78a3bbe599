import { InputError } from '../../base/errors.js';
import type { Manifest, Model } from '../../manifest/manifest.js';
import { selectModels } from '../../manifest/selectors.js';
import { type ExecutionInput, withSession } from '../../runner/index.js';
import type { Context, Vars } from '../context.js';
import { counted, say } from '../output/print.js';
import { changesIn, modifiedIn } from './changes.js';
import { checkDeferrable, deferredTo } from './relocate.js';

/** The working tree against the environment of `--defer`, or else against this one as it is without `--schema`. */
export const changesFor = (context: Context, vars: Vars | undefined) =>
  context.elsewhere(context.deferTo, async (other) => {
    const { manifest } = await other.compile(context.deferTo === undefined ? vars : undefined);
    return {
      environment: manifest.environment.name,
      changes: await changesIn(await other.store(), manifest),
    };
  });

type Selectors = Pick<ExecutionInput, 'select' | 'exclude' | 'vars'>;

/**
 * The input with names in place of `state:modified`, which means nothing to a deployed stack and
 * would mean something else to a retry. It is `undefined` when that selects nothing.
 */
export async function withoutState<T extends Selectors>(
  context: Context,
  manifest: Manifest,
  input: T,
): Promise<T | undefined> {
  const usesState = (list: Selectors['select']) =>
    [list ?? []].flat().some((text) => text.includes('state:modified'));
  if (!usesState(input.select) && !usesState(input.exclude)) return input;
  const { environment, changes } = await changesFor(context, input.vars);
  const modified = modifiedIn(changes);
  const resolved = (list: Selectors['select']) =>
    usesState(list)
      ? selectModels(manifest, { select: [list ?? []].flat(), exclude: [], modified }).map(
          ({ name }) => `name:${name.replace(/[\s,+@]/g, '*')}`,
        )
      : list;
  const [select, exclude] = [resolved(input.select), resolved(input.exclude)];
  say(
    `${counted(modified.size, 'model differs', 'models differ')} from what "${environment}" last built.`,
  );
  const isEmpty = usesState(input.select) && select?.length === 0;
  return isEmpty ? undefined : { ...input, select, exclude };
}

/** The models that a command's `--select` and `--exclude` choose. */
export async function chosenModels(
  context: Context,
  manifest: Manifest,
  given: Selectors & { readonly select: readonly string[]; readonly exclude: readonly string[] },
): Promise<Model[]> {
  const selection = await withoutState(context, manifest, given);
  return selection ? selectModels(manifest, selection) : [];
}

/** The project as `--defer` has the selected models see it. */
export async function withDeferral(
  context: Context,
  manifest: Manifest,
  selected: readonly Model[],
  pipeline?: string,
): Promise<Manifest> {
  if (context.deferTo === undefined) return manifest;
  if (pipeline !== undefined) {
    throw new InputError(
      "--defer would use up a pipeline's updates on another environment's rows",
      {
        hint: 'name the models with --select',
      },
    );
  }
  const other = await context.elsewhere(context.deferTo, async (there) => {
    checkDeferrable(manifest, there.settings());
    return (await there.compile()).manifest;
  });
  const result = await withSession(
    await context.warehouse(),
    { tag: { kind: 'plan' } },
    (session) => deferredTo(other, manifest, selected, session),
  );
  if (result.deferred.length > 0)
    say(`Reading ${counted(result.deferred.length, 'model')} from "${context.deferTo}".`);
  return result.manifest;
}
