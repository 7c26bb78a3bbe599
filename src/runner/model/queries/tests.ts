import { modelAsset } from '../../../triggers/assets.js';
import type { InputName } from '../../../manifest/build.js';
import type { Manifest, Test } from '../../../manifest/manifest.js';
import type { RenderedTest } from '../../../statements/tests/test-steps.js';
import type { RenderOptions } from '../../../render/contract.js';
import { renderTest } from '../../../render/index.js';
import type { BuildPlan } from '../../records/build-plan.js';
import type { BuildContext } from '../context.js';

/** What the tests read in place of the model. */
export interface Judged {
  readonly table: string;
  /** Absent when the whole table is new. */
  readonly newRows?: string | undefined;
  /** Tests of the whole table wait for the last batch. */
  readonly last: boolean;
}

const owned = new WeakMap<Manifest, ReadonlyMap<string | undefined, Test[]>>();

function testsOwnedBy(manifest: Manifest, model: string): readonly Test[] {
  let byOwner = owned.get(manifest);
  if (!byOwner) {
    const made = new Map<string | undefined, Test[]>();
    for (const test of manifest.tests)
      made.set(test.owner, [...(made.get(test.owner) ?? []), test]);
    owned.set(manifest, (byOwner = made));
  }
  return byOwner.get(model) ?? [];
}

export async function testsOf(
  context: BuildContext,
  plan: BuildPlan,
  judged: Judged,
  options: RenderOptions,
): Promise<RenderedTest[]> {
  const { ports, run, model, render } = context;
  const rendered: RenderedTest[] = [];
  for (const test of run.request.skipTests ? [] : testsOwnedBy(ports.manifest, model.name)) {
    const unreadable = test.models.find((name) => plan.existing.unreadable.includes(name));
    if (unreadable !== undefined)
      context.warnings.add(`test ${test.name} did not run, because ${unreadable} is not built`);
    else if (test.scope === 'batch' || judged.last) {
      const inputs = { [modelAsset(model.name) as InputName]: rowsFor(test, judged) };
      rendered.push({ test, sql: await renderTest(render, test, { ...options, inputs }) });
    }
  }
  return rendered;
}

/** `unique` looks at the stored rows too, but only at those that a new row could repeat. */
function rowsFor({ scope, uniqueOn }: Test, { table, newRows }: Judged): string {
  if (scope === 'table' || newRows === undefined) return table;
  if (uniqueOn === undefined) return newRows;
  return `(select * from ${table} where (${uniqueOn}) in (select ${uniqueOn} from ${newRows} as tidemark_new))`;
}
