import { createHash } from 'node:crypto';
import { DBT_VERSION } from '../render/dbt/globals.js';

/** The run or command that an artifact tells of. */
export interface Invocation {
  readonly id: string;
  readonly startedAtMs: number;
  readonly nowMs: number;
}

/** The same text always gives the same UUID, so what is sent twice is seen as one. */
export function uuidFor(text: string): string {
  const hex = createHash('sha1').update(text).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-5$3-8$4-$5');
}

/** With microseconds, as dbt writes it and its readers parse it. */
export const timestampOf = (ms: number): string => new Date(ms).toISOString().replace('Z', '000Z');

export const describeInvocation = (schema: string, { id, startedAtMs, nowMs }: Invocation) => ({
  dbt_schema_version: `https://schemas.getdbt.com/dbt/${schema}.json`,
  dbt_version: DBT_VERSION,
  generated_at: timestampOf(nowMs),
  invocation_id: uuidFor(id),
  invocation_started_at: timestampOf(startedAtMs),
  env: { tidemark_run: id },
});
