import { keepHashes } from '../../manifest/column-lineage.js';
import type { Model } from '../../manifest/manifest.js';
import type { Ports } from '../ports/ports.js';
import { update } from '../ports/store.js';
import { type BuiltTable, builtTableKey } from '../records/built-tables.js';

/** Lists the model's table for `drop --orphans`, with what `plan` compares an edit against. */
export async function noteBuiltTable(
  ports: Ports,
  { name, relation, traits }: Model,
  outcome: 'built' | 'undone' | 'failed',
): Promise<void> {
  const built = traits.lineage && { ...keepHashes(traits.lineage), views: traits.lineage.views };
  await update(ports, builtTableKey(relation), (stored) => {
    const lineage = { built, undone: undefined, failed: stored?.lineage }[outcome];
    const next: BuiltTable = { model: name, relation, lineage };
    return JSON.stringify(next) === JSON.stringify(stored) ? undefined : next;
  });
}
