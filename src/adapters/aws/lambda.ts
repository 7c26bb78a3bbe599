import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { InputError } from '../../base/errors.js';
import { textAt } from '../../triggers/bus-event.js';
import { clientSettings } from './client.js';

/** Longer than any handler may run. */
const REPLY_TIMEOUT_MS = 330_000;

/** Calls a deployed handler, waits for it, and throws what it threw. */
export async function invokeHandler(
  target: { functionName: string; region: string },
  event: object,
): Promise<void> {
  const client = new LambdaClient(clientSettings(target.region, REPLY_TIMEOUT_MS));
  const { FunctionError, Payload } = await client.send(
    new InvokeCommand({ FunctionName: target.functionName, Payload: JSON.stringify(event) }),
  );
  if (FunctionError === undefined) return;
  const failure: unknown = JSON.parse(Payload?.transformToString() ?? '{}');
  const message = textAt(failure, 'errorMessage') ?? FunctionError;
  if (textAt(failure, 'errorType') !== 'InputError')
    throw new Error(`${target.functionName} failed: ${message}`);
  throw new InputError(message, { hint: 'the deployed project may be older than this one' });
}
