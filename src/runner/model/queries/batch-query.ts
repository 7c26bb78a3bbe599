import type { Slicing } from '../../../manifest/build.js';
import { explain, ModelError } from '../../../base/errors.js';
import type { Interval } from '../../../time/intervals.js';
import { takeUnits } from '../../../planning/batch-ranges.js';
import type { Rendered, RenderOptions } from '../../../render/contract.js';
import { renderModel } from '../../../render/index.js';
import { prepareSession } from './hooks.js';
import { isBatched, type Job } from '../../records/build-plan.js';
import { columnsKey, describeQuery, renderQuery } from './query.js';
import { isVerdict } from '../permanent-error.js';
import type { Work } from '../context.js';

type Renderer = Pick<Work, 'render' | 'model'>;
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
  work: Renderer,
  options: RenderOptions,
): Promise<Rendered | undefined> {
  const { rendered, said } = await renderApart(work, options);
  return said.length === 0 ? rendered : undefined;
}

/**
 * One query for several microbatches, if it is the one that was proved. A question under
 * `if execute` is hidden from the proof, and its answer for all of them holds for none alone.
 */
export async function renderCombined(
  work: Pick<Work, 'render' | 'model' | 'session' | 'prepared'>,
  provedShape: string | undefined,
  options: RenderOptions,
): Promise<Rendered | undefined> {
  const { rendered, said } = await renderApart(work, options);
  if (rendered?.shape === undefined || rendered.shape !== provedShape) return undefined;
  for (const message of said) work.render.say(...message);
  await prepareSession(work, rendered.header, options);
  return rendered;
}

/** A template that compiled and fails now may do so for this batch only. */
export async function renderBatch(work: Work, options: Sliced): Promise<Rendered> {
  try {
    return await renderQuery(work, options);
  } catch (error) {
    const { window } = options;
    throw isVerdict(error) && window.startMs < window.endMs ? new BatchError(window, error) : error;
  }
}

/** A query that the warehouse refuses stops the model, unless the next batch has another. */
export async function describeBatch(
  work: Work,
  job: Job,
  slicing: Slicing,
  { rendered, options, rest }: { rendered: Rendered; options: Sliced; rest: Interval | undefined },
): ReturnType<typeof describeQuery> {
  try {
    return await describeQuery(work, job, rendered);
  } catch (error) {
    const { window } = options;
    if (!isVerdict(error) || window.startMs === window.endMs) throw error;
    const following = rest ?? job.tasks.slice(1).find((task) => task.kind === 'slice')?.range;
    const next =
      following &&
      (await renderApart(work, { ...options, window: takeUnits(slicing, following, 1)[0] }));
    const keyOf = (query: Rendered) => columnsKey(work.model, job.hasRows, query);
    const isOwn = next?.rendered
      ? keyOf(next.rendered) !== keyOf(rendered)
      : rendered.shape === undefined;
    throw isOwn ? new BatchError(window, error) : error;
  }
}

/** The job with no batches combined, for when the SQL at run time is not the SQL that was proved. */
export const oneByOne = (job: Job): Job => ({
  ...job,
  tasks: job.tasks.map((task) => (isBatched(task) ? { ...task, unitsMax: 1 } : task)),
});
