import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { splitStatements } from '../../src/sql-text/lexer.js';

const GOLDEN = new URL('../golden/', import.meta.url);
const PARSER = fileURLToPath(new URL('parse-snowflake-sql.py', import.meta.url));

function problemsIn(statements: string[]): (string | null)[] {
  const input = JSON.stringify(statements);
  return JSON.parse(
    String(execFileSync(process.env.TIDEMARK_PYTHON ?? 'python3', [PARSER], { input })),
  );
}

test.each(readdirSync(GOLDEN))('each statement in %s parses in full', (file) => {
  const text = readFileSync(new URL(file, GOLDEN), 'utf8');
  const statements = splitStatements(text).map((sql) => sql.replace(/^--.*\n/, ''));
  expect(statements.some((sql) => sql.startsWith('EXECUTE IMMEDIATE'))).toBe(true);
  expect(problemsIn(statements).filter((problem) => problem !== null)).toEqual([]);
});

test('the set-up SQL in the manual parses', () => {
  const manual = readFileSync(new URL('../../docs/snowflake.md', import.meta.url), 'utf8');
  const statements = splitStatements(/```sql\n([^`]+)```/.exec(manual)?.[1] ?? '');
  expect(statements.length).toBeGreaterThan(10);
  const problems = problemsIn(statements);
  expect(problems.filter((problem) => problem !== null)).toEqual([]);
});

test('the parser refuses what is wrong, inside a block too', () => {
  const inBlock = (sql: string) => `EXECUTE IMMEDIATE 'BEGIN ${sql}; END;'`;
  const wrong = [
    'alter table t frobnicate',
    inBlock('alter table t frobnicate'),
    inBlock('merge into t using s when matched then delete'),
    inBlock('alter dynamic table t set scheduler = = 1'),
    inBlock('IF (1 = 1) THEN select 1'),
  ];
  expect(problemsIn([inBlock('select 1'), ...wrong])).toEqual([
    null,
    ...wrong.map(() => expect.any(String)),
  ]);
});
