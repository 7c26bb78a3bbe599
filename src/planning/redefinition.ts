import type { Doubt } from '../changes/doubt.js';
import type { Model } from '../manifest/manifest.js';
import { accumulates } from '../manifest/traits.js';
import type { BuiltWith, ModelState } from './model-state.js';

/** The fingerprints of models as they were last built, by name. A missing one is not known. */
export type BuiltFingerprints = ReadonlyMap<string, string>;

export function describeBuild({ traits }: Model, built: BuiltFingerprints): BuiltWith {
  const { definition, definitionWithoutVars, stamps, history, views } = traits;
  return {
    definition,
    definitionWithoutVars,
    stamps,
    perRunVar: history.perRunVar,
    history: history.value,
    views: Object.fromEntries([...built].filter(([name]) => views.includes(name))),
  };
}

/** Whether the model's own SQL would now build other rows than it did. */
export function isEdited({ traits, build, fingerprint }: Model, state: ModelState): boolean {
  if (!accumulates(traits) || build.kind === 'snapshot' || state.fingerprint === undefined)
    return false;
  const { builtWith } = state.coverage;
  if (state.fingerprint === fingerprint) return false;
  if (builtWith?.definition === undefined) return true;
  // The value of a var that is given for each run is no part of the model.
  if (builtWith.perRunVar || traits.history.perRunVar)
    return builtWith.definitionWithoutVars !== traits.definitionWithoutVars;
  if (builtWith.stamps?.areGiven || traits.stamps?.areGiven)
    return builtWith.stamps?.definition !== traits.stamps?.definition;
  return builtWith.definition !== traits.definition;
}

/** Edits of the model, and of the views above it, since its rows were built. */
export function findEdits(
  model: Model,
  state: ModelState,
  built: BuiltFingerprints,
  nowMs: number,
): Doubt[] {
  if (!accumulates(model.traits) || model.build.kind === 'snapshot') return [];
  const views = Object.entries(state.coverage.builtWith?.views ?? {})
    .filter(([name, before]) => (built.get(name) ?? before) !== before)
    .map(([name]) => `model:${name}`);
  return [...(isEdited(model, state) ? [undefined] : []), ...views].map((input) => {
    return { level: 'suspect', why: 'redefined', input, sinceMs: nowMs };
  });
}
