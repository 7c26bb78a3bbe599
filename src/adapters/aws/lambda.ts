import { GetAccountSettingsCommand, InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { InputError } from '../../base/errors.js';
import { textAt } from '../../triggers/bus-event.js';
import { clientSettings } from './client.js';

/** Longer than any handler may run. */
const REPLY_TIMEOUT_MS = 330_000;

/** Calls a deployed handler, and gives what it returned or throws what it threw. */
export async function invokeHandler(
  target: { functionName: string; region: string },
  event: object,
): Promise<unknown> {
  const client = new LambdaClient(clientSettings(target.region, REPLY_TIMEOUT_MS));
  const { FunctionError, Payload } = await client.send(
    new InvokeCommand({ FunctionName: target.functionName, Payload: JSON.stringify(event) }),
  );
  const text = Payload?.transformToString() ?? '';
  const reply: unknown = text === '' ? null : JSON.parse(text);
  if (FunctionError === undefined) return reply;
  const message = textAt(reply, 'errorMessage') ?? FunctionError;
  if (textAt(reply, 'errorType') !== 'InputError')
    throw new Error(`${target.functionName} failed: ${message}`);
  throw new InputError(message, { hint: 'the deployed project may be older than this one' });
}

/** How many functions without a reservation of their own the account may run at once. */
export async function readConcurrencyQuota(region: string): Promise<number | undefined> {
  const client = new LambdaClient(clientSettings(region));
  const { AccountLimit } = await client.send(new GetAccountSettingsCommand({}));
  return AccountLimit?.UnreservedConcurrentExecutions;
}
