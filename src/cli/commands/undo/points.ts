import { isTransparent } from '../../../manifest/graph.js';
import type { Manifest, Model } from '../../../manifest/manifest.js';
import type { ModelState } from '../../../planning/model-state.js';
import { listUndoPoints, type UndoPoint } from '../../../planning/undo-points.js';
import { keys, readStoredState, withSession } from '../../../runner/index.js';
import type { Context } from '../../context.js';
import { readEach } from '../../homes/stored-facts.js';

export interface ModelPoint extends UndoPoint {
  readonly model: Model;
}

/** Each model's points, oldest first. The warehouse is asked only where the working copy may be behind. */
export async function readPoints(context: Context, manifest: Manifest): Promise<ModelPoint[]> {
  const store = await context.store();
  const models = manifest.models.filter((model) => model.type === 'model' && !isTransparent(model));
  const states = new Map<Model, ModelState>();
  await readEach(models, async (model) => {
    const { value, settled } = await store.readLeased(keys.model(model.relation));
    if (settled && value?.state) states.set(model, value.state);
  });
  const doubted = models.filter((model) => !states.has(model));
  if (doubted.length > 0) {
    await withSession(await context.warehouse(), { tag: { kind: 'undo' } }, async (session) => {
      for (const model of doubted) states.set(model, await readStoredState(session, model));
    });
  }
  const nowMs = context.clock.nowMs();
  return models.flatMap((model) => {
    const state = states.get(model);
    return state ? listUndoPoints(state, nowMs).map((point) => ({ ...point, model })) : [];
  });
}
