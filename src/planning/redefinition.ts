import type { Doubt } from '../changes/doubt.js';
import { hashViews, keepHashes } from '../manifest/column-lineage.js';
import type { Model } from '../manifest/manifest.js';
import { accumulates } from '../manifest/traits.js';
import { type ChangedColumns, findEditedColumns, mergeChanges } from './column-changes.js';
import type { BuiltWith, ModelState } from './model-state.js';

/** The fingerprints of models as they were last built, by name. A missing one is not known. */
export type BuiltFingerprints = ReadonlyMap<string, string>;

/** A lineage looks through views, so it holds only once they are built as the project has them. */
const findLineage = ({ traits: { lineage, views } }: Model, built: BuiltFingerprints) =>
  lineage?.views === hashViews(views, (name) => built.get(name)) ? lineage : undefined;

export function describeBuild(model: Model, built: BuiltFingerprints): BuiltWith {
  const { traits } = model;
  const lineage = findLineage(model, built);
  const { definition, definitionWithoutVars, stamps, history, views } = traits;
  return {
    definition,
    definitionWithoutVars,
    stamps,
    columns: lineage && keepHashes(lineage),
    perRunVar: history.perRunVar,
    history: history.value,
    views: Object.fromEntries([...built].filter(([name]) => views.includes(name))),
  };
}

/** Whether the model's own SQL would now build other rows than it did. */
export const isEdited = (model: Model, state: ModelState): boolean =>
  isRewritten(model, state) &&
  findEditedColumns(state.coverage.builtWith?.columns, model.traits.lineage).length > 0;

function isRewritten({ traits, build, fingerprint }: Model, state: ModelState): boolean {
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
  const { builtWith, doubts } = state.coverage;
  const doubt = (input: string | undefined, edited: ChangedColumns): Doubt[] => {
    if (edited.length === 0) return [];
    // Rows that were written under an earlier edit stay in doubt, even if this one takes it back.
    const earlier = doubts.find((it) => it.why === 'redefined' && it.input === input);
    const columns = mergeChanges(edited, earlier ? (earlier.columns ?? 'all') : []);
    const found = { level: 'suspect', why: 'redefined', input, sinceMs: nowMs } as const;
    return [columns === 'all' ? found : { ...found, columns }];
  };
  const views = Object.entries(builtWith?.views ?? {})
    .filter(([name, before]) => (built.get(name) ?? before) !== before)
    .flatMap(([name]) =>
      doubt(`model:${name}`, findEditedColumns(builtWith?.columns, findLineage(model, built))),
    );
  const own = isRewritten(model, state)
    ? findEditedColumns(builtWith?.columns, model.traits.lineage)
    : [];
  return [...doubt(undefined, own), ...views];
}

/** The state once every stored row has its value of the `filled` columns. Edits of others stay in doubt. */
export function settleFilled(
  model: Model,
  state: ModelState,
  built: BuiltFingerprints,
  filled: readonly string[],
): ModelState {
  const { coverage } = state;
  const isSettled = ({ why, columns }: Doubt) =>
    why === 'redefined' && columns?.every((name) => filled.includes(name)) === true;
  const edits = [...coverage.doubts, ...findEdits(model, state, built, 0)];
  if (!coverage.builtWith || edits.some((it) => it.why === 'redefined' && !isSettled(it)))
    return state;
  const { history, perRunVar } = coverage.builtWith;
  return {
    ...state,
    fingerprint: model.fingerprint,
    coverage: {
      ...coverage,
      doubts: coverage.doubts.filter((doubt) => !isSettled(doubt)),
      builtWith: { ...describeBuild(model, built), history, perRunVar },
    },
  };
}
