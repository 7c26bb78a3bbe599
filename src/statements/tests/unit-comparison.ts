import { ModelError } from '../../base/errors.js';
import type { Expectation } from '../../manifest/unit-test.js';
import type { Column, QueryResult } from '../../sql-text/catalog.js';
import { columnList } from '../../sql-text/columns.js';
import { isCode, tokenize } from '../../sql-text/lexer.js';
import { foldName, parenthesized, quoteName } from '../../sql-text/quoting.js';
import { findFixtureColumn, fixtureSql, namesIn } from './fixtures.js';

/** The innermost query that defines `cte`, with that in place of its own result. */
export function cteSql(query: string, cte: string): string {
  const tokens = tokenize(query).filter(isCode);
  const open: { start: number | undefined; hasCte: boolean }[] = [
    { start: undefined, hasCte: false },
  ];
  for (const [at, { text, offset }] of tokens.entries()) {
    const [word, level] = [text.toLowerCase(), open.at(-1)];
    if (word === '(') open.push({ start: undefined, hasCte: false });
    else if (word === ')') open.pop();
    else if (!level) break;
    else if (word === 'with') level.start ??= offset;
    else if (level.start === undefined) continue;
    else if (word === 'select' && level.hasCte)
      return `${query.slice(level.start, offset)} select * from ${cte}`;
    else if (word === 'select') level.start = undefined;
    else
      level.hasCte ||=
        foldName(text) === foldName(cte) && tokens[at - 1]?.text.toLowerCase() !== 'as';
  }
  throw new ModelError(`the query has no common table expression named ${cte}`);
}

/**
 * The query's rows and the expected ones, marked 1 and -1. One result gives both the same types, so
 * equal values have equal texts. `named` are the columns of a fixture that is a query.
 */
export function bothSidesSql(
  query: string,
  columns: readonly Column[],
  { fixture, isPartial }: Expectation,
  named: readonly Column[] = [],
): string {
  const what = 'the result';
  const names = 'sql' in fixture ? named.map(({ name }) => name) : namesIn(fixture);
  const given = names.map((name) => findFixtureColumn(name, columns, what));
  const compared = isPartial && given.length > 0 ? [...new Set(given)] : columns;
  const expected = 'sql' in fixture ? fixture.sql : fixtureSql(fixture, compared, what);
  const values = compared.map((column) => {
    const name = 'sql' in fixture ? names[given.indexOf(column)] : column.name;
    return name === undefined ? 'null' : quoteName(name);
  });
  return (
    `select 1 as tidemark_side, ${columnList(compared)} from ${parenthesized(query)} as tidemark_actual\n` +
    `union all select -1, ${values.join(', ')} from ${parenthesized(expected)} as tidemark_expected`
  );
}

/** Each row that one side has more often than the other, in any order. */
export function findDifferences({ columns, rows }: QueryResult): string[] {
  const surplus = new Map<string, number>();
  for (const [side, ...values] of rows) {
    const row = JSON.stringify(
      Object.fromEntries(values.map((value, at) => [columns[at + 1]?.name, value])),
    );
    surplus.set(row, (surplus.get(row) ?? 0) + Number(side));
  }
  return [...surplus].flatMap(([row, count]) =>
    Array.from({ length: Math.abs(count) }, () => `${count > 0 ? 'unexpected' : 'missing'} ${row}`),
  );
}
