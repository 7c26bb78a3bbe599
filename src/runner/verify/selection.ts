import { InputError } from '../../base/errors.js';
import { graphOf, isTransparent, reach, withDescendants } from '../../manifest/graph.js';
import type { Manifest, Model } from '../../manifest/manifest.js';
import { selectModels } from '../../manifest/selectors.js';
import { namesAny, unrepeatableColumns } from '../../statements/compare/basis.js';
import { foldName } from '../../sql-text/quoting.js';
import type { RunRequest } from '../records/run-request.js';
import type { Selected } from '../records/run-request.js';

/** An incremental model that has no event time to compare by, so that a repair could not keep to a range. */
export function isRepairedWhole(model: Model): boolean {
  const { build, eventTime, verify } = model;
  if (build.kind !== 'incremental') return false;
  if (build.strategy.name === 'window' || build.strategy.name === 'insert_overwrite') return false;
  const ignored = verify.ignoreColumns.map((name) => ({ name: foldName(name), type: '' }));
  return (
    eventTime === undefined || namesAny([eventTime], [...ignored, ...unrepeatableColumns(model)])
  );
}

/** Those that stop a repair of a range. One that lies below another named model only follows that. */
export function refusingRange(manifest: Manifest, named: readonly Model[]): Model[] {
  const graph = graphOf(manifest);
  const timed = named.filter((model) => model.eventTime !== undefined && !isRepairedWhole(model));
  const below = withDescendants(
    graph,
    timed.flatMap(({ name }) => graph.children.get(name) ?? []),
  );
  return named.filter((model) => isRepairedWhole(model) && !below.has(model.name));
}

/** The named models that store rows, and for a repair all that may have to follow them. */
export function comparedBy(
  manifest: Manifest,
  named: readonly Model[],
  { kind, downstream, exclude, range }: RunRequest,
): Selected {
  const stored = named.filter((model) => !isTransparent(model));
  if (kind === 'verify') return { models: stored, roots: [], warnings: [] };
  const [refusing] = range ? refusingRange(manifest, stored) : [];
  if (refusing) {
    const { name, eventTime } = refusing;
    const lack = eventTime === undefined ? 'no event_time' : 'an event_time that is not compared';
    throw new InputError(`${name} has ${lack}, so a repair of it cannot keep to a range`, {
      at: refusing,
      hint: `set event_time, exclude it, or see what a repair of all of it would change: tidemark verify --select ${name}`,
    });
  }
  const graph = graphOf(manifest);
  const followers = range ? stored.filter(isRepairedWhole) : [];
  const roots = stored.filter((model) => !followers.includes(model)).map(({ name }) => name);
  const reached = reach(roots, (name) =>
    downstream && graph.models.get(name)?.type !== 'snapshot' ? graph.children.get(name) : [],
  );
  const models = selectModels(manifest, { select: [], exclude }).filter(
    (model) =>
      stored.includes(model) ||
      (reached.has(model.name) && model.type === 'model' && !isTransparent(model)),
  );
  const warnings = followers
    .slice(0, 50)
    .map(({ name }) => `${name} has no event_time to compare a range by, so it was not compared`);
  return { models, roots, warnings };
}
