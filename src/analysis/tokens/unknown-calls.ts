import { roleOf } from '../../sql-text/functions.js';
import type { Token } from '../../sql-text/lexer.js';

/** Words that a bracket may follow, and that depend on nothing outside the query. */
const SYNTAX = new Set(
  `ALL AND ANY AS BETWEEN BY CASE CUBE DISTINCT ELSE EXCEPT EXCLUDE EXISTS FLATTEN FROM GENERATOR GROUP
   GROUPING GROUPING_ID HAVING ILIKE IN INTERSECT JOIN LATERAL MATCH_CONDITION MINUS NOT NTILE ON OR OVER
   PIVOT QUALIFY RENAME ROLLUP SELECT SETS SOME SPLIT_TO_TABLE TABLE THEN UNION UNPIVOT USING VALUES
   WHEN WHERE BINARY DATETIME DECIMAL NUMBER NUMERIC STRING TEXT TIMESTAMP TIMESTAMP_LTZ TIMESTAMP_NTZ
   TIMESTAMP_TZ VARCHAR`.split(/\s+/),
);

/**
 * Whether the query calls a function that is not known to be Snowflake's own, or reads the session.
 * A UDF can read any table, and be redefined, with no token to show it.
 */
export const callsUnknown = (code: readonly Token[]): boolean =>
  code.some(({ kind, text }, at) => {
    if (kind !== 'word' && kind !== 'quoted') return false;
    if (code[at + 1]?.text !== '(') return /^(current_user$|\$(?!ref_|\d))/i.test(text);
    const before = code[at - 1]?.text.toUpperCase();
    if (before === '.') return true;
    const name = text.toUpperCase();
    // An alias, with the names of its columns.
    if (SYNTAX.has(name) || before === 'AS' || before === ')' || before === 'WITH') return false;
    return roleOf(name) === 'unknown' && roleOf(text.toLowerCase()) === 'unknown';
  });
