import { explain, TransientError } from '../../../base/errors.js';
import type { Manifest } from '../../../manifest/manifest.js';
import { isPermanentError, recentRuns, type RunSummary, summarize } from '../../../runner/index.js';
import { type Advice, adviseProject } from '../advise/project-advice.js';
import type { Context } from '../../context.js';
import { isMeasurable, type Lateness, measureLateness } from '../lateness/measure.js';
import { statusOf } from '../status/index.js';
import { readEach, readFacts } from '../../homes/stored-facts.js';
import type { Status } from '../status/text.js';

const RUNS_MAX = 50;

export interface Report extends Status {
  /** Newest first. */
  readonly history: readonly RunSummary[];
  /** Null when the warehouse was not asked. */
  readonly lateness: readonly Lateness[] | null;
  readonly advice: Advice | null;
  /** What could not be found out. */
  readonly warnings: readonly string[];
}

/** A warehouse that is down costs the page its lateness, and never the rest: that is when it is wanted. */
export async function gatherReport(
  context: Context,
  manifest: Manifest,
  { stateOnly }: { readonly stateOnly: boolean },
): Promise<Report> {
  const [store, nowMs] = [await context.store(), context.clock.nowMs()];
  const status = statusOf(await readFacts(store, manifest, nowMs), manifest.models);
  const runs = (await recentRuns({ store }, RUNS_MAX)).filter(({ request }) => !request.dryRun);
  const history = await readEach(runs, (run) => summarize({ store, manifest }, run));

  const warnings: string[] = [];
  const without = (what: string) => (error: unknown) => {
    if (!isPermanentError(error) && !(error instanceof TransientError)) throw error;
    warnings.push(`${what}: ${explain(error)}`);
    return undefined;
  };
  const connect = async () => {
    const opened = await context.warehouse();
    return {
      capabilities: opened.capabilities,
      session: await opened.open({ tag: { kind: 'report' } }),
    };
  };
  const warehouse = stateOnly
    ? undefined
    : await connect().catch(without('the warehouse could not be reached'));
  try {
    const lateness: Lateness[] = [];
    for (const input of manifest.sources.filter(isMeasurable)) {
      const measured =
        warehouse &&
        (await measureLateness(warehouse.session, { manifest, input, nowMs }).catch(
          without(`the lateness of ${input.name} is not known`),
        ));
      if (measured) lateness.push(measured);
    }
    const advice = await adviseProject({ manifest, nowMs, warehouse }).catch(
      without('there is no advice'),
    );
    return {
      ...status,
      history,
      lateness: warehouse ? lateness : null,
      advice: advice ?? null,
      warnings,
    };
  } finally {
    await warehouse?.session.close();
  }
}
