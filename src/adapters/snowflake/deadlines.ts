import { TransientError } from '../../base/errors.js';
import type { SnowflakeSettings } from '../../manifest/settings.js';
import { describeDuration } from '../../time/time-text.js';
import type { Credentials } from './credentials.js';

/** The driver's own retries can outlast a Lambda, so every call to it has one of these. */
export interface Deadlines {
  readonly signInMs: number;
  /** A request that Snowflake answers at once: a submit, a status, a finished query's result. */
  readonly requestMs: number;
  /** A statement that the caller waits for. */
  readonly queryMs: number;
  /** A query that its function could give less time than this is tried again by the next. */
  readonly fairMs: number;
  /** How long Snowflake may deny knowing a query before its outcome counts as unknown. */
  readonly noDataMs: number;
}

export function defaultDeadlines(snowflake: SnowflakeSettings, { home }: Credentials): Deadlines {
  // A little past Snowflake's own timeout, whose error says more than ours.
  const queryMs = snowflake.statementTimeoutMs + 30_000;
  return {
    // On a laptop a person may have to find the browser window.
    signInMs: home === 'laptop' ? 150_000 : 30_000,
    requestMs: 30_000,
    queryMs,
    fairMs: 120_000,
    // A query that has just started can go unreported. The driver's own patience is about as long.
    noDataMs: 100_000,
  };
}

const TIMER_MAX_MS = 2 ** 31 - 1;

export class DeadlineError extends TransientError {}

export async function within<T>(limitMs: number, what: string, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<never>((_resolve, reject) => {
    const expire = () => {
      reject(new DeadlineError(`Snowflake did not answer ${what} in ${describeDuration(limitMs)}`));
    };
    timer = setTimeout(expire, Math.min(limitMs, TIMER_MAX_MS));
  });
  try {
    return await Promise.race([work, expiry]);
  } finally {
    clearTimeout(timer);
  }
}
