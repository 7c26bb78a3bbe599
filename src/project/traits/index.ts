import { hash } from '../../core/hash.js';
import type { Manifest, Model } from '../../core/manifest.js';
import { withoutLayout } from '../../core/sql-lexer.js';
import type { Traits, WatchedInput } from '../../core/traits.js';
import { portable } from '../fingerprint.js';
import type { Linked } from '../link.js';
import type { Project } from '../project.js';
import { decideHistory, findOwnSetting } from './history.js';
import { withJournals } from './journals.js';
import { inputNamed, traceLineages } from './lineage.js';
import { PENDING_TRAITS } from './pending.js';
import { findDeclaredKey, findOrder, findUnit } from './unit.js';

/** The manifest's models, each with its traits. */
export function withTraits(
  _project: Project,
  manifest: Manifest,
  renders: ReadonlyMap<string, Linked>,
): Promise<Model[]> {
  const lineages = traceLineages(manifest);
  const models = manifest.models.map((model): Model => {
    const { first, later } = renders.get(model.name) ?? {};
    const { views = [], inputs = [] } = lineages.get(model.name) ?? {};
    const unit = findUnit(model.build);
    const ownReason = findOwnSetting(model.build);
    const evidence = { ownReason, perRunVar: undefined, insertOnly: false };
    const history = decideHistory(model, manifest.history, evidence);
    const follows = unit !== 'nothing' && unit !== 'table' && history.value !== 'own';
    const scopeKey = findDeclaredKey(model);
    const definition = hash(JSON.stringify([first && withoutLayout(portable(first)), scopeKey]));
    const watch = (name: WatchedInput['name'], index: number): WatchedInput => ({
      name,
      links: [],
      reads: 'all',
      loadedAt: inputNamed(manifest, name)?.loadedAt,
      readings: follows
        ? [{ driving: index === 0, reach: { kind: 'all', why: 'its query is not analysed' } }]
        : [],
    });
    const traits: Traits = {
      ...PENDING_TRAITS,
      unit,
      order: findOrder(model.build, later?.reading.self ?? false),
      history,
      definition,
      definitionWithoutVars: definition,
      views,
      inputs: unit === 'nothing' ? [] : inputs.map(watch),
      rows: follows
        ? { scopeKey, rowByRow: false, passes: [], passesAll: [], ownQueryIsExact: false }
        : undefined,
    };
    return { ...model, traits };
  });
  return Promise.resolve(withJournals(models));
}
