import { explain } from '../../base/errors.js';
import { run as runStep } from '../../sql-text/script.js';
import type { ModelResult } from '../../render/contract.js';
import { renderRunHooks } from '../../render/index.js';
import { isPermanentError } from '../model/permanent-error.js';
import { withFailure } from '../model/settle.js';
import { openSessionFor, renderContextFor } from '../model/context.js';
import type { Ports } from '../ports/ports.js';
import type { ProgressItem } from '../model/progress-item.js';
import { type ModelProgress, type Run } from '../records/records.js';
import { keys } from '../records/keys.js';
import { START_HOOKS } from '../records/node-states.js';
import { type StepStatus } from '../records/records.js';

/** `on-run-start` or `on-run-end`. They are outside every transaction, so they run at least once. */
export async function runHooks(ports: Ports, run: Run, file: ProgressItem): Promise<StepStatus> {
  const { progress } = file;
  const session = await openSessionFor(ports, run);
  const warnings = new Set(progress.warnings);
  const fail = (message: string, queryId?: string) =>
    file.finish({ ...withFailure(progress, { message, queryId }), status: 'failed' });
  try {
    let queryId = progress.flight?.queryId;
    if (queryId === undefined) {
      const when = progress.model === START_HOOKS ? 'start' : 'end';
      const results = (await ports.store.list(keys.progress(run.id)))
        .filter(({ model }) => !model.startsWith('on-run-'))
        .map(resultOf);
      const statements = await renderRunHooks(
        renderContextFor(ports, run, progress.model, session, warnings),
        when,
        results,
      );
      if (statements.length === 0)
        return await file.finish({ ...progress, warnings: [...warnings], status: 'succeeded' });
      queryId = await session.submit(
        { steps: statements.map(runStep), cleanup: [] },
        progress.model,
      );
    }
    const outcome = await session.outcome(
      queryId,
      progress.flight ? ports.pace.pollMs : ports.pace.workMs,
    );
    if (outcome?.status === 'done')
      return await file.finish({ ...progress, warnings: [...warnings], status: 'succeeded' });
    if (outcome?.status === 'failed' && (!outcome.transient || progress.setbacks > 5))
      return await fail(outcome.message, queryId);
    if (outcome && progress.setbacks > 5)
      return await fail('its query was cancelled or lost', queryId);
    await file.save({
      ...progress,
      flight: outcome ? undefined : { queryId },
      setbacks: progress.setbacks + (outcome ? 1 : 0),
    });
    return 'polling';
  } catch (error) {
    if (!isPermanentError(error)) throw error;
    return await fail(explain(error));
  } finally {
    await session.close();
  }
}

const resultOf = ({ model, status, rows, durationMs, failures }: ModelProgress): ModelResult => ({
  model,
  status: status === 'succeeded' ? 'success' : status === 'failed' ? 'error' : 'skipped',
  rows,
  durationMs,
  message: failures[0]?.message ?? status,
});
