import { isRoot, namedRanges } from '../../planning/build-request.js';
import { type BuildPlan, writesRows } from '../records/build-plan.js';
import type { BuildContext } from '../model/context.js';

/** The models that a run would or might write. Which rows, only the run can tell. */
export type Writers = Set<string>;

/** Adds the model to the writers, and gives the parents whose new rows may add to its work. */
export function noteWrites(
  writers: Writers,
  { model, request }: BuildContext,
  plan: BuildPlan,
): string[] {
  const isRanged = namedRanges(request) !== undefined && isRoot(request);
  const mayFollow = model.traits.inputs
    .filter(({ readings }) => readings.length > 0 && plan.mode === 'extend' && !isRanged)
    .flatMap(({ name }) => (name.startsWith('model:') ? name.slice('model:'.length) : []))
    .filter((parent) => writers.has(parent));
  if (mayFollow.length > 0 || plan.tasks.some(writesRows)) writers.add(model.name);
  return mayFollow;
}
