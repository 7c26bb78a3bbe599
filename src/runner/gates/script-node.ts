import { explain } from '../../base/errors.js';
import type { RenderContext } from '../../render/contract.js';
import type { Outcome, Step } from '../../sql-text/script.js';
import { openSessionFor, renderContextFor } from '../model/context.js';
import { isPermanentError } from '../model/permanent-error.js';
import type { ProgressItem } from '../model/progress-item.js';
import { giveUp } from '../model/settle.js';
import type { Ports } from '../ports/ports.js';
import type { Session } from '../ports/warehouse.js';
import type { ModelProgress, Run, StepStatus } from '../records/records.js';

const SETBACKS_MAX = 5;

/** A node of a run that writes no model, and so needs no lease. Each of its scripts runs at least once. */
export interface ScriptNode {
  /** What comes next: a script, or only progress. It ends the node by setting its status. */
  next(
    progress: ModelProgress,
    reach: { readonly render: RenderContext; readonly session: Session },
  ): Promise<{ progress: ModelProgress; steps?: readonly Step[] }>;
  /** Takes in the outcome of the script. */
  settle(progress: ModelProgress, outcome: Outcome): ModelProgress;
}

/** One bounded step: script after script, until the node ends or the time is up. */
export async function runScriptNode(
  ports: Ports,
  run: Run,
  file: ProgressItem,
  node: ScriptNode,
): Promise<StepStatus> {
  const { clock, pace } = ports;
  let { progress } = file;
  const deadlineMs = clock.elapsedMs() + pace.workMs;
  const leftMs = () => Math.max(0, deadlineMs - clock.elapsedMs());
  const session = await openSessionFor(ports, run);
  const warnings = new Set(progress.warnings);
  const render = renderContextFor(ports, run, progress.model, session, warnings);
  const warned = () => ({
    ...progress,
    warnings: [...new Set([...progress.warnings, ...warnings])],
  });
  const pause = async (status: StepStatus) => (await file.save(warned()), status);
  try {
    let hasWorked = false;
    while (progress.status === 'running') {
      const { flight, setbacks } = progress;
      if (!flight) {
        if (hasWorked && leftMs() === 0) return await pause('working');
        const { steps = [], progress: next } = await node.next(progress, { render, session });
        hasWorked = true;
        progress = next;
        if (steps.length === 0) continue;
        const queryId = await session.submit({ steps, cleanup: [] }, progress.model);
        progress = { ...progress, flight: { queryId } };
        // With the query stored, a crash does not repeat it and a stop can cancel it.
        if (!(await file.save(warned()))) return 'working';
        continue;
      }
      const outcome = await session.outcome(flight.queryId, hasWorked ? leftMs() : pace.pollMs);
      if (!outcome) return await pause('polling');
      const isLost =
        outcome.status === 'unknown' || (outcome.status === 'failed' && outcome.transient);
      if (!isLost) progress = { ...node.settle(progress, outcome), flight: undefined, setbacks: 0 };
      else if (setbacks > SETBACKS_MAX) {
        const message = 'message' in outcome ? outcome.message : 'its query was cancelled or lost';
        progress = giveUp(progress, { message, queryId: flight.queryId });
      } else {
        progress = { ...progress, flight: undefined, setbacks: setbacks + 1 };
        return await pause('polling');
      }
      // This session is older than that script's commits, and need not see them.
      if (!hasWorked && progress.status === 'running') return await pause('working');
    }
  } catch (error) {
    if (!isPermanentError(error)) throw error;
    progress = giveUp(progress, { message: explain(error) });
  } finally {
    await session.close();
  }
  return file.finish(warned());
}

const WAIT_MS = 60_000;

/** For a script that is short, or for a command that can wait. */
export async function runToEnd(
  session: Session,
  steps: readonly Step[],
  label: string,
): Promise<Outcome> {
  const queryId = await session.submit({ steps, cleanup: [] }, label);
  for (;;) {
    const outcome = await session.outcome(queryId, WAIT_MS);
    if (outcome) return outcome;
  }
}
