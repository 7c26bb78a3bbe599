import { assetsOfTable } from '../../triggers/assets.js';
import { testsOwnedBy } from '../../manifest/gates.js';
import { graphOf, isTransparent, modelsNamed, reach } from '../../manifest/graph.js';
import { hash } from '../../base/hash.js';
import type { Model } from '../../manifest/manifest.js';
import { wantedRange } from '../../planning/batch-ranges.js';
import { findBatching } from '../../manifest/manifest.js';
import type { Ports } from '../ports/ports.js';
import { type ModelRecord, type Run } from '../records/records.js';
import { keys } from '../records/keys.js';

export const skipsUnchanged = ({ manifest }: Ports, { request }: Run): boolean =>
  request.kind === 'run' &&
  !request.fullRefresh &&
  !request.allowRemoval &&
  manifest.pipelines.some(({ name, skipUnchanged }) => name === request.pipeline && skipUnchanged);

/** Whether the model's last run, by its settled record, left nothing for one with this signature. */
export const isUnchanged = ({ last, state }: ModelRecord, signature: string | undefined): boolean =>
  signature !== undefined &&
  signature === last?.signature &&
  !state?.coverage.stale.length &&
  !state?.coverage.owed.length;

/**
 * Stands for everything that decides a model's rows, as far as is known without the warehouse. It
 * is `undefined` when something could have changed unseen: the clock, or a source with no asset.
 */
export async function signatureOf(
  { manifest, store }: Ports,
  model: Model,
  nowMs: number,
): Promise<string | undefined> {
  const graph = graphOf(manifest);
  const seesThrough = (other: Model) => other === model || isTransparent(other);
  // What its tests read decides their verdicts.
  const tests = testsOwnedBy(manifest, model.name);
  const near = modelsNamed(
    graph,
    reach([model.name, ...tests.flatMap(({ models }) => models)], (name) =>
      modelsNamed(graph, [name])
        .filter(seesThrough)
        .flatMap(({ parents }) => parents),
    ),
  );
  const readers = near.filter(seesThrough);
  const stored = near.filter((other) => !seesThrough(other));
  // Snowflake refreshes a table with a lag by itself.
  const selfRefreshing = stored.some(
    ({ build }) => build.kind === 'dynamic_table' && build.targetLag !== undefined,
  );
  if (selfRefreshing || readers.some(({ volatile }) => volatile)) return undefined;
  const assets = [...readers, ...tests]
    .flatMap(({ sources }) => sources.flatMap((name) => graph.sources.get(name) ?? []))
    .map(({ relation }) => assetsOfTable(manifest.pipelines, relation));
  if (assets.some((names) => names.length === 0)) return undefined;

  const updates = await Promise.all(assets.flat().map((asset) => store.read(keys.asset(asset))));
  const parents = await Promise.all(
    stored.map(({ relation }) => store.readLeased(keys.model(relation))),
  );
  if (parents.some(({ settled, value }) => !settled || !value?.state)) return undefined;
  // A view that is edited and not yet built changes its readers' rows only once it is.
  const views = await Promise.all(
    readers
      .filter((other) => other !== model)
      .map(({ relation }) => store.readLeased(keys.model(relation))),
  );
  const batching = findBatching(model);
  return hash(
    JSON.stringify([
      readers.map(({ fingerprint, build, storage }) => [fingerprint, build, storage]),
      views.map(({ value }) => value?.built?.fingerprint),
      updates.map((update) => [update?.value.birth, update?.value.version]),
      parents.map(({ value }) => [
        value?.state?.birth,
        value?.state?.version,
        value?.state?.definition && value.built?.runId,
      ]),
      batching && wantedRange(batching, nowMs).endMs,
      ...tests,
    ]),
  );
}
