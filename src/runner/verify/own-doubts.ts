import { graphOf, modelsNamed } from '../../manifest/graph.js';
import type { Model } from '../../manifest/manifest.js';
import { findEdits } from '../../planning/redefinition.js';
import type { Ports } from '../ports/ports.js';
import { keys } from '../records/keys.js';

/** The model's version, if a clean comparison would settle anything: a stored doubt of its own, or an edit. */
export async function findDoubtedVersion(
  { store, manifest, clock }: Pick<Ports, 'store' | 'manifest' | 'clock'>,
  model: Model,
): Promise<number | undefined> {
  const recordOf = async ({ relation }: Model) =>
    (await store.readLeased(keys.model(relation))).value;
  const state = (await recordOf(model))?.state;
  if (!state) return undefined;
  if (state.coverage.doubts.some(({ why }) => why !== 'parent')) return state.version;
  const built = new Map<string, string>();
  for (const view of modelsNamed(graphOf(manifest), model.traits.views)) {
    const fingerprint = (await recordOf(view))?.built?.fingerprint;
    if (fingerprint !== undefined) built.set(view.name, fingerprint);
  }
  return findEdits(model, state, built, clock.nowMs()).length > 0 ? state.version : undefined;
}
