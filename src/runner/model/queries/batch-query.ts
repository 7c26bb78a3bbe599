import type { Batching } from '../../../manifest/build.js';
import { explain, ModelError } from '../../../base/errors.js';
import type { Interval } from '../../../time/intervals.js';
import { takeUnits } from '../../../planning/batch-ranges.js';
import type { Rendered, RenderOptions } from '../../../render/contract.js';
import { renderModel } from '../../../render/index.js';
import { prepareSession } from './hooks.js';
import { isBatched, type BuildPlan } from '../../records/build-plan.js';
import { columnsKey, describeQuery, renderQuery } from './query.js';
import { isPermanentError } from '../permanent-error.js';
import type { BuildContext } from '../context.js';

type Renderer = Pick<BuildContext, 'render' | 'model'>;
type Sliced = RenderOptions & { readonly window: Interval };

/** This batch has no query that could be sent, and others may have. */
export class BatchError extends ModelError {
  constructor(
    readonly window: Interval,
    cause: Error,
  ) {
    super(explain(cause), { cause });
  }
}

/** Renders without effect. There is no query if the template fails or asks the warehouse. */
async function renderApart({ render, model }: Renderer, options: RenderOptions) {
  const seen = { questions: 0 };
  const said: Parameters<typeof render.say>[] = [];
  const refuse = () => {
    seen.questions++;
    return Promise.reject(new Error('only a batch whose turn it is may ask the warehouse'));
  };
  const apart = {
    ...render,
    warehouse: { query: refuse, inspect: refuse },
    say: (...message: Parameters<typeof render.say>) => {
      said.push(message);
    },
  };
  const rendered = await renderModel(apart, model, options).catch(() => undefined);
  return { rendered: seen.questions === 0 ? rendered : undefined, said };
}

/**
 * A batch's query, before the batches ahead of it have run. A template that asks the warehouse
 * would get a stale answer, so it is left for its own turn. So is one that fails, or has something to say.
 */
export async function renderAhead(
  context: Renderer,
  options: RenderOptions,
): Promise<Rendered | undefined> {
  const { rendered, said } = await renderApart(context, options);
  return said.length === 0 ? rendered : undefined;
}

/**
 * One query for several microbatches, if it is the one that was proved. A question under
 * `if execute` is hidden from the proof, and its answer for all of them holds for none alone.
 */
export async function renderCombined(
  context: Pick<BuildContext, 'render' | 'model' | 'session' | 'prepared'>,
  provedShape: string | undefined,
  options: RenderOptions,
): Promise<Rendered | undefined> {
  const { rendered, said } = await renderApart(context, options);
  if (rendered?.shape === undefined || rendered.shape !== provedShape) return undefined;
  for (const message of said) context.render.say(...message);
  await prepareSession(context, rendered.header, options);
  return rendered;
}

/** A template that compiled and fails now may do so for this batch only. */
export async function renderBatch(context: BuildContext, options: Sliced): Promise<Rendered> {
  try {
    return await renderQuery(context, options);
  } catch (error) {
    const { window } = options;
    throw isPermanentError(error) && window.startMs < window.endMs
      ? new BatchError(window, error)
      : error;
  }
}

/** A query that the warehouse refuses stops the model, unless the next batch has another. */
export async function describeBatch(
  context: BuildContext,
  plan: BuildPlan,
  batching: Batching,
  { rendered, options, rest }: { rendered: Rendered; options: Sliced; rest: Interval | undefined },
): ReturnType<typeof describeQuery> {
  try {
    return await describeQuery(context, plan, rendered);
  } catch (error) {
    const { window } = options;
    if (!isPermanentError(error) || window.startMs === window.endMs) throw error;
    const following = rest ?? plan.tasks.slice(1).find((action) => action.kind === 'slice')?.range;
    const next =
      following &&
      (await renderApart(context, { ...options, window: takeUnits(batching, following, 1)[0] }));
    const keyOf = (query: Rendered) => columnsKey(context.model, plan.hasRows, query);
    const isOwn = next?.rendered
      ? keyOf(next.rendered) !== keyOf(rendered)
      : rendered.shape === undefined;
    throw isOwn ? new BatchError(window, error) : error;
  }
}

/** The plan with no batches combined, for when the SQL at run time is not the SQL that was proved. */
export const oneByOne = (plan: BuildPlan): BuildPlan => ({
  ...plan,
  tasks: plan.tasks.map((action) => (isBatched(action) ? { ...action, unitsMax: 1 } : action)),
});
