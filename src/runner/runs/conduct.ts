import { explain, InputError } from '../../base/errors.js';
import { checkFormat, FORMATS } from '../../base/formats.js';
import { graphOf } from '../../manifest/graph.js';
import { isRecord } from '../../base/is-record.js';
import { beginRun } from './begin-run.js';
import { claimPipeline } from '../triggers/claims.js';
import { abandon, cleanUp, endRun, updateRun } from './end-run.js';
import { summarize } from './history.js';
import { type Continuation, executionOf } from './executions.js';
import type { Ports } from '../ports/ports.js';
import { stepStatusOf } from '../model/progress-item.js';
import { newProgress, type Run, RUN_RETENTION_MS } from '../records/records.js';
import { keys } from '../records/keys.js';
import { hasFailures, takeTurn } from '../records/node-states.js';
import { type StepStatus } from '../records/records.js';
import { CONCURRENCY_MAX } from './state-machine.js';
import { describeFailure } from './summary.js';
import type { StepRequest, StepResult } from './step-node.js';

/** Retries can nearly quadruple this count, and Step Functions ends an execution at 25,000. */
const EVENTS_PER_EXECUTION_MAX = 6000;
const EVENTS_PER_TURN = 13;
const EVENTS_PER_STEP = 7;
const WAIT_SECONDS_MAX = 60;

/** What the machine carries from turn to turn. */
interface Carried {
  readonly format: number;
  readonly runId: string;
  readonly leg: number;
  readonly input: unknown;
  readonly events: number;
  /** Turns in a row in which every step only waited. */
  readonly quietTurns: number;
}

type Crash = {
  readonly model: string;
  readonly status: 'crashed';
  readonly error?: { readonly Error?: string; readonly Cause?: string };
};

export type ConductorRequest =
  | { readonly input: unknown; readonly execution: string }
  | (Carried & { readonly results: readonly (StepResult | Crash)[] });

export type Direction =
  | (Carried & {
      readonly next: 'work' | 'wait';
      readonly items: readonly StepRequest[];
      readonly waitSeconds: number;
    })
  | {
      readonly next: 'done';
      readonly runId: string;
      readonly status: string;
      readonly continuedAs?: string;
      readonly plan?: readonly string[];
    }
  | { readonly next: 'fail'; readonly error: string; readonly cause: string };

/** Takes in the last round of steps, and says what the machine does next. */
export async function conduct(ports: Ports, request: ConductorRequest): Promise<Direction> {
  try {
    if ('results' in request) return await turn(ports, request, request.results, true);
    const { input, execution } = request;
    const start = { format: FORMATS.payload, events: 0, quietTurns: 0 };
    if (!isContinuation(input))
      return await turn(ports, { ...start, runId: execution, leg: 0, input }, [], false);
    return await turn(
      ports,
      {
        ...start,
        format: input.format,
        runId: input.continues,
        leg: input.leg,
        input: input.input,
      },
      [],
      true,
    );
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { next: 'fail', error: 'Tidemark.BadInput', cause: explain(error) };
  }
}

const isContinuation = (input: unknown): input is Continuation =>
  isRecord(input) && typeof input.continues === 'string' && typeof input.leg === 'number';

async function turn(
  ports: Ports,
  carried: Carried,
  results: readonly (StepResult | Crash)[],
  hasBegun: boolean,
): Promise<Direction> {
  const { manifest } = ports;
  const { format, runId, leg, input } = carried;
  checkFormat('payload', "the execution's state", format);
  let run = await beginRun(ports, runId, input, hasBegun ? { leg } : undefined);
  if (run.status !== 'running') {
    await cleanUp(ports, run);
    return verdict(ports, run);
  }
  if (run.manifestVersion !== manifest.version || !hasItsPipeline(ports, run)) {
    return verdict(
      ports,
      await endRun(ports, run, 'superseded', 'its models or its pipeline changed while it ran'),
    );
  }
  if (run.leg !== leg) return handOver(ports, run);
  if (run.claim === 'pending' && (await claimPipeline(ports, run))) {
    // Its plans must reach as far as the updates that it has just taken.
    run = await updateRun(ports, run, (current) => ({
      ...current,
      claim: 'held',
      startedAtMs: ports.clock.nowMs(),
    }));
  }
  if (run.claim !== 'pending') {
    run = await advance(ports, run, results);
    if (run.status === 'running' && run.active.length === 0)
      run = await endRun(ports, run, (await hasFailed(ports, run)) ? 'failed' : 'succeeded');
    if (run.status !== 'running') return verdict(ports, run);
  }

  const events = carried.events + EVENTS_PER_TURN + EVENTS_PER_STEP * run.active.length;
  if (events > EVENTS_PER_EXECUTION_MAX) {
    return handOver(
      ports,
      await updateRun(ports, run, (current) => ({
        ...current,
        leg: Math.max(current.leg, leg + 1),
      })),
    );
  }
  const onlyWaited = (node: string) =>
    results.some(
      ({ model, status }) => model === node && (status === 'polling' || status === 'waiting'),
    );
  const quietTurns = run.active.every(({ node }) => onlyWaited(node)) ? carried.quietTurns + 1 : 0;
  return {
    format,
    runId,
    leg,
    input,
    events,
    quietTurns,
    next: quietTurns > 0 ? 'wait' : 'work',
    waitSeconds: Math.min(WAIT_SECONDS_MAX, Math.ceil(1.5 ** Math.min(quietTurns, 20))),
    items: run.active.map(({ node }) => ({ format, runId, model: node })),
  };
}

