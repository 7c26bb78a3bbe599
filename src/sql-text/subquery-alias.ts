import { isCode, type Token, tokenize } from './lexer.js';
import { foldName, quoteName } from './quoting.js';

/** Words that follow a table without being its alias. */
const CLAUSES = new Set(
  `where group having qualify order limit fetch union except minus intersect on using join inner left
  right full cross natural asof match_condition sample tablesample pivot unpivot`.split(/\s+/),
);

const isName = ({ kind }: Token): boolean => kind === 'word' || kind === 'quoted';

/**
 * `subquery` stands in `sql` where the table `name` did. If the SQL names columns by that table,
 * the subquery takes the name wherever it has no alias.
 */
export function withTableName(sql: string, subquery: string, name: string): string {
  const [head = '', ...tails] = sql.split(subquery);
  const isUsed = [head, ...tails].some((part) =>
    tokenize(part)
      .filter(isCode)
      .some(
        (token, at, all) =>
          isName(token) && foldName(token.text) === name && all[at + 1]?.text === '.',
      ),
  );
  if (!isUsed) return sql;
  const named = tails.map((tail) => {
    const next = tokenize(tail).find(isCode);
    const hasAlias = next !== undefined && isName(next) && !CLAUSES.has(next.text.toLowerCase());
    return hasAlias ? tail : ` as ${quoteName(name)}${tail}`;
  });
  return [head, ...named].join(subquery);
}
