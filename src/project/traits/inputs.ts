import type { InputName } from '../../manifest/build.js';
import type { Manifest } from '../../manifest/manifest.js';
import { quoteName } from '../../sql-text/quoting.js';
import type { WatchedInput } from '../../manifest/traits.js';
import { nodesOf } from '../../render/lookup.js';
import type { InputAnalysis } from '../../analysis/proofs/reach/claim.js';
import type { Analyst } from './analyst.js';
import { readColumns } from './identity.js';
import { inputNamed, type Lineage, resolveSeed } from './lineage.js';

type LoadTime = NonNullable<WatchedInput['loadedAt']>;

/** Each input's own `loaded_at_field`, or else the column behind that of a view on the way. */
export async function findLoadTimes(
  manifest: Manifest,
  analyst: Analyst,
  { views, inputs }: Lineage,
): Promise<Map<InputName, LoadTime>> {
  const times = new Map<InputName, LoadTime>();
  for (const name of inputs) {
    const own = inputNamed(manifest, name)?.loadedAt ?? findSeededSource(manifest, name)?.loadedAt;
    if (own) times.set(name, own);
  }
  for (const view of views.flatMap((name) => nodesOf(manifest).models.get(name) ?? [])) {
    if (!view.loadedAt || times.size === inputs.length) continue;
    for (const { input, field } of await analyst.traceLoadTimes(view, view.loadedAt.field)) {
      if (!times.has(input)) times.set(input, { field, overlapMs: view.loadedAt.overlapMs });
    }
  }
  return times;
}

/** A seed's times are often declared on the source that names its table. */
function findSeededSource(manifest: Manifest, name: InputName) {
  if (nodesOf(manifest).models.get(name.slice('model:'.length))?.type !== 'seed') return undefined;
  return manifest.sources.find((source) => resolveSeed(manifest, `source:${source.name}`) === name);
}

/** Where the model's event time does not come from the input, the input's own stands in. */
export function withOwnTime(manifest: Manifest, input: InputAnalysis): InputAnalysis {
  if (input.time !== undefined) return input;
  const { name, links, reads } = input;
  const time = inputNamed(manifest, name)?.eventTime ?? findSeededSource(manifest, name)?.eventTime;
  const [column] = readColumns(time) ?? [];
  if (column === undefined) return input;
  const withColumn = (names: readonly string[]) => [...new Set([...names, column])].sort();
  return {
    ...input,
    links: withColumn(links),
    reads: reads === 'all' ? reads : withColumn(reads),
    time: quoteName(column),
  };
}
