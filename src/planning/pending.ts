import type { Owed } from '../changes/change.js';
import { type Doubt, updateDoubts } from '../changes/doubt.js';
import { assetsOfTable } from '../triggers/assets.js';
import { changesAfter, versionSeen } from '../time/change-log.js';
import { graphOf, inputNamed } from '../manifest/graph.js';
import type { Manifest, Model } from '../manifest/manifest.js';
import type { AssetState } from '../triggers/conditions.js';
import { decide, policyFor } from './decide.js';
import { inheritDoubts, storedParents } from './doubts.js';
import { planNamedRanges } from './follow.js';
import type { ModelState } from './model-state.js';
import { type BuiltFingerprints, findEdits } from './redefinition.js';

// What the stored state alone says that a model's next run will meet. Rows that only a feed finds are not in it.

export interface StoredFacts {
  readonly manifest: Manifest;
  readonly nowMs: number;
  readonly stateOf: (model: Model) => ModelState;
  readonly built: BuiltFingerprints;
  readonly assets: ReadonlyMap<string, AssetState>;
}

/** The time that it owes, or that its parents' batches and its sources' events have reached since it last ran. */
export function findPendingTime({ manifest, stateOf, assets }: StoredFacts, model: Model): Owed[] {
  const graph = graphOf(manifest);
  const { owed, positions, events } = stateOf(model).coverage;
  const reached = model.traits.inputs.flatMap(({ name, readings }, index): Owed[] => {
    const [position, input] = [positions[name], inputNamed(graph, name)];
    if (!position || !input) return [];
    const parent = name.startsWith('model:') ? graph.models.get(input.name) : undefined;
    if (!parent) {
      const named = assetsOfTable(manifest.pipelines, input.relation)
        .flatMap((asset) => assets.get(asset) ?? [])
        .flatMap(({ asset, birth, changes }) =>
          changesAfter(changes, versionSeen(events[asset], birth)),
        );
      return planNamedRanges(model, { index, position, named });
    }
    const change = {
      kind: 'update',
      driving: true,
      cause: 'routine',
      isBeforeHorizon: false,
    } as const;
    const effect = decide(policyFor(model), change);
    const isTimed = parent.traits.unit === 'batch' && model.eventTime !== undefined;
    if (!effect || !isTimed || !readings.some(({ driving }) => driving)) return [];
    const { birth, changes, restatements } = stateOf(parent);
    // A model without batches may well have taken routine rows in by its own query.
    const log = model.traits.unit === 'batch' ? changes : restatements;
    return [
      { ...effect, input: index, ranges: changesAfter(log, versionSeen(position.commit, birth)) },
    ];
  });
  return [...owed, ...reached].filter(({ ranges }) => ranges.length > 0);
}

/** The parents that have written rows since it last read them. */
export const findNewerParents = ({ manifest, stateOf }: StoredFacts, model: Model): Model[] =>
  storedParents(manifest, model).filter((parent) => {
    const { commit } = stateOf(model).coverage.positions[`model:${parent.name}`] ?? {};
    const { birth, writtenVersion } = stateOf(parent);
    return commit !== undefined && writtenVersion > versionSeen(commit, birth);
  });

/** Every model's doubts as they stand: those stored, edits that have not run yet, and its parents'. */
export function findAllDoubts(facts: StoredFacts): Map<string, readonly Doubt[]> {
  const { manifest, nowMs, stateOf, built } = facts;
  const all = new Map<string, readonly Doubt[]>();
  for (const model of manifest.models) {
    const state = stateOf(model);
    const own = updateDoubts(state.coverage.doubts, findEdits(model, state, built, nowMs));
    const parents = storedParents(manifest, model).map(
      (it) => [it, all.get(it.name) ?? []] as const,
    );
    all.set(model.name, state.version > 0 ? inheritDoubts(model, own, parents, nowMs) : []);
  }
  return all;
}
