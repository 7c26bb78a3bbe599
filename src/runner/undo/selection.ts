import { graphOf, isTransparent, reach } from '../../manifest/graph.js';
import type { Manifest, Model } from '../../manifest/manifest.js';
import type { RunRequest, Selected } from '../records/run-request.js';

/** The named models that store rows, and those below them. A snapshot's history is never taken back. */
export function selectUndone(
  manifest: Manifest,
  named: readonly Model[],
  { downstream }: RunRequest,
): Selected {
  const graph = graphOf(manifest);
  const isUndone = (model: Model) => model.type === 'model' && !isTransparent(model);
  const roots = named.filter(isUndone).map(({ name }) => name);
  const reached = reach(roots, (name) =>
    downstream && graph.models.get(name)?.type !== 'snapshot' ? graph.children.get(name) : [],
  );
  const models = manifest.models.filter((model) => reached.has(model.name) && isUndone(model));
  return { models, roots, warnings: [] };
}
