import { lastFailedRun, retryOf, selectFor } from '../../runner/index.js';
import { withDeferral } from '../change/prepare.js';
import type { Command } from '../context.js';
import { say } from '../output/print.js';
import { reportRuns } from '../output/runs.js';

export default (async (context, [named]) => {
  // The run says which vars to compile with, and reading it needs no models.
  const store = await context.store();
  const run =
    named === undefined
      ? await lastFailedRun({ store })
      : (await retryOf({ store }, named)).original;
  if (!run) {
    say('No run has failed, so there is nothing to retry.');
    return reportRuns(context, []);
  }
  const { request } = run;
  const { manifest } = await context.compile(
    context.settings().environment.aws ? undefined : request.vars,
  );
  // A deployed stack selects among its own models, which these need not match.
  const models =
    context.deferTo === undefined && !context.state?.defers
      ? []
      : selectFor(manifest, request).models;
  const home = await context.home(await withDeferral(context, manifest, models, request.pipeline));
  return reportRuns(context, await home.start({ retry: run.id }));
}) satisfies Command;
