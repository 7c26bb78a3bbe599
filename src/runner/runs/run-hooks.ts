import { gatesOf, testsOwnedBy } from '../../manifest/gates.js';
import type { NodeResult } from '../../render/contract.js';
import { renderRunHooks } from '../../render/index.js';
import { run as runStep } from '../../sql-text/script.js';
import { runScriptNode } from '../gates/script-node.js';
import type { ProgressItem } from '../model/progress-item.js';
import { giveUp } from '../model/settle.js';
import type { Ports } from '../ports/ports.js';
import { keys } from '../records/keys.js';
import { START_HOOKS } from '../records/node-states.js';
import type { ModelProgress, Run, StepStatus } from '../records/records.js';
import { describeResult, type TestResult } from '../records/test-results.js';

/** `on-run-start` or `on-run-end`. They are outside every transaction, so they run at least once. */
export function runHooks(ports: Ports, run: Run, file: ProgressItem): Promise<StepStatus> {
  const when = file.progress.model === START_HOOKS ? 'start' : 'end';
  return runScriptNode(ports, run, file, {
    async next(progress, { render }) {
      const results = when === 'end' ? await readResults(ports, run) : [];
      const { from = 0 } = progress.hooks ?? {};
      const { statements, next } = await renderRunHooks(render, when, results, from);
      return statements.length === 0
        ? { progress: { ...progress, status: 'succeeded' } }
        : {
            progress: { ...progress, hooks: { from, next } },
            steps: statements.map(({ sql }) => runStep(sql)),
          };
    },
    settle(progress, outcome) {
      const [queryId, next] = [progress.flight?.queryId, progress.hooks?.next];
      if (outcome.status === 'failed')
        return giveUp(progress, { message: outcome.message, queryId });
      return next === undefined
        ? { ...progress, status: 'succeeded' }
        : { ...progress, hooks: { from: next } };
    },
  });
}

async function readResults({ store, manifest }: Ports, run: Run): Promise<NodeResult[]> {
  const gates = new Map(gatesOf(manifest).map(({ name, tests }) => [name, tests]));
  return (await store.list(keys.progress(run.id))).flatMap((progress) => {
    const { model: node, tests = [], status } = progress;
    const isCutShort = !run.request.skipTests && (status === 'failed' || status === 'skipped');
    const skipped = (isCutShort ? (gates.get(node) ?? testsOwnedBy(manifest, node)) : []).filter(
      ({ name }) => !tests.some((result) => result.name === name),
    );
    return [
      modelResult(progress),
      ...tests.map((result) => testResult(progress, result)),
      ...skipped.map(({ name }): NodeResult => {
        const { startedAtMs } = progress;
        return { kind: 'test', name, status: 'skipped', startedAtMs, durationMs: 0, message: null };
      }),
    ];
  });
}

const MODEL_STATUSES = {
  succeeded: 'success',
  unchanged: 'skipped',
  failed: 'error',
  skipped: 'skipped',
  running: 'skipped',
} as const;
const TEST_STATUSES = { passed: 'pass', warned: 'warn', failed: 'fail', error: 'error' } as const;

const modelResult = (progress: ModelProgress): NodeResult => ({
  kind: 'model',
  name: progress.model,
  status: MODEL_STATUSES[progress.status],
  rows: progress.rows,
  startedAtMs: progress.startedAtMs,
  durationMs: progress.durationMs,
  message: progress.failures[0]?.message ?? progress.status,
});

const testResult = ({ startedAtMs }: ModelProgress, result: TestResult): NodeResult => ({
  kind: 'test',
  name: result.name,
  status: TEST_STATUSES[result.status],
  failures: result.status === 'error' ? undefined : Number(result.detail ?? 0),
  startedAtMs,
  durationMs: 0,
  message: result.status === 'passed' ? null : describeResult(result),
});
