import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Field } from '../../src/translator/scope.js';
import { isUntyped, snowflakeType } from '../../src/translator/types.js';
import type { Column } from '../../src/sql-text/catalog.js';
import { QueryError } from '../../src/base/errors.js';
import { splitStatements } from '../../src/sql-text/lexer.js';
import {
  openEmbeddedWarehouse,
  type EmbeddedOptions,
  type EmbeddedWarehouse,
  type StatementSession,
} from '../../src/adapters/duckdb/index.js';

export const open = (options: Partial<EmbeddedOptions> = {}): Promise<EmbeddedWarehouse> =>
  openEmbeddedWarehouse({ directory: ':memory:', database: 'DEV', schema: 'PUBLIC', ...options });

/** What the translation believes of a column decides how an outer query treats it, so it must be so. */
function expectSameTypes(inferred: readonly Field[], actual: readonly Column[]): void {
  const scaled = (type: string) => type.replace(/\(\d+,/, '(');
  inferred.forEach(({ name, type }, index) => {
    if (!isUntyped(type))
      expect(scaled(actual[index]?.type ?? ''), name).toBe(scaled(snowflakeType(type)));
  });
}

/** The last statement's rows, with ` | ` between values and ` ; ` between rows. */
export async function shown(session: StatementSession, sql: string): Promise<string> {
  let text = '';
  for (const statement of splitStatements(sql)) {
    const plan = await session.planner.plan(statement);
    const { rows, columns } = await session.execute(statement);
    if (plan.kind === 'query') expectSameTypes(plan.fields, columns);
    text = rows.map((row) => row.map((value) => value ?? 'NULL').join(' | ')).join(' ; ');
  }
  return text;
}

/**
 * One test for each line `SQL ==> rows`, or `SQL ==> !pattern of the error`. The expected values
 * follow Snowflake's documentation; none was taken from an account.
 */
export function examples(lines: string, setUp = '', wrap = (sql: string) => sql): void {
  let warehouse: EmbeddedWarehouse;
  let session: StatementSession;
  beforeAll(async () => {
    warehouse = await open({ nowMs: Date.UTC(2025, 5, 15, 8, 30) });
    session = await warehouse.connect();
    await shown(session, setUp);
  });
  afterAll(() => warehouse.close());
  const cases = lines.split('\n').filter((line) => line.trim() !== '');
  test.each(cases.map((line) => line.split(' ==>').map((part) => part.trim())))(
    '%s',
    async (sql = '', expected = '') => {
      const result = shown(session, wrap(sql));
      if (!expected.startsWith('!')) expect(await result).toBe(expected);
      else {
        await expect(result).rejects.toThrow(new RegExp(expected.slice(1)));
        await expect(result).rejects.toBeInstanceOf(QueryError);
      }
    },
  );
}

const ONE_ROW = `create table one as select 7 as i, 12.50::number(10,2) as n, 2.5::float as f, 'Tide mark' as s,
  '42' as digits, null::int as no_number, null::varchar as no_text, true as yes, '2023-03-31'::date as d,
  '2023-03-31 22:45:10.123456'::timestamp as ts, '2023-03-31 22:45:10 -02:00'::timestamp_ltz as at,
  parse_json('{"name": "Ada", "Age": 36, "pets": ["cat", "eel"], "home": {"zip": "0150"}, "gone": null, "born": "1989-12-10"}') as v`;

/** The same for select lists, over a table of one row. */
export function expressionExamples(lines: string): void {
  examples(lines, ONE_ROW, (sql) => `select ${sql} from one`);
}
