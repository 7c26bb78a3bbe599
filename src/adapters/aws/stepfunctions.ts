import {
  DescribeExecutionCommand,
  SFNClient,
  StartExecutionCommand,
  StopExecutionCommand,
} from '@aws-sdk/client-sfn';
import type { ExecutionStatus, Workflow } from '../../runner/ports/ports.js';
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

export function stepFunctionsWorkflow(options: {
  stateMachineArn: string;
  region?: string | undefined;
}): Workflow & { describe(name: string): Promise<Execution> } {
  const { stateMachineArn, region } = options;
  const client = new SFNClient(clientSettings(region));
  const arnOf = (name: string) =>
    `${stateMachineArn.replace(':stateMachine:', ':execution:')}:${name}`;

  async function describe(name: string): Promise<Execution> {
    try {
      const found = await client.send(new DescribeExecutionCommand({ executionArn: arnOf(name) }));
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
    async start(name, input) {
      try {
        await client.send(new StartExecutionCommand({ stateMachineArn, name, input }));
      } catch (error) {
        // It was started before, and has closed since.
        if (!isNamed(error, 'ExecutionAlreadyExists')) throw error;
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
