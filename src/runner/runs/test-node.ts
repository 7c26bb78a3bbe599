import { explain } from '../../base/errors.js';
import type { Model, Test } from '../../manifest/manifest.js';
import { renderTest } from '../../render/index.js';
import type { Outcome } from '../../sql-text/script.js';
import { storeFailuresSteps, testSteps } from '../../statements/tests/test-steps.js';
import { pipelineNamed, selectPipelineTests } from '../../triggers/pipelines.js';
import { openSessionFor, renderContextFor } from '../model/context.js';
import { isPermanentError } from '../model/permanent-error.js';
import type { ProgressItem } from '../model/progress-item.js';
import { withFailure } from '../model/settle.js';
import { describeFinding } from '../model/warnings.js';
import type { Ports } from '../ports/ports.js';
import type { Session } from '../ports/warehouse.js';
import type { ModelProgress, Run, StepStatus } from '../records/records.js';

const SETBACKS_MAX = 5;
const WARNINGS_MAX = 20;

/** A step of a run that only tests. A model whose test fails has failed, and holds no other back. */
export async function testModel(
  ports: Ports,
  run: Run,
  model: Model,
  file: ProgressItem,
): Promise<StepStatus> {
  if (file.progress.status !== 'running') return 'succeeded';
  const { manifest, clock, pace } = ports;
  const pipeline = pipelineNamed(manifest, run.request.pipeline ?? '');
  const tests = selectPipelineTests(manifest, pipeline).filter(({ owner }) => owner === model.name);
  const reasons = [`${tests.length} ${tests.length === 1 ? 'test' : 'tests'}`];
  if (run.request.dryRun) return file.finish({ ...file.progress, reasons, status: 'succeeded' });
  const untilMs = clock.elapsedMs() + pace.workMs;
  const session = await openSessionFor(ports, run, model);
  let progress: ModelProgress = { ...file.progress, reasons };
  try {
    for (let test; (test = tests[progress.testsDone ?? 0]);) {
      progress = await stepTest(ports, run, session, test, progress);
      const waits = progress.flight !== undefined || progress.setbacks > 0;
      if (!waits && clock.elapsedMs() < untilMs) continue;
      if (!(await file.save(progress)) && progress.flight)
        await session.cancel(progress.flight.queryId);
      return waits ? 'polling' : 'working';
    }
  } finally {
    await session.close();
  }
  const status = progress.failures.length > 0 ? 'failed' : 'succeeded';
  const step = await file.finish({ ...progress, status });
  return step === 'failed' ? 'succeeded' : step;
}

/** Sends the test unless it is in flight, and takes in its outcome if that comes in time. */
async function stepTest(
  ports: Ports,
  run: Run,
  session: Session,
  test: Test,
  progress: ModelProgress,
): Promise<ModelProgress> {
  try {
    const queryId = progress.flight?.queryId ?? (await submitTest(ports, run, session, test));
    const { pollMs, workMs } = ports.pace;
    const outcome = await session.outcome(queryId, progress.flight ? pollMs : workMs);
    return outcome
      ? settleTest(test, progress, outcome, queryId)
      : { ...progress, flight: { queryId } };
  } catch (error) {
    if (!isPermanentError(error)) throw error;
    return withFailure(nextTest(progress), { message: `test ${test.name}: ${explain(error)}` });
  }
}

async function submitTest(ports: Ports, run: Run, session: Session, test: Test): Promise<string> {
  const render = renderContextFor(ports, run, test.name, session, new Set());
  const rendered = { test, sql: await renderTest(render, test, { incremental: false }) };
  const steps = [...storeFailuresSteps(rendered), ...testSteps(rendered)];
  return session.submit({ steps, cleanup: [] }, 'test');
}

function settleTest(
  { name }: Test,
  progress: ModelProgress,
  outcome: Outcome,
  queryId: string,
): ModelProgress {
  const next = nextTest(progress);
  if (outcome.status === 'done') {
    const noted = Object.entries(outcome.notes).map(([label, detail]) =>
      describeFinding(label, detail, 'noted'),
    );
    return { ...next, warnings: [...next.warnings, ...noted].slice(0, WARNINGS_MAX) };
  }
  if (outcome.status === 'refused') {
    const message = describeFinding(outcome.label, outcome.detail, 'refused');
    return withFailure(next, { message, queryId });
  }
  const isFinal = outcome.status === 'failed' && !outcome.transient;
  if (!isFinal && progress.setbacks < SETBACKS_MAX)
    return { ...progress, flight: undefined, setbacks: progress.setbacks + 1 };
  const cause = outcome.status === 'failed' ? outcome.message : 'its query was cancelled or lost';
  return withFailure(next, { message: `test ${name}: ${cause}`, queryId });
}

const nextTest = (progress: ModelProgress): ModelProgress => ({
  ...progress,
  testsDone: (progress.testsDone ?? 0) + 1,
  flight: undefined,
  setbacks: 0,
});
