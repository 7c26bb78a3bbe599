import { randomUUID } from 'node:crypto';
import { foldName } from '../../src/sql-text/quoting.js';
import type { Account } from './account.js';
import { takeFault } from './faults.js';
import { startQuery, type Query } from './queries.js';
import { endSession, openSession, useSchema, type StandInSession } from './sessions.js';
import { isSignedIn, type SignInRequest } from './sign-in.js';
import { wireResult } from './wire.js';

export interface Request {
  readonly url: URL;
  readonly token: string | undefined;
  readonly body: {
    data?: SignInRequest;
    sqlText?: string;
    requestId?: string;
    asyncExec?: boolean;
    describeOnly?: boolean;
    parameters?: Record<string, string>;
  };
}

export type Reply = object | 'drop' | 'hang' | 'not-found';

const ok = (data: unknown, code: string | null = null) => ({ success: true, code, data });
const no = (code: string, message: string, data: unknown = null) => ({
  success: false,
  code,
  message,
  data,
});
const VALIDITY = { validityInSeconds: 3600, masterValidityInSeconds: 14_400 };
/** Past this, Snowflake says where to ask again. Its own limit is 45 seconds. */
const HOLD_REPLY_MS = 1000;

/** The requests that snowflake-sdk makes. */
export async function answer(account: Account, request: Request): Promise<Reply> {
  const { url, token } = request;
  if (url.pathname === '/session/v1/login-request') return signIn(account, request);
  const session = account.byToken.get(token ?? '');
  if (!session || session.record.ended) return no('390111', 'Session no longer exists.');
  if (url.pathname === '/session/token-request') {
    session.token = randomUUID();
    account.byToken.set(session.token, session);
    return ok({ sessionToken: session.token, masterToken: token, ...VALIDITY });
  }
  if (token !== session.token) return no('390112', 'Your session has expired. Please login again.');

  const [, route, queryId = ''] =
    /^\/(monitoring\/queries|queries)\/([0-9a-f-]{36})/.exec(url.pathname) ?? [];
  const query = account.queries.get(queryId);
  if (route === 'monitoring/queries') return ok({ queries: query ? [statusOf(query)] : [] });
  if (query && url.pathname.endsWith('/abort-request')) return ok(query.cancel.abort() ?? null);
  if (route && url.pathname.endsWith('/result')) {
    return query ? resultOf(query) : no('000709', `Statement ${queryId} not found`);
  }
  switch (url.pathname) {
    case '/queries/v1/query-request':
      return execute(account, session, request);
    case '/queries/v1/abort-request':
      session.requests.get(request.body.requestId ?? '')?.cancel.abort();
      return ok(null);
    case '/session':
      await endSession(account, session, 'logged out');
      return ok(null);
    case '/session/heartbeat':
    case '/telemetry/send':
      return ok(null);
    default:
      return 'not-found';
  }
}

async function signIn(account: Account, { url, body }: Request): Promise<Reply> {
  if (!isSignedIn(body.data ?? {}, account.publicKey)) return no('390144', 'JWT token is invalid.');
  const session = await openSession(account, {
    user: body.data?.LOGIN_NAME,
    role: url.searchParams.get('roleName') ?? undefined,
    warehouse: url.searchParams.get('warehouse') ?? undefined,
  });
  const place = ['databaseName', 'schemaName'].flatMap((name) => url.searchParams.get(name) ?? []);
  // Snowflake signs in all the same when there is no such schema.
  if (place.length === 2) await useSchema(session, place.map(foldName)).catch(() => undefined);
  const masterToken = randomUUID();
  account.byToken.set(masterToken, session).set(session.token, session);
  const { id: sessionId } = session.record;
  return ok({ token: session.token, masterToken, sessionId, parameters: [], ...VALIDITY });
}

async function execute(account: Account, session: StandInSession, { url, body }: Request) {
  const { sqlText: sql = '', asyncExec = false, describeOnly = false } = body;
  // Snowflake knows a request that is sent again, but only within its session.
  const requestId = url.searchParams.get('requestId') ?? randomUUID();
  const query =
    session.requests.get(requestId) ??
    startQuery(account, session, { sql, describeOnly, tag: body.parameters?.QUERY_TAG });
  session.requests.set(requestId, query);
  if (takeFault(account.faults, 'hang', sql)) return 'hang';
  if (takeFault(account.faults, 'lose-reply', sql)) return 'drop';
  if (takeFault(account.faults, 'lose-reply-and-session', sql)) {
    await query.ended;
    await endSession(account, session, 'expired');
    return 'drop';
  }
  return asyncExec ? inProgress(query, '333334') : resultOf(query);
}

const inProgress = ({ record: { queryId } }: Query, code: string) =>
  ok({ queryId, getResultUrl: `/queries/${queryId}/result` }, code);

const statusOf = (query: Query) => ({
  status: query.statusesFirst.shift() ?? query.record.status,
  errorMessage: query.error?.message ?? null,
});

async function resultOf(query: Query): Promise<Reply> {
  const held = new Promise((resolve) => setTimeout(resolve, HOLD_REPLY_MS).unref());
  await Promise.race([query.ended, held]);
  const { error, result, record } = query;
  const { queryId } = record;
  if (error) return no(error.code, error.message, { queryId, sqlState: error.sqlState });
  return result ? ok({ queryId, ...wireResult(result) }) : inProgress(query, '333333');
}
