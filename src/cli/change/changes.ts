import { refusesRebuild } from '../../changes/doubt-report.js';
import { graphOf, withDescendants } from '../../manifest/graph.js';
import { type Manifest, type Model, findBatching } from '../../manifest/manifest.js';
import { pipelinesBuilding } from '../../triggers/pipelines.js';
import { accumulates } from '../../manifest/traits.js';
import { isEdited } from '../../planning/redefinition.js';
import { keys, type ModelRecord, type Store } from '../../runner/index.js';
import type { Context, Vars } from '../context.js';
import { readEach, storedModels } from '../homes/stored-facts.js';

export interface ModelEdit {
  readonly name: string;
  /** `earlier` has run since it changed, and still holds rows from before. */
  readonly change: 'new' | 'modified' | 'earlier' | 'downstream';
  /** Why only a full refresh brings its rows into line, or null if runs do that by themselves. */
  readonly rebuild: string | null;
  /** Present when it needs a rebuild and has `full_refresh=false`. */
  readonly refusesRebuild?: true;
  readonly pipelines: readonly string[];
}

/** How the working tree differs from what the environment last built, parents first. */
export async function changesIn(store: Store, manifest: Manifest): Promise<ModelEdit[]> {
  const models = storedModels(manifest);
  const records = await readEach(
    models,
    async ({ relation }) => (await store.readLeased(keys.model(relation))).value,
  );
  const own = new Map(models.map((model, at) => [model.name, ownChange(model, records[at] ?? {})]));
  const touched = models.filter(({ name }) => own.get(name)?.change).map(({ name }) => name);
  const graph = graphOf(manifest);
  const below = withDescendants(
    graph,
    touched.flatMap((name) => graph.children.get(name) ?? []),
  );
  // A parent that is new, or a seed's edit, says nothing about rows that are already stored.
  const rewritten = models.filter(
    ({ name, type }) => type !== 'seed' && (own.get(name)?.change ?? 'new') !== 'new',
  );
  const belowRewritten = withDescendants(
    graph,
    rewritten.flatMap(({ name }) => graph.children.get(name) ?? []),
  );
  return models.flatMap((model) => {
    const { name } = model;
    const { change = below.has(name) ? 'downstream' : undefined, rebuild } = own.get(name) ?? {};
    if (!change) return [];
    const inherits =
      change !== 'new' &&
      model.type === 'model' &&
      accumulates(model.traits) &&
      belowRewritten.has(name);
    const theirs = `its stored ${findBatching(model) ? 'batches' : 'rows'} came from a parent that has changed`;
    const why = rebuild ?? (inherits ? theirs : null);
    return {
      name,
      change,
      rebuild: why,
      ...(why !== null && refusesRebuild(model) && { refusesRebuild: true as const }),
      pipelines: pipelinesBuilding(manifest, name).map((pipeline) => pipeline.name),
    };
  });
}

function ownChange(
  model: Model,
  { built, state }: ModelRecord,
): { change?: ModelEdit['change']; rebuild?: string } {
  const { build, fingerprint } = model;
  const isOutdated = state !== undefined && isEdited(model, state);
  const rebuild = isOutdated ? { rebuild: 'its stored rows came from other SQL' } : {};
  if (!built) return { change: isOutdated ? 'modified' : 'new', ...rebuild };
  if (built.fingerprint !== fingerprint || (built.kind ?? build.kind) !== build.kind)
    return { change: 'modified', ...rebuild };
  return isOutdated ? { change: 'earlier', ...rebuild } : {};
}

/** What `state:modified` selects. */
export const modifiedIn = (changes: readonly ModelEdit[]): Set<string> =>
  new Set(
    changes
      .filter(({ change }) => change === 'new' || change === 'modified')
      .map(({ name }) => name),
  );

/** The working tree against the environment of `--defer`, or else against this one as it is without `--schema`. */
export const changesFor = (context: Context, vars: Vars | undefined) =>
  context.elsewhere(context.deferTo, async (other) => {
    const { manifest } = await other.compile(context.deferTo === undefined ? vars : undefined);
    return {
      environment: manifest.environment.name,
      changes: await changesIn(await other.store(), manifest),
    };
  });
