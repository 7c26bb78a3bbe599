import type { RowStatement, StatementOption } from 'snowflake-sdk';
import { QueryError, TransientError } from '../../base/errors.js';
import { splitStatements } from '../../sql-text/lexer.js';
import { quoteText } from '../../sql-text/quoting.js';
import type { Session } from '../../runner/ports/warehouse.js';
import { blockStatement, type HomeSchema } from './block.js';
import { describedColumns, describeStatement } from './catalog.js';
import type { Link } from './connection.js';
import { within, type Deadlines } from './deadlines.js';
import { errorFor, failureOf } from './failures.js';
import { inspect } from './inspect.js';
import { alterSession, sessionParameters } from './parameters.js';
import { awaitOutcome } from './polling.js';
import { completion, resultOf } from './statement.js';

interface SessionPlan {
  readonly home: HomeSchema;
  readonly tagOf: (batch?: string) => string;
  readonly statementTimeoutMs: number;
  readonly deadlines: Deadlines;
}

/** What the driver takes for a transfer of this machine's files. */
const FILE_TRANSFER = /^\s*(PUT|GET)/i;

export async function startSession(link: Link, plan: SessionPlan): Promise<Session> {
  const { connection } = link;
  const { tagOf, deadlines } = plan;
  /** The script that was submitted here and not seen to end. It has no id once track of it is lost. */
  let live: { readonly queryId?: string } | undefined;

  /** Statements of one session share its transaction: a read would see half a batch, and DDL commit it. */
  function checkIdle(): void {
    if (live) throw new TransientError('a script may still be running in this Snowflake session');
  }

  async function send<T>(
    request: StatementOption,
    limitMs: number,
    read: (statement: RowStatement) => T | Promise<T>,
  ): Promise<T> {
    const sent = completion((options) => connection.execute({ ...request, ...options }));
    try {
      return await within(limitMs, 'a statement', sent.then(read));
    } catch (error) {
      throw errorFor(failureOf(error));
    }
  }
  function query(sqlText: string) {
    checkIdle();
    return send({ sqlText }, deadlines.queryMs, resultOf);
  }

  try {
    const parameters = { QUERY_TAG: tagOf() };
    const sqlText = alterSession({ ...sessionParameters(plan.statementTimeoutMs), ...parameters });
    await send({ sqlText, parameters }, deadlines.requestMs, () => undefined);
  } catch (error) {
    await link.end('log-out');
    throw error;
  }

  return {
    async query(sql) {
      if (FILE_TRANSFER.test(sql)) throw new QueryError('PUT and GET are not supported');
      return query(sql);
    },
    async describe(sql) {
      const [only, ...more] = splitStatements(sql);
      if (only === undefined || more.length > 0 || FILE_TRANSFER.test(sql)) {
        throw new QueryError('only a single query can be described');
      }
      try {
        return describedColumns(await query(describeStatement(only)));
      } catch (error) {
        if (!(error instanceof QueryError)) throw error;
        // Asked alone, Snowflake counts the error's line from the start of the query.
        const request = { sqlText: only, describeOnly: true };
        return [...(await send(request, deadlines.queryMs, resultOf)).columns];
      }
    },
    inspect: (relations, prefixes = [], watched = []) =>
      inspect(query, { relations, prefixes, watched }),
    async submit(script, batch) {
      checkIdle();
      const sqlText = blockStatement(script, plan.home);
      const request = { sqlText, asyncExec: true, parameters: { QUERY_TAG: tagOf(batch) } };
      live = {};
      try {
        const queryId = await send(request, deadlines.requestMs, (sent) => sent.getQueryId());
        live = { queryId };
        return queryId;
      } catch (error) {
        // Only a refusal proves that the script did not start.
        if (error instanceof QueryError) live = undefined;
        throw error;
      }
    },
    async outcome(queryId, waitMs) {
      const outcome = await awaitOutcome(connection, queryId, waitMs, deadlines);
      if (outcome && live?.queryId === queryId)
        live = outcome.status === 'unknown' ? {} : undefined;
      return outcome;
    },
    async cancel(queryId) {
      const sqlText = `SELECT SYSTEM$CANCEL_QUERY(${quoteText(queryId)})`;
      await send({ sqlText }, deadlines.requestMs, () => undefined).catch((error: unknown) => {
        // Snowflake refuses an id that it no longer knows, which leaves nothing to stop.
        if (!(error instanceof QueryError)) throw error;
      });
    },
    // Logging out also stops a statement that passed its deadline, and a script that was lost track of.
    close: () => link.end(live?.queryId === undefined ? 'log-out' : 'detach'),
  };
}
