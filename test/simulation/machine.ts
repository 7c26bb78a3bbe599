import type { ExecutionStatus, Workflow } from '../../src/runner/ports/ports.js';
import { stateMachineDefinition } from '../../src/runner/runs/state-machine.js';
import type { Scheduler } from './scheduler.js';

export interface Execution {
  readonly name: string;
  status: Exclude<ExecutionStatus, 'missing'>;
  /** The state that it is in and that state's input, which is where a redrive starts. */
  at: { state: string; data: unknown };
  /** Rises when it is ended, so that tasks from before can no longer move it. */
  life: number;
  /** It starts no task before this time. */
  frozenUntilMs: number;
}

const NEVER = new Promise<never>(() => undefined);

/**
 * Interprets the deployed definition on the virtual clock. The local home's interpreter waits in
 * real time, and can neither time a task out while it still runs nor redrive an execution.
 */
export class Machine implements Workflow {
  readonly executions = new Map<string, Execution>();
  private readonly definition = stateMachineDefinition({
    conductorArn: 'conductor',
    workerArn: 'worker',
    concurrency: 40,
  });

  constructor(
    private readonly scheduler: Scheduler,
    private readonly invoke: (handler: string, payload: unknown) => Promise<unknown>,
    private readonly onClose: (execution: Execution) => void,
  ) {}

  async start(name: string, input: string): Promise<void> {
    if (this.executions.has(name)) return;
    const at = { state: this.definition.StartAt, data: JSON.parse(input) };
    const execution: Execution = { name, status: 'running', at, life: 0, frozenUntilMs: 0 };
    this.executions.set(name, execution);
    this.redrive(execution);
  }

  async status(name: string): Promise<ExecutionStatus> {
    return this.executions.get(name)?.status ?? 'missing';
  }

  async stop(name: string): Promise<void> {
    const execution = this.executions.get(name);
    if (execution) this.end(execution, 'stopped');
  }

  end(execution: Execution, status: Execution['status']): void {
    if (execution.status !== 'running') return;
    Object.assign(execution, { status, life: execution.life + 1 });
    this.scheduler.note(`execution ${execution.name} ${status}`);
    this.onClose(execution);
  }

  redrive(execution: Execution): void {
    const { life } = execution;
    execution.status = 'running';
    const close = (status: Execution['status']) => () => {
      if (execution.life === life) this.end(execution, status);
    };
    this.walk(execution, life, this.definition.States, execution.at).then(
      close('succeeded'),
      close('failed'),
    );
  }

  /** Follows the states from `at`, and keeps `at` current. */
  private async walk(execution: Execution, life: number, states, at: Execution['at']) {
    for (;;) {
      const state = states[at.state];
      let { data } = at;
      let next = state.Next;
      const given = state.Parameters ? filled(state.Parameters, data, execution.name) : data;
      if (state.Type === 'Fail') throw new Error(valueAt(data, state.CausePath));
      if (state.Type === 'Pass') data = given;
      if (state.Type === 'Wait')
        await this.scheduler.sleep(valueAt(data, state.SecondsPath) * 1000, 'a pause ends');
      if (state.Type === 'Choice') {
        const holds = ({ Variable, StringEquals }) => valueAt(data, Variable) === StringEquals;
        next = state.Choices.find(holds)?.Next ?? state.Default;
      }
      if (state.Type === 'Map') {
        const { States, StartAt } = state.ItemProcessor;
        const results = valueAt(data, state.ItemsPath).map((item: unknown) =>
          this.walk(execution, life, States, { state: StartAt, data: item }),
        );
        data = withResult(data, state.ResultPath, await Promise.all(results));
      }
      if (state.Type === 'Task') {
        try {
          data = await this.task(execution, life, state, given);
        } catch (error) {
          const [catcher] = state.Catch ?? [];
          if (!catcher) throw error;
          const { name, message } = error as Error;
          data = withResult(data, catcher.ResultPath, { Error: name, Cause: message });
          next = catcher.Next;
        }
      }
      if (execution.life !== life) return NEVER;
      if (next === undefined) return data;
      Object.assign(at, { state: next, data });
    }
  }

  private async task(execution: Execution, life: number, state, payload: unknown) {
    const { scheduler } = this;
    const [{ MaxAttempts, IntervalSeconds, BackoffRate, MaxDelaySeconds }] = state.Retry;
    for (let attempt = 0; ; attempt++) {
      if (execution.frozenUntilMs > scheduler.nowMs)
        await scheduler.sleep(execution.frozenUntilMs - scheduler.nowMs, `${execution.name} thaws`);
      if (execution.life !== life) return NEVER;
      try {
        return await new Promise((resolve, reject) => {
          const callOff = scheduler.after(state.TimeoutSeconds * 1000, 'a task times out', () =>
            reject(new Error('States.Timeout')),
          );
          void this.invoke(state.Resource, overTheWire(payload))
            .then((result) => resolve(overTheWire(result)), reject)
            .finally(callOff);
        });
      } catch (error) {
        if (attempt === MaxAttempts) throw error;
        const seconds = Math.min(IntervalSeconds * BackoffRate ** attempt, MaxDelaySeconds);
        await scheduler.sleep(seconds * 1000, 'a task is retried');
      }
    }
  }
}

const overTheWire = (payload: unknown) => JSON.parse(JSON.stringify(payload));

const valueAt = (data, path: string) =>
  path
    .split('.')
    .slice(1)
    .reduce((value, key) => value[key], data);

const withResult = (data, path: string, result: unknown) => ({ ...data, [path.slice(2)]: result });

const filled = (parameters: Record<string, string>, data: unknown, Name: string) =>
  Object.fromEntries(
    Object.entries(parameters).map(([key, value]) =>
      key.endsWith('.$')
        ? [
            key.slice(0, -2),
            valueAt(value.startsWith('$$') ? { Execution: { Name } } : data, value),
          ]
        : [key, value],
    ),
  );
