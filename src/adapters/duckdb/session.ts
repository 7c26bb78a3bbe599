import type { Session } from '../../runner/ports/warehouse.js';
import type { Engine } from './engine.js';
import { inspect } from './inspect.js';
import type { Scripts } from './scripts.js';
import type { StatementSession } from './statement-session.js';

export async function openSession(
  engine: Engine,
  scripts: Scripts,
  connect: () => Promise<StatementSession>,
): Promise<Session> {
  const own = await connect();
  let unfinished = 0;
  let lastScript: Promise<unknown> = Promise.resolve();

  /** While a script runs, other statements neither wait for it nor join its transaction. */
  async function using<T>(work: (session: StatementSession) => Promise<T>): Promise<T> {
    if (unfinished === 0) return work(own);
    const spare = await connect();
    return work(spare).finally(() => spare.close());
  }

  return {
    query: (sql) =>
      using(async (session) => {
        const { columns, rows } = await session.execute(sql);
        return { columns, rows };
      }),
    describe: (sql) => using((session) => session.describe(sql)),
    inspect: (...what) => inspect(engine, own.planner, ...what),
    submit(script) {
      const { id, ended } = scripts.start(own, script, lastScript);
      unfinished++;
      lastScript = ended.then(() => unfinished--);
      return Promise.resolve(id);
    },
    outcome: (queryId, waitMs) => scripts.outcome(queryId, waitMs),
    cancel(queryId) {
      scripts.cancel(queryId);
      return Promise.resolve();
    },
    async close() {
      const closed = lastScript.then(() => own.close());
      if (unfinished === 0) await closed;
    },
  };
}