/** A model that fails its verification holds no other back, so the board does not show it. */
const hasFailed = async ({ store }: Ports, run: Run): Promise<boolean> =>
  hasFailures(run.board) ||
  (run.request.kind === 'verify' &&
    (await store.list(keys.progress(run.id))).some(({ status }) => status === 'failed'));

const hasItsPipeline = ({ manifest }: Ports, { request, claim }: Run): boolean =>
  claim !== 'pending' || manifest.pipelines.some(({ name }) => name === request.pipeline);

async function advance(
  ports: Ports,
  run: Run,
  results: readonly (StepResult | Crash)[],
): Promise<Run> {
  const { manifest, store, clock } = ports;
  const steps = new Map<string, StepStatus>();
  for (const result of results) {
    if (result.status !== 'crashed') steps.set(result.model, result.status);
    else {
      const progress = await abandon(
        ports,
        run,
        result.model,
        `its worker kept failing: ${describeCrash(result)}`,
      );
      steps.set(result.model, progress ? stepStatusOf(progress) : 'failed');
    }
  }
  const concurrency = Math.min(manifest.environment.concurrency, CONCURRENCY_MAX);
  const { board, nodes, skipped } = takeTurn(
    manifest,
    run.board,
    steps,
    concurrency,
    run.request.failFast,
  );
  for (const { node, blockedBy } of skipped) {
    const progress = { ...newProgress(node, clock.nowMs()), status: 'skipped' as const, blockedBy };
    if (
      await store.write(
        keys.progress(run.id, node),
        progress,
        undefined,
        clock.nowMs() + RUN_RETENTION_MS,
      )
    ) {
      ports.log({ event: 'model-finished', runId: run.id, progress });
    }
  }
  const active = nodes.map((node) => ({
    node,
    table: graphOf(manifest).models.get(node)?.relation,
  }));
  if (board === run.board && JSON.stringify(active) === JSON.stringify(run.active)) return run;
  return updateRun(ports, run, (current) =>
    current.board === run.board ? { ...current, board, active } : undefined,
  );
}

/** Lambda wraps a handler's message in JSON, beside its stack. */
function describeCrash({ error }: Crash): string {
  const cause = error?.Cause ?? '';
  const message = /"errorMessage":\s*("(?:[^"\\]|\\.)*")/.exec(cause)?.[1];
  return `${error?.Error ?? 'an error'}: ${message === undefined ? cause : String(JSON.parse(message))}`.slice(
    0,
    1000,
  );
}

async function handOver(ports: Ports, run: Run): Promise<Direction> {
  if (run.status !== 'running') return verdict(ports, run);
  const { name, input } = executionOf(run);
  await ports.workflow.start(name, input);
  return { next: 'done', runId: run.id, status: 'continued', continuedAs: name };
}

async function verdict(ports: Ports, run: Run): Promise<Direction> {
  const done = { next: 'done', runId: run.id, status: run.status } as const;
  if (run.status === 'superseded' && run.claim === 'held') return done;
  if (run.status === 'succeeded' && !run.request.dryRun) return done;
  const summary = await summarize(ports, run);
  if (run.status !== 'succeeded') {
    return {
      next: 'fail',
      error: 'Tidemark.RunFailed',
      cause: describeFailure(summary, ports.manifest.environment.name).slice(0, 30_000),
    };
  }
  const lines = summary.models.map(({ name, reasons }) =>
    `${name}: ${reasons.join('; ') || 'nothing is due'}`.slice(0, 300),
  );
  return { ...done, plan: [...run.warnings, ...lines].slice(0, 200) };
}
