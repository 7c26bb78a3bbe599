import type { Model, Test } from '../../manifest/manifest.js';
import { inOrder } from './order.js';

/**
 * Gives each test the model that runs it, and that model the others to wait for. A test's `owner`
 * is a wish, granted unless another of its models must come later. `models` have parents first.
 */
export function withOwners(models: readonly Model[], tests: readonly Test[]) {
  const waits = new Map(models.map((it) => [it.name, new Set([...it.parents, ...it.after])]));
  const position = new Map(models.map(({ name }, index) => [name, index]));
  const ephemeral = new Map(
    models.filter(({ build }) => build.kind === 'ephemeral').map((it) => [it.name, it]),
  );
  const owned = tests.map((written): Test => {
    const test = throughEphemeral(written, ephemeral);
    // An ephemeral model is never built, so it can run nothing.
    const built = test.models.filter((name) => !ephemeral.has(name));
    const before = built.length > 1 ? allBefore(waits, built) : new Set<string>();
    const last = built
      .filter((name) => !before.has(name))
      .sort((a, b) => (position.get(a) ?? 0) - (position.get(b) ?? 0));
    const owner = last.find((it) => it === test.owner) ?? last.at(-1) ?? firstReader(models, test);
    if (owner !== undefined) {
      // Nothing here waits for the owner, so these edges close no cycle.
      for (const name of built) if (name !== owner) waits.get(owner)?.add(name);
    }
    return owner === test.owner ? test : { ...test, owner, scope: 'table', uniqueOn: undefined };
  });
  const waiting = models.map((model) => {
    const after = [...(waits.get(model.name) ?? [])].filter((it) => !model.parents.includes(it));
    return after.length > 0 ? { ...model, after } : model;
  });
  return { models: inOrder(waiting), tests: owned };
}

/** The test with all that its ephemeral models read. */
function throughEphemeral(test: Test, ephemeral: ReadonlyMap<string, Model>): Test {
  const [models, sources] = [new Set(test.models), new Set(test.sources)];
  let rereadsOwner = false;
  for (const name of models) {
    const inlined = ephemeral.get(name);
    for (const parent of inlined?.parents ?? []) models.add(parent);
    for (const source of inlined?.sources ?? []) sources.add(source);
    rereadsOwner ||= inlined?.parents.some((parent) => parent === test.owner) ?? false;
  }
  const reach = { ...test, models: [...models], sources: [...sources] };
  // Through the ephemeral model it needs the owner's old rows too.
  return rereadsOwner ? { ...reach, scope: 'table', uniqueOn: undefined } : reach;
}

/** For a test that reads only ephemeral models and sources: the first built model that uses one. */
function firstReader(models: readonly Model[], test: Test): string | undefined {
  if (test.models.length === 0) return undefined;
  const reached = new Set([test.owner ?? test.models[0]]);
  for (const { name, parents, build } of models) {
    if (!parents.some((parent) => reached.has(parent))) continue;
    if (build.kind !== 'ephemeral') return name;
    reached.add(name);
  }
  return undefined;
}

function allBefore(waits: ReadonlyMap<string, ReadonlySet<string>>, names: readonly string[]) {
  const before = new Set(names.flatMap((name) => [...(waits.get(name) ?? [])]));
  for (const name of before) for (const earlier of waits.get(name) ?? []) before.add(earlier);
  return before;
}
