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

// One process reads them all, as the parser is slow to load and the files share many statements.
test('each statement of the golden files parses in full', () => {
  const statements = readdirSync(GOLDEN).flatMap((file) => {
    const text = readFileSync(new URL(file, GOLDEN), 'utf8');
    const own = splitStatements(text).map((sql) => sql.replace(/^--.*\n/, ''));
    expect(own, file).toContainEqual(expect.stringMatching(/^EXECUTE IMMEDIATE/));
    return own.map((sql, at) => ({ place: `${file}, statement ${at + 1}`, sql }));
  });
  const problems = problemsIn(statements.map(({ sql }) => sql));
  expect(problems).toHaveLength(statements.length);
  expect(
    problems.flatMap((problem, at) => (problem ? `${statements[at].place}: ${problem}` : [])),
  ).toEqual([]);
}, 600_000);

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
