import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { openEmbeddedWarehouse } from '../../src/adapters/duckdb/index.js';
import { splitStatements } from '../../src/sql-text/lexer.js';
import { foldName } from '../../src/sql-text/quoting.js';
import { PARAMETER_DEFAULTS, type Account } from './account.js';
import type { Answer } from './answers.js';
import { answer, type Reply, type Request } from './protocol.js';
import { startQuery } from './queries.js';
import { endSession, openSession } from './sessions.js';
import { asSqlError } from './sql-error.js';

export interface StandInOptions {
  readonly port?: number;
  /** What a name without a database or a schema means. */
  readonly database?: string;
  readonly schema?: string;
  /** PEM. Without it, any key pair signs in. */
  readonly publicKey?: string;
}

export type StandIn = Awaited<ReturnType<typeof startStandIn>>;

/** A Snowflake account on loopback, as far as the real driver and Tidemark's SQL can tell. */
export async function startStandIn(options: StandInOptions = {}) {
  const { port = 0, database = 'ANALYTICS', schema = 'PUBLIC', publicKey } = options;
  const engine = await openEmbeddedWarehouse({ directory: ':memory:', database, schema });
  const shown = {
    defaults: { ...PARAMETER_DEFAULTS },
    sessions: [],
    statements: [],
    faults: [],
    tables: new Map(),
    pipes: new Map(),
    history: { refreshes: [], attribution: [], metering: [] },
  } satisfies Partial<Account>;
  const account: Account = {
    ...shown,
    ...{ engine, place: { database: foldName(database), schema: foldName(schema) }, publicKey },
    ...{ byToken: new Map(), queries: new Map(), locks: new Map() },
  };
  const server = createServer((request, response) => void serve(account, request, response));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const sessions = () => new Set(account.byToken.values());
  const expireSessions = async () => {
    await Promise.all([...sessions()].map((session) => endSession(account, session, 'expired')));
  };

  return {
    ...(shown as Pick<Account, keyof typeof shown>),
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Runs statements outside the log, and gives the rows of the last. */
    sql: async (text: string) => (await unlogged(account, text))?.rows ?? [],
    /** Makes every session renew its token. */
    expireTokens() {
      for (const session of sessions()) session.token = randomUUID();
    },
    expireSessions,
    async close() {
      server.close();
      server.closeAllConnections();
      await expireSessions();
      await engine.close();
    },
  };
}

async function unlogged(logged: Account, text: string): Promise<Answer | undefined> {
  const account = { ...logged, sessions: [], statements: [], faults: [] };
  const session = await openSession(account, { user: 'ADMIN', role: 'ADMIN', warehouse: 'ADMIN' });
  try {
    let last;
    for (const sql of splitStatements(text)) {
      last = startQuery(account, session, { sql });
      await last.ended;
      if (last.error) throw last.error;
    }
    return last?.result;
  } finally {
    await endSession(account, session, 'logged out');
  }
}

async function serve(account: Account, request: IncomingMessage, response: ServerResponse) {
  let reply: Reply;
  try {
    const sent = await buffer(request);
    const text = String(request.headers['content-encoding'] === 'gzip' ? gunzipSync(sent) : sent);
    reply = await route(account, {
      url: new URL(request.url ?? '/', 'http://127.0.0.1'),
      token: /Token="(.*)"/.exec(request.headers.authorization ?? '')?.[1],
      body: JSON.parse(text || '{}') as Request['body'],
    });
  } catch (error) {
    const { code, message } = asSqlError(error);
    reply = { success: false, code, message };
  }
  if (reply === 'drop') response.destroy();
  else if (reply === 'not-found') response.writeHead(404).end();
  else if (reply !== 'hang') {
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  }
}

/** Two routes of its own serve tests and benchmarks that run the stand-in as a process. */
async function route(account: Account, request: Request): Promise<Reply> {
  const { sessions, statements } = account;
  if (request.url.pathname === '/stand-in/log') return { sessions, statements };
  if (request.url.pathname !== '/stand-in/sql') return answer(account, request);
  return { success: true, ...(await unlogged(account, request.body.sqlText ?? '')) };
}
