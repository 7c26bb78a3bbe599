import type { Outcome, Script, Step } from '../../src/sql-text/script.js';
import type { QueryTag, Session, Warehouse } from '../../src/runner/ports/warehouse.js';
import type { Faults } from './faults.js';
import type { Random } from './random.js';
import { MINUTE_MS, type Scheduler } from './scheduler.js';

interface Query {
  outcome?: Outcome;
  cancelled: boolean;
  readonly watchers: (() => void)[];
}

export interface QueryHooks {
  committed(model: string): Promise<void>;
  /** Keeps the run from renewing its lease, and has another run want the table. */
  lapse(tag: QueryTag): void;
}

/** Each statement outside a transaction, and each whole transaction. */
function piecesOf(steps: readonly Step[]): Step[][] {
  const pieces: Step[][] = [];
  let isInside = false;
  for (const step of steps) {
    if (isInside) pieces[pieces.length - 1].push(step);
    else pieces.push([step]);
    isInside = step.kind === 'begin' || (isInside && step.kind !== 'commit');
  }
  return pieces;
}

/** Tokens and creation times come from the real clock and from chance, so a trace leaves them out. */
const describeOutcome = (outcome: Outcome): string =>
  JSON.stringify(outcome).replace(/("token":"|identity )\d+/g, '$1*');

/** Scripts run on DuckDB piece by piece, as steps of their own, and outlive whoever sent them. */
export class Queries {
  /** Models with a rebuild that did not finish, and that no worker has looked at since. */
  readonly unseenLosers = new Set<string | undefined>();
  private readonly queries = new Map<string, Query>();

  constructor(
    private readonly world: { scheduler: Scheduler; faults: Faults; random: Random },
    private readonly warehouse: Warehouse,
    private readonly hooks: QueryHooks,
  ) {}

  async open(tag: QueryTag): Promise<Session> {
    const session = await this.warehouse.open({ tag });
    let users = 1;
    const leave = async () => (--users === 0 ? session.close() : undefined);
    return {
      ...session,
      inspect: (relations, prefixes, watched) => {
        if (prefixes?.length) this.unseenLosers.delete(tag.model);
        return session.inspect(relations, prefixes, watched);
      },
      submit: async (script) => {
        users++;
        return this.start(session, script, tag, leave);
      },
      outcome: async (id) => {
        const { outcome } = this.query(id);
        return outcome && this.world.faults.strikes('query-forgotten')
          ? { status: 'unknown' }
          : outcome;
      },
      // Half of all cancels come too late, or are never heard.
      cancel: async (id) => void (this.query(id).cancelled ||= this.world.random.chance(0.5)),
      close: leave,
    };
  }

  /** Resolves when the query has ended, or after `waitMs`. */
  wait(id: string, waitMs: number): Promise<void> {
    const query = this.query(id);
    if (query.outcome) return Promise.resolve();
    return new Promise((resolve) => {
      query.watchers.push(resolve, this.world.scheduler.after(waitMs, `${id} still runs`, resolve));
    });
  }

  private query(id: string): Query {
    const query = this.queries.get(id);
    if (query) return query;
    throw new Error(`no query has the id ${id}`);
  }

  private start(session: Session, script: Script, tag: QueryTag, leave: () => Promise<void>) {
    const { scheduler, faults, random } = this.world;
    const id = `query-${this.queries.size}`;
    const query: Query = { cancelled: false, watchers: [] };
    this.queries.set(id, query);
    const pieces = piecesOf(script.steps);
    const total = { status: 'done' as const, rows: 0, notes: {} };
    const execute = async (steps: readonly Step[], cleanup: readonly string[] = []) =>
      session.outcome(await session.submit({ steps, cleanup }, ''), Infinity);

    const perform = async (piece: Step[]): Promise<Outcome | undefined> => {
      if (query.cancelled) return { status: 'unknown' };
      if (faults.strikes('query-failed'))
        return { status: 'failed', message: 'the warehouse was restarted', transient: true };
      if (piece[0].kind === 'begin' && faults.strikes('query-rejected'))
        return { status: 'failed', message: 'a duplicate row was detected', transient: false };
      const outcome = await execute(piece);
      if (outcome?.status !== 'done') return outcome;
      if (piece[0].kind === 'begin') await this.hooks.committed(tag.model ?? '');
      total.rows += outcome.rows;
      Object.assign(total.notes, outcome.notes);
      return pieces.length === 0 ? total : undefined;
    };
    const proceed = () => {
      const piece = pieces.shift() ?? [];
      let delayMs = faults.strikes('query-slow') ? random.below(3 * MINUTE_MS) : 0;
      if (faults.strikes('query-long')) delayMs = 5 * MINUTE_MS + random.below(5 * MINUTE_MS);
      if (faults.strikes('lease-lapsed')) {
        delayMs = 15 * MINUTE_MS + random.below(3 * MINUTE_MS);
        this.hooks.lapse(tag);
      }
      const [first] = piece;
      const what = 'sql' in first ? first.sql.slice(0, 130).replace(/\s+/g, ' ') : 'transaction';
      scheduler.after(delayMs, `${id} of ${tag.run} ${tag.model}: ${what}`, async () => {
        query.outcome = await perform(piece);
        if (!query.outcome) return proceed();
        scheduler.note(`${id} ends: ${describeOutcome(query.outcome)}`);
        if (query.outcome.status !== 'done' && JSON.stringify(script).includes('ASIDE_'))
          this.unseenLosers.add(tag.model);
        if (script.cleanup.length > 0) await execute([], script.cleanup);
        await leave();
        for (const watcher of query.watchers) watcher();
      });
    };
    proceed();
    return id;
  }
}
