import type { Ports } from '../ports/ports.js';
import type { ActiveNode, Run } from '../records/records.js';
import { giveUpNode } from '../runs/abandon.js';
import { continueNode, startNode, wakeIfOver } from '../runs/advance.js';
import { modelExecutionOf } from '../runs/executions.js';

/** How often a run or a model whose execution died is carried on in a new one. */
export const RESUMES_MAX = 3;

/** For a run whose own execution is alive: starts, carries on or fails its models that have none. */
export async function reapModels(ports: Ports, run: Run): Promise<void> {
  await wakeIfOver(ports, run);
  if (run.status === 'running') await Promise.all(run.active.map((each) => reap(ports, run, each)));
}

async function reap(ports: Ports, run: Run, entry: ActiveNode): Promise<void> {
  const status = await ports.workflow.modelStatus(modelExecutionOf(run, entry).name);
  if (status === 'running') return;
  if (status === 'missing') return startNode(ports, run, entry);
  const { resumeCount = 0 } = entry;
  // One that succeeded has reported or handed over since the run was read, and this then does nothing.
  if (status === 'succeeded' || (status === 'failed' && resumeCount < RESUMES_MAX)) {
    await continueNode(ports, run, entry, resumeCount + 1);
    return;
  }
  const message =
    status === 'stopped'
      ? 'its execution was stopped'
      : `its execution failed ${RESUMES_MAX + 1} times; the worker's log says why`;
  await giveUpNode(ports, run, entry, { status: 'failed', message });
}
