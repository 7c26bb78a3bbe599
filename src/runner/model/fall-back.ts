// What is tried when a script fails in the part that Tidemark added to the model's own query.
import { updateDoubts } from '../../changes/doubt.js';
import { type FollowPlan, withoutReach } from '../../planning/follow.js';
import { type BuildPlan, dropFirstAction } from '../records/build-plan.js';
import type { BuildContext } from './context.js';

const TIMED_OUT = /timeout|timed out/i;

/** The plan with a first action that does less, if there is one. */
export function fallBack(
  context: BuildContext,
  plan: BuildPlan,
  message: string,
): BuildPlan | undefined {
  const [action] = plan.tasks;
  if (!action || !('follow' in action) || !action.follow) return undefined;
  const { follow } = action;
  // Tracing a change can fail on a row that the model filters out. A whole comparison does not.
  const isTraced = follow.plan.reads.some(({ isReachSound }) => isReachSound);
  if (isTraced && follow.plan.isAffordable && !TIMED_OUT.test(message)) {
    const untraced = { ...follow, plan: withoutReach(follow.plan) };
    return dropFirstAction(plan, { ...action, follow: untraced });
  }
  if (action.kind !== 'increment' || context.model.traits.history.value === 'mirror')
    return undefined;
  // A bad row that the model's own query never reads must not hold back the rows that it does.
  const alone = dropFirstAction(plan, { ...action, follow: undefined });
  if (onlyTakesBaseline(follow.plan))
    return { ...alone, coverage: follow.coverage, shadows: follow.shadows };
  const doubt = { level: 'suspect', why: 'query-fails', sinceMs: context.request.nowMs } as const;
  const { coverage } = plan;
  return { ...alone, coverage: { ...coverage, doubts: updateDoubts(coverage.doubts, [doubt]) } };
}

const onlyTakesBaseline = ({ reads, ranges, everywhere }: FollowPlan): boolean =>
  reads.length + ranges.length === 0 && everywhere?.hold === 'adopted';
