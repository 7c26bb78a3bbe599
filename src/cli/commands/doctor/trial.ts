import { TransientError } from '../../../base/errors.js';
import type { Outcome, Script, Step } from '../../../sql-text/script.js';
import type { Relation } from '../../../sql-text/quoting.js';
import { type Session, type Warehouse, withSession } from '../../../runner/index.js';

/** What an assumption is tried with. */
export interface Trial {
  readonly warehouse: Warehouse;
  /** A qualified name. The table has one column, `version`, and starts with one row, of 0. */
  readonly table: string;
  /** The same table. */
  readonly relation: Relation;
  /** How long a script is left waiting, for a lock or after its session was closed. */
  readonly holdMs: number;
}

export const DOCTOR = { tag: { kind: 'doctor' } };
/** Long enough for a suspended warehouse to resume. */
export const PATIENCE_MS = 60_000;

export const inSession = <T>({ warehouse }: Trial, use: (session: Session) => Promise<T>) =>
  withSession(warehouse, DOCTOR, use);

export const transaction = (...steps: Step[]): Script => ({
  steps: [{ kind: 'begin' }, ...steps, { kind: 'commit' }],
  cleanup: [],
});

export const raiseFrom = ({ table }: Trial, version: number): Step & { sql: string } => ({
  kind: 'fence',
  sql: `UPDATE ${table} SET version = ${version + 1} WHERE version = ${version}`,
});

export const pause = (ms: number): Step => ({
  kind: 'run',
  sql: `CALL SYSTEM$WAIT(${Math.ceil(ms)}, 'MILLISECONDS')`,
});

export const versionOf = (trial: Trial): Promise<string | null | undefined> =>
  inSession(trial, async (session) => {
    const { rows } = await session.query(`SELECT version FROM ${trial.table}`);
    return rows[0]?.[0];
  });

export const isLocked = (trial: Trial): Promise<boolean> =>
  inSession(trial, async (session) => {
    await session.query('ALTER SESSION SET LOCK_TIMEOUT = 0');
    try {
      await session.query(`UPDATE ${trial.table} SET version = version`);
      return false;
    } catch (error) {
      if (error instanceof TransientError) return true;
      throw error;
    }
  });

export function describeOutcome(outcome: Outcome | undefined): string {
  if (!outcome) return 'did not end';
  return outcome.status === 'failed' ? `failed: ${outcome.message}` : `ended as ${outcome.status}`;
}
