import { comparable, portable, unify } from './convert.js';
import { expr, type Expr } from './expr.js';
import { BOOLEAN } from './types.js';

export const truth = (sql: string): Expr => expr(`(${sql})`, BOOLEAN);

export function compare(operator: string, left: Expr, right: Expr): Expr {
  const flipped = left.column === undefined && right.column !== undefined;
  const pair = flipped ? comparable(right, [left]).reverse() : comparable(left, [right]);
  const ordered = /^[<>]=?$/.test(operator);
  return truth(pair.map((side) => (ordered ? sortKey(side) : side.sql)).join(` ${operator} `));
}

/** JSON text sorts 10 before 9. */
export const sortKey = ({ sql, type }: Expr): string =>
  type.kind === 'variant'
    ? `CASE WHEN ${sql} IS NOT NULL THEN (TRY_CAST(CAST(${sql} AS VARCHAR) AS DOUBLE), json_extract_string(${sql}, '$')) END`
    : sql;

/** The result of the first test that holds. A result beyond the tests is the default. */
export function choose(tests: readonly string[], results: readonly Expr[]): Expr {
  const { values, type } = unify(results.map(portable));
  const arms = values.map(({ sql }, index) => {
    const test = tests[index];
    return test === undefined ? `ELSE ${sql}` : `WHEN ${test} THEN ${sql}`;
  });
  return expr(`CASE ${arms.join(' ')} END`, type);
}
