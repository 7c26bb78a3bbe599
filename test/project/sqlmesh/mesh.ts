import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { openEmbeddedWarehouse } from '../../../src/adapters/duckdb/index.js';

/** The files of a project with one model, `port.m`. */
export const oneModel = (header: string, query = 'SELECT 1 AS id') => ({
  'models/m.sql': `MODEL (name port.m, ${header});\n${query}`,
});

export const BY_DAY = "kind INCREMENTAL_BY_TIME_RANGE (time_column seen), start '2026-05-01'";
export const MAY_2 = { startMs: Date.UTC(2026, 4, 2), endMs: Date.UTC(2026, 4, 3) };

/** An embedded warehouse that lasts as long as the test file. */
export async function openWarehouse(...statements: string[]) {
  const directory = mkdtempSync(join(tmpdir(), 'tidemark-mesh-'));
  const embedded = await openEmbeddedWarehouse({ directory, database: 'dev', schema: 'public' });
  const session = await embedded.open({ tag: { kind: 'test' } });
  afterAll(async () => {
    await session.close();
    await embedded.close();
    rmSync(directory, { recursive: true });
  });
  for (const sql of statements) await session.query(sql);
  return session;
}
