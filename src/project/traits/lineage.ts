import type { InputName } from '../../manifest/build.js';
import type { Input, Manifest, Model } from '../../manifest/manifest.js';
import { qualified } from '../../sql-text/quoting.js';
import { nodesOf } from '../../render/lookup.js';
import { isLookedThrough } from './unit.js';

/** What a model reads once its views and ephemeral models are looked through. */
export interface Lineage {
  readonly views: readonly string[];
  readonly inputs: readonly InputName[];
}

export const modelNamed = (manifest: Manifest, name: InputName): Model | undefined =>
  name.startsWith('model:') ? nodesOf(manifest).models.get(name.slice('model:'.length)) : undefined;

export const inputNamed = (manifest: Manifest, name: InputName): Input | undefined =>
  modelNamed(manifest, name) ?? nodesOf(manifest).sources.get(name.slice('source:'.length));

/** A source whose table a seed builds is that seed. */
export function resolveSeed(manifest: Manifest, name: InputName): InputName {
  if (!name.startsWith('source:')) return name;
  const { models, sources } = nodesOf(manifest);
  const source = sources.get(name.slice('source:'.length));
  const seed = models.get(source?.code.seed ?? '');
  const isSame = source && seed && qualified(seed.relation) === qualified(source.relation);
  return isSame ? `model:${seed.name}` : name;
}

/** The lineage of every model, by name. The manifest has parents first. */
export function traceLineages(manifest: Manifest): Map<string, Lineage> {
  const lineages = new Map<string, Lineage>();
  for (const model of manifest.models) {
    const views = new Set<string>();
    const inputs = new Set<InputName>();
    for (const name of model.parents) {
      const parent = nodesOf(manifest).models.get(name);
      const behind = parent && isLookedThrough(parent) ? lineages.get(name) : undefined;
      if (behind) {
        for (const view of [...behind.views, name]) views.add(view);
        for (const input of behind.inputs) inputs.add(input);
      } else inputs.add(`model:${name}`);
    }
    for (const name of model.sources) inputs.add(resolveSeed(manifest, `source:${name}`));
    lineages.set(model.name, { views: [...views], inputs: [...inputs] });
  }
  return lineages;
}
