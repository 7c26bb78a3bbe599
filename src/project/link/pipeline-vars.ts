import { InputError } from '../../base/errors.js';
import type { Manifest } from '../../manifest/manifest.js';
import { findVariation } from '../../render/find-variation.js';
import { type PipelinePlaces, selectPipelineModels } from '../../triggers/pipelines.js';

/** Refuses now the vars that each run of a pipeline would refuse. */
export async function checkPipelineVars(
  manifest: Manifest,
  placeOf: PipelinePlaces,
): Promise<void> {
  for (const pipeline of manifest.pipelines) {
    const { name, vars } = pipeline;
    if (!vars) continue;
    try {
      await findVariation(manifest, vars, selectPipelineModels(manifest, pipeline));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const at = placeOf(name, 'vars');
      throw new InputError(`pipeline "${name}": ${error.message}`, { at, hint: error.hint });
    }
  }
}
