import { quoteText } from '../../sql-text/quoting.js';

/** Snowflake frees an abandoned transaction's locks after five minutes, so a wait must outlast that. */
const LOCK_TIMEOUT_SECONDS = 15 * 60;
const QUEUED_TIMEOUT_SECONDS = 60 * 60;
/** Snowflake's own limit. */
const STATEMENT_TIMEOUT_SECONDS_MAX = 7 * 24 * 60 * 60;

export type Parameters = Readonly<Record<string, string | number | boolean>>;

/** What Tidemark relies on, whatever the account's or the user's defaults. docs/snowflake.md says why. */
export function sessionParameters(statementTimeoutMs: number): Parameters {
  const seconds = Math.min(Math.ceil(statementTimeoutMs / 1000), STATEMENT_TIMEOUT_SECONDS_MAX);
  return {
    TIMEZONE: 'UTC',
    AUTOCOMMIT: true,
    TRANSACTION_ABORT_ON_ERROR: true,
    ABORT_DETACHED_QUERY: false,
    ERROR_ON_NONDETERMINISTIC_MERGE: true,
    OPT_OUT_ERROR_LOGGING: true,
    STATEMENT_TIMEOUT_IN_SECONDS: seconds,
    STATEMENT_QUEUED_TIMEOUT_IN_SECONDS: Math.min(seconds, QUEUED_TIMEOUT_SECONDS),
    LOCK_TIMEOUT: Math.min(seconds, LOCK_TIMEOUT_SECONDS),
    JSON_INDENT: 0,
    ROWS_PER_RESULTSET: 0,
  };
}

export function alterSession(parameters: Parameters): string {
  const assignments = Object.entries(parameters).map(
    ([name, value]) =>
      `${name} = ${typeof value === 'string' ? quoteText(value) : String(value).toUpperCase()}`,
  );
  return `ALTER SESSION SET ${assignments.join(', ')}`;
}
