import type { Owed } from '../../changes/change.js';
import { ModelError } from '../../base/errors.js';
import type { Interval } from '../../time/intervals.js';
import { qualified } from '../../sql-text/quoting.js';
import { decide, policyFor } from '../../planning/decide.js';
import { dueTime, type BuildPlan, writesRows } from '../records/build-plan.js';
import type { Survey } from '../model/survey.js';
import type { BuildContext } from '../model/context.js';

/** By input: the batches that the run will write again for changed rows. No journal has them yet. */
export type RedoneTime = Map<string, readonly Interval[]>;

export function noteRedoneTime(redone: RedoneTime, { model }: BuildContext, plan: BuildPlan): void {
  const tasks = plan.tasks.filter((action) => action.kind === 'owed');
  redone.set(`model:${model.name}`, dueTime({ ...plan, tasks }));
}

/** The model as the run will find it, owing the batches that its parents will have redone. */
export function owingRedoneTime(
  redone: RedoneTime,
  { model }: BuildContext,
  found: Survey,
): Survey {
  const { state } = found;
  const change = {
    kind: 'update',
    driving: true,
    cause: 'routine',
    isBeforeHorizon: false,
  } as const;
  const effect = decide(policyFor(model), change);
  if (!effect || model.traits.unit !== 'batch') return found;
  const coming = model.traits.inputs.flatMap(({ name, readings }, input): Owed[] => {
    const ranges = redone.get(name) ?? [];
    const isReached = ranges.length > 0 && readings.some(({ driving }) => driving);
    return isReached ? [{ ...effect, input, ranges }] : [];
  });
  const coverage = { ...state.coverage, owed: [...state.coverage.owed, ...coming] };
  return { ...found, state: { ...state, coverage } };
}

/** A source that the model has read before, and that is gone, would fail its query. */
export async function checkSources(
  { model, session }: BuildContext,
  plan: BuildPlan,
): Promise<void> {
  const relations = model.traits.inputs
    .filter(({ name }) => name.startsWith('source:') && plan.mode === 'extend')
    .flatMap(({ name }) => plan.coverage.positions[name]?.relation ?? []);
  if (relations.length === 0 || !plan.tasks.some(writesRows)) return;
  const present = (await session.inspect(relations)).map(({ relation }) => qualified(relation));
  const gone = relations.map(qualified).find((name) => !present.includes(name));
  if (gone !== undefined) throw new ModelError(`its source ${gone} no longer exists`);
}
