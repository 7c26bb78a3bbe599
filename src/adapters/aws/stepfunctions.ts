import {
  DescribeExecutionCommand,
  SendTaskSuccessCommand,
  SFNClient,
  StartExecutionCommand,
  StopExecutionCommand,
} from '@aws-sdk/client-sfn';
import type { ExecutionStatus, Workflow } from '../../runner/ports/ports.js';
import { modelMachineOf } from '../../runner/ports/deployment.js';
import { clientSettings, isNamed } from './client.js';

export interface Execution {
  readonly status: ExecutionStatus;
  /** What the console shows for one that failed or was stopped. */
  readonly error?: string | undefined;
  readonly cause?: string | undefined;
  readonly output?: string | undefined;
}

const STATUSES = {
  RUNNING: 'running',
  PENDING_REDRIVE: 'running',
  SUCCEEDED: 'succeeded',
  FAILED: 'failed',
  TIMED_OUT: 'failed',
  ABORTED: 'stopped',
} as const;

/** The key of an input by which the console links an execution to its parent. */
const STARTED_BY = 'AWS_STEP_FUNCTIONS_STARTED_BY_EXECUTION_ID';

export function stepFunctionsWorkflow(options: {
  stateMachineArn: string;
  region?: string | undefined;
}): Workflow & { describe(name: string): Promise<Execution> } {
  const { stateMachineArn, region } = options;
  const client = new SFNClient(clientSettings(region));
  const modelMachineArn = modelMachineOf(stateMachineArn);
  const arnOf = (name: string, machineArn = stateMachineArn) =>
    `${machineArn.replace(':stateMachine:', ':execution:')}:${name}`;

  async function start(machineArn: string, name: string, input: string): Promise<void> {
    try {
      await client.send(new StartExecutionCommand({ stateMachineArn: machineArn, name, input }));
    } catch (error) {
      // It was started before, and has closed since.
      if (!isNamed(error, 'ExecutionAlreadyExists')) throw error;
    }
  }

  async function describe(name: string, machineArn?: string): Promise<Execution> {
    try {
      const executionArn = arnOf(name, machineArn);
      const found = await client.send(new DescribeExecutionCommand({ executionArn }));
      const { status = 'RUNNING', error, cause, output } = found;
      return { status: STATUSES[status], error, cause, output };
    } catch (error) {
      if (isNamed(error, 'ExecutionDoesNotExist')) return { status: 'missing' };
      throw error;
    }
  }

  return {
    describe,
    status: async (name) => (await describe(name)).status,
    modelStatus: async (name) => (await describe(name, modelMachineArn)).status,
    start: (name, input) => start(stateMachineArn, name, input),
    startModel: (name, input, parent) =>
      start(modelMachineArn, name, JSON.stringify({ ...input, [STARTED_BY]: arnOf(parent) })),
    async wake(taskToken) {
      try {
        await client.send(new SendTaskSuccessCommand({ taskToken, output: '{}' }));
      } catch (error) {
        if (!isNamed(error, 'TaskTimedOut', 'TaskDoesNotExist', 'InvalidToken')) throw error;
      }
    },
    async stop(name, cause) {
      try {
        await client.send(
          new StopExecutionCommand({ executionArn: arnOf(name), cause: cause.slice(0, 32_768) }),
        );
      } catch (error) {
        if ((await describe(name)).status === 'running') throw error;
      }
    },
  };
}
