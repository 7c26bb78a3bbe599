import { messageOf, TransientError } from '../../base/errors.js';
import { tokenize } from '../../sql-text/lexer.js';
import { ROWS_VARIABLE, type Note, type Outcome, type Script } from '../../sql-text/script.js';
import type { StatementSession } from './statement-session.js';

const OUTCOMES_KEPT = 1000;

interface Running {
  readonly ended: Promise<Outcome>;
  readonly stop: AbortController;
}

/** The scripts of all sessions, by query id. */
export class Scripts {
  private readonly running = new Map<string, Running>();
  private readonly outcomes = new Map<string, Outcome>();

  /** Starts the script once `after` has settled. */
  start(
    session: StatementSession,
    script: Script,
    after: Promise<unknown>,
  ): { id: string; ended: Promise<Outcome> } {
    const id = crypto.randomUUID();
    const stop = new AbortController();
    const ended = after.then(async () => {
      const outcome = await runScript(session, script, stop);
      this.running.delete(id);
      this.outcomes.set(id, outcome);
      const [oldest = id] = this.outcomes.keys();
      if (this.outcomes.size > OUTCOMES_KEPT) this.outcomes.delete(oldest);
      return outcome;
    });
    this.running.set(id, { ended, stop });
    return { id, ended };
  }

  async outcome(id: string, waitMs: number): Promise<Outcome | undefined> {
    const running = this.running.get(id);
    if (!running) return this.outcomes.get(id) ?? { status: 'unknown' };
    let timer: NodeJS.Timeout | undefined;
    const waited = new Promise<undefined>((resolve) => {
      timer = setTimeout(resolve, Math.min(waitMs, 2 ** 31 - 1), undefined);
    });
    try {
      return await Promise.race([running.ended, waited]);
    } finally {
      clearTimeout(timer);
    }
  }

  cancel(id: string): void {
    this.running.get(id)?.stop.abort();
  }

  async cancelAll(): Promise<void> {
    const all = [...this.running.values()];
    for (const { stop } of all) stop.abort();
    await Promise.all(all.map(({ ended }) => ended));
  }
}

async function runScript(
  session: StatementSession,
  script: Script,
  { signal }: AbortController,
): Promise<Outcome> {
  const interrupt = (): void => void session.interrupt();
  signal.addEventListener('abort', interrupt);
  const outcome = await runSteps(session, script, signal).catch((error: unknown): Outcome =>
    signal.aborted
      ? { status: 'unknown' }
      : { status: 'failed', message: messageOf(error), transient: error instanceof TransientError },
  );
  signal.removeEventListener('abort', interrupt);
  // The outcome is settled, and a temporary table that stays goes with its session.
  for (const sql of ['ROLLBACK', ...script.cleanup])
    await session.execute(sql).catch(() => undefined);
  return outcome;
}

/** A name in the receipt may hold the variable's own, and stays as it is. */
function withRows(sql: string, rows: number): string {
  const variable = tokenize(sql).find(({ offset }) => sql.startsWith(ROWS_VARIABLE, offset));
  if (!variable) return sql;
  const rest = sql.slice(variable.offset + ROWS_VARIABLE.length);
  return `${sql.slice(0, variable.offset)}${rows}${withRows(rest, rows)}`;
}

async function runSteps(
  session: StatementSession,
  script: Script,
  signal: AbortSignal,
): Promise<Outcome> {
  let rows = 0;
  const notes: Record<string, string> = {};
  const failed: { label: string; detail: string; sample: Note }[] = [];
  for (const [at, step] of script.steps.entries()) {
    signal.throwIfAborted();
    const sql = 'sql' in step ? step.sql : step.kind;
    const result = await session.execute(step.kind === 'receipt' ? withRows(sql, rows) : sql);
    const value = result.rows[0]?.[0] ?? null;
    if (step.kind === 'fence' && result.rowsChanged !== 1) return { status: 'fenced' };
    if (step.kind === 'check' && value !== null)
      return { status: 'refused', label: step.label, detail: value };
    if ('label' in step && value !== null) notes[step.label] = value;
    if (step.kind === 'test' && value !== null) failed.push({ ...step, detail: value });
    const last = script.steps[at + 1]?.kind === 'test' ? undefined : failed.at(-1);
    if (last) {
      for (const { sample } of failed) {
        const text = (await session.execute(sample.sql).catch(() => undefined))?.rows[0]?.[0];
        if (typeof text === 'string') notes[sample.label] = text;
      }
      return { status: 'refused', label: last.label, detail: last.detail, notes };
    }
    if (step.kind === 'write') rows += result.rowsChanged ?? 0;
    if (step.kind === 'count') rows += Number(value);
  }
  return { status: 'done', rows, notes };
}
