import {
  type RunOptions,
  StateMachine,
  type StateMachineDefinition,
} from 'aws-local-stepfunctions';
import type { ExecutionStatus, Workflow } from '../runner/ports/ports.js';
import { stateMachineDefinition, TASKS } from '../runner/runs/state-machine.js';

/** Step Functions' own limits, which the interpreter does not know. */
const PAYLOAD_BYTES_MAX = 256 * 1024;
const HISTORY_EVENTS_MAX = 25_000;
const WAIT_MS = 20;

/** The history events that Step Functions writes for each of the interpreter's. */
const HISTORY_EVENTS: Readonly<Record<string, number>> = {
  StateEntered: 2,
  StateRetried: 3,
  MapIterationStarted: 2,
};
const MORE_EVENTS_ON_ENTRY: Readonly<Record<string, number>> = { Task: 3, Map: 2 };

export type Invoke = (
  handler: (typeof TASKS)[keyof typeof TASKS],
  payload: unknown,
) => Promise<unknown>;

export interface Execution {
  readonly name: string;
  readonly input: unknown;
  status: Exclude<ExecutionStatus, 'missing'>;
  transitions: number;
  historyEvents: number;
  output?: unknown;
  error?: { readonly name: string; readonly cause: string };
}

export interface LocalWorkflow extends Workflow {
  readonly executions: ReadonlyMap<string, Execution>;
  /** Resolves when no execution runs, and no task that one left behind. */
  idle(): Promise<void>;
  /** From now on, starts are dropped. What was claimed is started by a later command. */
  refuseStarts(): void;
}

// The interpreter needs this, and Node 20 lacks it.
(Promise as { withResolvers?: unknown }).withResolvers ??= () => {
  const resolvers: Record<string, unknown> = {};
  resolvers.promise = new Promise((resolve, reject) =>
    Object.assign(resolvers, { resolve, reject }),
  );
  return resolvers;
};

/** Runs the deployed definition in this process. `onClose` stands for Step Functions' status event. */
export function localWorkflow(
  concurrency: number,
  invoke: Invoke,
  onClose: (execution: Execution) => Promise<void>,
): LocalWorkflow {
  const definition = stateMachineDefinition({
    conductorArn: 'conductor',
    workerArn: 'worker',
    concurrency,
  });
  const machine = new StateMachine(definition as StateMachineDefinition, {
    validationOptions: { noValidate: true },
  });
  const executions = new Map<string, Execution>();
  const aborts = new Map<string, () => void>();
  const pending = new Set<Promise<unknown>>();
  let refuses = false;
  const track = <T>(work: Promise<T>): Promise<T> => {
    const settled: Promise<unknown> = work
      .catch(() => undefined)
      .finally(() => pending.delete(settled));
    pending.add(settled);
    return work;
  };

  async function execute(execution: Execution): Promise<void> {
    const end = (status: Execution['status'], error?: Execution['error']) => {
      if (execution.status === 'running') Object.assign(execution, { status, error });
    };
    const task = (handler: Parameters<Invoke>[0]) => async (payload: unknown) =>
      execution.status === 'running'
        ? overTheWire(await track(invoke(handler, overTheWire(payload))))
        : {};
    const overrides = {
      taskResourceLocalHandlers: Object.fromEntries(
        Object.entries(TASKS).map(([state, handler]) => [state, task(handler)]),
      ),
      waitTimeOverrides: { Pause: WAIT_MS },
      retryIntervalOverrides: Object.fromEntries(
        Object.keys(TASKS).map((state) => [state, WAIT_MS]),
      ),
    } as RunOptions['overrides'];
    const { result, eventLogs, abort } = machine.run(execution.input as null, {
      overrides,
      context: { Execution: { Name: execution.name } },
    });
    aborts.set(execution.name, abort);
    const counting = (async () => {
      for await (const event of eventLogs) {
        const entered = event.type === 'StateEntered' ? event.state.type : '';
        execution.transitions += Number(entered !== '' || event.type === 'StateRetried');
        execution.historyEvents +=
          (HISTORY_EVENTS[event.type] ?? 0) + (MORE_EVENTS_ON_ENTRY[entered] ?? 0);
        if (execution.historyEvents <= HISTORY_EVENTS_MAX) continue;
        end('failed', {
          name: 'States.Runtime',
          cause: `the execution reached ${HISTORY_EVENTS_MAX} history events`,
        });
        abort();
      }
    })();
    try {
      execution.output = await result;
      end('succeeded');
    } catch (error) {
      const { name, message, cause } = ((error as Error).cause ?? error) as Error;
      end('failed', { name, cause: typeof cause === 'string' ? cause : message });
    }
    aborts.delete(execution.name);
    await counting;
    await onClose(execution);
  }

  return {
    executions,
    start(name, input) {
      if (!executions.has(name) && !refuses) {
        const execution: Execution = {
          name,
          input: JSON.parse(input),
          status: 'running',
          transitions: 0,
          historyEvents: 2,
        };
        executions.set(name, execution);
        void track(execute(execution));
      }
      return Promise.resolve();
    },
    status: (name) => Promise.resolve(executions.get(name)?.status ?? 'missing'),
    stop(name) {
      const execution = executions.get(name);
      if (execution?.status === 'running') execution.status = 'stopped';
      aborts.get(name)?.();
      return Promise.resolve();
    },
    async idle() {
      while (pending.size > 0) await Promise.all(pending);
    },
    refuseStarts() {
      refuses = true;
    },
  };
}

function overTheWire(payload: unknown): unknown {
  const json = JSON.stringify(payload ?? null);
  if (Buffer.byteLength(json) <= PAYLOAD_BYTES_MAX) return JSON.parse(json);
  throw Object.assign(new Error(`a payload is over ${PAYLOAD_BYTES_MAX} bytes`), {
    name: 'States.DataLimitExceeded',
  });
}
