import { createSchemaSql } from '../ddl/tables.js';
import type { Test } from '../../manifest/manifest.js';
import type { Step } from '../../sql-text/script.js';
import { parenthesized, qualified } from '../../sql-text/quoting.js';
import { selectFrom } from '../../sql-text/quoting.js';
import { run } from '../../sql-text/script.js';

/** A test, and its query for the rows that fail it. */
export interface RenderedTest {
  readonly test: Test;
  readonly sql: string;
}

export const TEST_LABEL = 'test:';

/** A failure refuses the script, and a warning is a note. Both give the count. */
export function testSteps({ test, sql }: RenderedTest): Step[] {
  const counted = `select ${test.failCalc} as failures from ${parenthesized(sql)} as tidemark_failures`;
  const step = (kind: 'check' | 'note', condition: string): Step => ({
    kind,
    label: TEST_LABEL + test.name,
    sql: `select to_varchar(failures) from (${counted}) as counted where failures ${condition}`,
  });
  if (test.severity === 'warn') return [step('note', test.warnIf)];
  return [
    step('check', test.errorIf),
    ...(test.warnIf === test.errorIf ? [] : [step('note', test.warnIf)]),
  ];
}

/** DDL, so never for inside a transaction. */
export const storeFailuresSteps = ({ test: { storeFailures }, sql }: RenderedTest): Step[] =>
  storeFailures
    ? [
        createSchemaSql(storeFailures),
        `create or replace transient table ${qualified(storeFailures)} as ${selectFrom(sql)}`,
      ].map(run)
    : [];

/** Like `storeFailuresSteps`, but keeps the rows of earlier batches. Their columns may differ. */
export function addFailuresSteps({ test: { storeFailures }, sql }: RenderedTest): Step[] {
  if (!storeFailures) return [];
  const table = qualified(storeFailures);
  return [
    createSchemaSql(storeFailures),
    `create transient table if not exists ${table} as ${selectFrom(sql, 'limit 0')}`,
    `create or replace transient table ${table} as select * from ${table} union all by name ${selectFrom(sql)}`,
  ].map(run);
}
