import type { InputName } from '../../manifest/build.js';
import type { Model } from '../../manifest/manifest.js';
import type { ColumnNeeds } from '../../manifest/traits.js';

const union = (a: readonly string[], b: readonly string[]) => [...new Set([...a, ...b])].sort();

function mergeNeeds(a: ColumnNeeds, b: ColumnNeeds): ColumnNeeds {
  const reads = a.reads === 'all' || b.reads === 'all' ? 'all' : union(a.reads, b.reads);
  return { links: union(a.links, b.links), reads, generated: b.generated };
}

/** Only Tidemark's own writes can be logged: not a hook's, nor the refresh of a dynamic table. */
const canKeepJournal = ({ build, traits }: Model): boolean =>
  traits.unit !== 'nothing' && build.kind !== 'dynamic_table' && !traits.hookWrites;

/** Gives a journal to each model whose changes a reader follows. */
export function withJournals(models: readonly Model[]): Model[] {
  const needs = new Map<InputName, ColumnNeeds>();
  for (const input of models.flatMap(({ traits }) => traits.inputs)) {
    if (input.readings.length === 0) continue;
    needs.set(input.name, mergeNeeds(needs.get(input.name) ?? input, input));
  }
  return models.map((model) => {
    const journal = needs.get(`model:${model.name}`);
    if (!journal || !canKeepJournal(model)) return model;
    return { ...model, traits: { ...model.traits, journal } };
  });
}
