import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { openEmbeddedWarehouse } from '../../src/adapters/duckdb/index.js';
import type { Session } from '../../src/runner/ports/warehouse.js';
import { tableOf } from './inputs.js';
import { chooser } from './random-query.js';

export const FIRST_DAY_MS = Date.UTC(2031, 0, 30);
export const DAYS = 3;

/** Few distinct values, so that rows tie, repeat and match; NULLs; and times on the days' edges. */
function rowsOf(seed: number, count: number): string {
  const { below, pick } = chooser(seed);
  const maybe = (text: string | number) => (below(9) === 0 ? 'null' : text);
  return Array.from({ length: count }, () => {
    const ms = FIRST_DAY_MS + below(DAYS) * 86_400_000 + pick(0, 36_000_000, 86_399_999);
    const ts = `'${new Date(ms).toISOString().replace('T', ' ').slice(0, -1)}'`;
    return `(${[ts, below(5), below(4), below(6)].map(maybe).join(', ')})`;
  }).join(', ');
}

/** An embedded warehouse with TAPS, FARES and ZONES, for one test file. */
export function useWarehouse() {
  let session: Session;
  let close: () => Promise<void>;
  const directory = mkdtempSync(join(tmpdir(), 'tidemark-sql-'));
  beforeAll(async () => {
    const warehouse = await openEmbeddedWarehouse({ directory, database: 'dev', schema: 'public' });
    session = await warehouse.open({ tag: { kind: 'test' } });
    close = () => warehouse.close();
    for (const [name, count] of Object.entries({ taps: 26, fares: 12, zones: 6 })) {
      await session.query(
        `create table ${tableOf(name)} (ts timestamp_ntz, card int, zone int, v int)`,
      );
      await session.query(`insert into ${tableOf(name)} values ${rowsOf(count, count)}`);
    }
  });
  afterAll(async () => {
    await session.close();
    await close();
    rmSync(directory, { recursive: true });
  });
  return {
    session: () => session,
    /** The rows, in an order of their own. */
    rowsOf: async (sql: string) =>
      (await session.query(sql)).rows.map((row) => JSON.stringify(row)).sort(),
  };
}
