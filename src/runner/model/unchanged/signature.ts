// A signature stands for all that a build read. While it is equal, the build would do nothing new.
import { hash } from '../../../base/hash.js';
import { levelShown } from '../../../changes/doubt.js';
import { hashTest } from '../../../manifest/definitions.js';
import { testsOwnedBy } from '../../../manifest/gates.js';
import { findBatching, type Model } from '../../../manifest/manifest.js';
import { wantedRange } from '../../../planning/batch-ranges.js';
import { storedParents } from '../../../planning/doubts.js';
import type { CatalogEntry } from '../../../sql-text/catalog.js';
import { qualified, type Relation } from '../../../sql-text/quoting.js';
import { assetsOfTable } from '../../../triggers/assets.js';
import { keys } from '../../records/keys.js';
import { testsInRun } from '../../records/test-selection.js';
import type { BuildContext } from '../context.js';
import { builtViews, findDependencies, type Reads } from './dependencies.js';

export interface Signature {
  readonly rows: string;
  /** Empty when its tests must run again. */
  readonly tests: string;
  /** Of the model's own table or view, as the build left it. */
  readonly own: string;
}

export const printSignature = ({ rows, tests, own }: Signature): string =>
  [rows, tests, own].join(' ');

export function readSignature(text = ''): Signature {
  const [rows = '', tests = '', own = ''] = text.split(' ');
  return { rows, tests, own };
}

/** It moves whenever the object is written or replaced. */
export const markOf = (entry: CatalogEntry | undefined): string | undefined =>
  entry?.kind === 'view' ? entry.identity : entry?.token;

/** As things stand in `entries`. Absent when something that it reads could have changed unseen. */
export async function signModel(
  context: BuildContext,
  entries: readonly CatalogEntry[],
): Promise<Signature | undefined> {
  const { ports, run, model } = context;
  const { manifest } = ports;
  const dependencies = findDependencies(manifest, model);
  if (!dependencies) return undefined;
  const entryOf = (relation: Relation) =>
    entries.find((entry) => qualified(entry.relation) === qualified(relation));

  /** A view that is edited and not yet built reads other tables than the manifest says. */
  async function describeReads({ views, tables }: Reads, needsRows: boolean) {
    for (const { relation, fingerprint } of builtViews(views)) {
      const { value } = await ports.store.readLeased(keys.model(relation));
      if (value?.built?.fingerprint !== fingerprint) return undefined;
    }
    const found = [...builtViews(views).map(({ relation }) => relation), ...tables].map(entryOf);
    const isWatched = tables.every((relation) => entryOf(relation)?.token !== undefined);
    if (found.includes(undefined) || (needsRows && !isWatched)) return undefined;
    return found.map((entry) => [entry?.relation, entry?.columns, needsRows && markOf(entry)]);
  }

  // A view holds no rows, so only its inputs' columns can make it wrong.
  const isView = model.build.kind === 'view';
  const inputs = await describeReads(dependencies.rows, !isView);
  if (!inputs) return undefined;
  const pending = isView ? [] : await describePending(context, dependencies.rows.tables);
  const tests = testsInRun(manifest, run.request, testsOwnedBy(manifest, model.name));
  const tested = dependencies.tests && (await describeReads(dependencies.tests, true));
  const definitions = tests.map((test) => hashTest(manifest, test));
  return {
    rows: hash(JSON.stringify([describeModel(model), inputs, pending])),
    tests: tested ? hash(JSON.stringify([definitions, tested])) : '',
    own: markOf(entryOf(model.relation)) ?? '',
  };
}

/** The fingerprint stands for its SQL, so that layout and comments do not count. */
const describeModel = ({ fingerprint, build, storage, traits, code }: Model): unknown => [
  fingerprint,
  build,
  storage,
  traits,
  { ...code, body: undefined },
];

/** What can give it work though no input has changed: a new batch, an event's range, a parent's doubts. */
async function describePending(
  { ports: { manifest, store }, model, request }: BuildContext,
  tables: readonly Relation[],
): Promise<unknown[]> {
  const batching = findBatching(model);
  const pending: unknown[] = [batching && wantedRange(batching, request.nowMs).endMs];
  for (const asset of tables.flatMap((table) => assetsOfTable(manifest.pipelines, table)))
    pending.push((await store.read(keys.asset(asset)))?.value.changes.at(-1));
  for (const { relation, traits } of storedParents(manifest, model)) {
    const { state } = (await store.readLeased(keys.model(relation))).value ?? {};
    pending.push(state?.coverage.doubts.map((doubt) => levelShown(doubt, traits.history)));
  }
  return pending;
}
