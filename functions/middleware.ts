import middy from '@middy/core';
import { explain } from '../src/base/errors.js';
import type { Ports } from '../src/runner/ports/ports.js';

/** What a handler is given besides its event. The local environment supplies the same. */
export interface Invocation {
  readonly getRemainingTimeInMillis?: () => number;
}

export type Handler<Event, Result> = (event: Event, context: Invocation) => Promise<Result>;

let current: Invocation = {};

/** Of the invocation under way. Lambda gives a process one at a time. */
export const remainingMs = (): number => current.getRemainingTimeInMillis?.() ?? Infinity;

/**
 * Wraps a use case for Lambda. An error is logged and still thrown, so that whatever invoked the
 * handler tries again. So is a timeout, shortly before Lambda's own, which would log nothing.
 */
export function lambdaHandler<Event, Result>(
  { log }: Pick<Ports, 'log'>,
  name: string,
  use: (event: Event) => Promise<Result>,
): Handler<Event, Result> {
  const handler = middy<Event, Result>({ timeoutEarlyInMillis: 2000 })
    .onError(({ error }) => {
      log({ event: 'notice', level: 'error', text: `the ${name} failed: ${explain(error)}` });
    })
    .handler((event, context: Invocation) => {
      current = context;
      return use(event);
    });
  return handler as unknown as Handler<Event, Result>;
}
