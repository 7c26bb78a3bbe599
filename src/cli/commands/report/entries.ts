import type { InputName } from '../../../manifest/build.js';
import type { Manifest, Model, Source, Test } from '../../../manifest/manifest.js';
import type { ModelStatus } from '../status/models.js';

/** A model or a source, with its neighbours. */
export interface Entry {
  readonly id: InputName;
  /** What links call it: a model's name, or a source's id. */
  readonly key: string;
  readonly name: string;
  readonly kind: string;
  readonly node: Model | Source;
  readonly model: Model | undefined;
  /** A source or an ephemeral model has none. */
  readonly status: ModelStatus | undefined;
  readonly reads: Entry[];
  readonly readBy: Entry[];
  readonly tests: Test[];
}

/** Each after what it reads. */
export function listEntries(manifest: Manifest, statuses: readonly ModelStatus[]): Entry[] {
  const statusOf = new Map(statuses.map((status) => [status.name, status]));
  const entries = new Map<InputName, Entry>();
  const inputsOf = (models: readonly string[], sources: readonly string[]) =>
    [
      ...sources.map((name) => `source:${name}` as const),
      ...models.map((name) => `model:${name}` as const),
    ].flatMap((id) => entries.get(id) ?? []);
  for (const node of manifest.sources) {
    const id = `source:${node.name}` as const;
    const own = { id, key: id, name: node.name, kind: 'source', node };
    entries.set(id, {
      ...own,
      model: undefined,
      status: undefined,
      reads: [],
      readBy: [],
      tests: [],
    });
  }
  for (const model of manifest.models) {
    const { name } = model;
    const status = statusOf.get(name);
    const own = { id: `model:${name}`, key: name, name, node: model, model, status } as const;
    const reads = inputsOf(model.parents, model.sources);
    const entry = { ...own, kind: status?.kind ?? 'ephemeral', reads, readBy: [], tests: [] };
    for (const parent of reads) parent.readBy.push(entry);
    entries.set(own.id, entry);
  }
  for (const test of manifest.tests)
    for (const entry of inputsOf(test.models, test.sources)) entry.tests.push(test);
  return [...entries.values()];
}
