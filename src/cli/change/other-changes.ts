import { InputError } from '../../base/errors.js';
import { hashSettings, hashTest } from '../../manifest/definitions.js';
import type { Manifest, Model } from '../../manifest/manifest.js';
import { findOrphans, keys, type ModelRecord, type Store } from '../../runner/index.js';
import { readEach, storedModels } from '../homes/stored-facts.js';
import { say, warn } from '../output/print.js';

/** The tests that the environment has never run, or has run only as they were before an edit. */
async function findChangedTests(
  store: Store,
  manifest: Manifest,
  records: readonly (ModelRecord | undefined)[],
): Promise<Map<string, 'new' | 'modified'>> {
  const all = [...records, ...(await store.list(keys.gate()))];
  const run = all.flatMap((record) => Object.entries(record?.testsRun ?? {}));
  const [names, hashes] = [
    new Set(run.map(([name]) => name)),
    new Set(run.map((pair) => pair.join())),
  ];
  return new Map(
    manifest.tests.flatMap((test) => {
      if (hashes.has([test.name, hashTest(manifest, test)].join())) return [];
      return [[test.name, names.has(test.name) ? 'modified' : 'new'] as const];
    }),
  );
}

const familyOf = (type: string): string => type.replace(/\(.*/s, '').trim().toUpperCase();

function findBreaks({ code: { contract } }: Model, { builtAs }: ModelRecord): string[] {
  if (!builtAs?.contract) return [];
  if (!contract) return ['its contract is no longer enforced'];
  return builtAs.contract.flatMap(({ name, type, notNull }) => {
    const now = contract.columns.find((column) => column.name === name);
    if (!now) return `${name} is removed`;
    if (familyOf(now.type) !== familyOf(type)) return `${name} changes from ${type} to ${now.type}`;
    return notNull && !now.notNull ? `${name} may now be null` : [];
  });
}

/** As in dbt, a change that would break a contract's readers is an error in a versioned model, and otherwise a warning. */
function checkContractChanges(model: Model, record: ModelRecord): void {
  const breaks = findBreaks(model, record);
  if (breaks.length === 0) return;
  const message = `${model.name} breaks the contract that it was built with: ${breaks.join('; ')}`;
  if (!model.code.version) warn(message);
  else throw new InputError(message, { hint: 'make the change in a new version', at: model });
}

/** What differs from what the environment last ran, other than a model's SQL. */
export async function findOtherChanges(store: Store, manifest: Manifest) {
  const stored = await readEach(storedModels(manifest), async (model) => ({
    model,
    record: (await store.readLeased(keys.model(model.relation))).value ?? {},
  }));
  for (const { model, record } of stored) checkContractChanges(model, record);
  const removed = (await findOrphans(store, manifest)).map(({ model }) => model);
  if (removed.length > 0) say(`Removed or renamed, and no longer built: ${removed.join(', ')}.`);
  const isReconfigured = ({ model, record: { builtAs } }: (typeof stored)[number]) =>
    builtAs !== undefined && builtAs.settings !== hashSettings(manifest, model);
  return {
    reconfigured: stored.filter(isReconfigured).map(({ model }) => model.name),
    tests: await findChangedTests(
      store,
      manifest,
      stored.map(({ record }) => record),
    ),
  };
}
