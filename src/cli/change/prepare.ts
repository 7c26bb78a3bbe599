import { InputError } from '../../base/errors.js';
import type { Manifest, Model } from '../../manifest/manifest.js';
import { type ExecutionInput, withSession } from '../../runner/index.js';
import type { Context } from '../context.js';
import { counted, say } from '../output/print.js';
import { chooseNodes, type SelectionOptions } from '../selection.js';
import { checkDeferrable, deferredTo } from './relocate.js';

/** The models that a command's `--select` and `--exclude` choose. */
export async function chosenModels(
  context: Context,
  manifest: Manifest,
  given: SelectionOptions & Pick<ExecutionInput, 'vars'>,
): Promise<Model[]> {
  const nodes = await chooseNodes(context, manifest, given, given.vars);
  return nodes.flatMap(({ model }) => model ?? []);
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
