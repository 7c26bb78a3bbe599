import type { Token } from '../../sql-text/lexer.js';

const setOf = (words: string): ReadonlySet<string> => new Set(words.split(' '));
const CLOCK = setOf('current_date current_time current_timestamp localtime localtimestamp nextval');
const CHANCE = setOf(
  'sysdate systimestamp getdate now random randstr uuid_string sample tablesample',
);
const ENDS_FROM = setOf(
  'where group having qualify order limit union except minus intersect select',
);
const NOT_A_TABLE = /^(\(|lateral|table|values|\$ref_.*|__dbt__cte__.*)$/;

/**
 * Whether the same inputs can give other rows: the query reads the clock or chance, or a table
 * that is neither a ref (spelt `$ref_…` here) nor its own expression. In doubt, it can.
 */
export function isVolatile(tokens: readonly Token[]): boolean {
  const words = tokens.map(({ kind, text }) => (kind === 'string' ? "'" : text.toLowerCase()));
  const defined = new Set(words.filter((_, at) => definesExpression(words, at)));
  // One entry for each open bracket: FROM in `extract(… from …)` names no table.
  const levels: ('expression' | 'query' | 'from')[] = ['query'];
  return words.some((word, at) => {
    const next = words[at + 1] ?? '';
    const level = levels.at(-1);
    if (word === '(' || word === '[') levels.push(level === 'from' ? 'query' : 'expression');
    else if (word === ')' || word === ']') levels.pop();
    else if (ENDS_FROM.has(word)) levels[levels.length - 1] = 'query';
    if (CLOCK.has(word)) return true;
    if (CHANCE.has(word) && /^(\(|bernoulli|row|system|block)$/.test(next)) return true;
    const startsFrom = word === 'from' && level !== 'expression' && words[at - 1] !== 'distinct';
    if (startsFrom) levels[levels.length - 1] = 'from';
    if (!startsFrom && word !== 'join' && !(word === ',' && level === 'from')) return false;
    return !NOT_A_TABLE.test(next) && !(defined.has(next) && words[at + 2] !== '.');
  });
}

/** `with name as (`, `, name as (` or `with name (columns) as (`. */
function definesExpression(words: readonly string[], at: number): boolean {
  const before = words[at - 1];
  if (before !== ',' && before !== 'with' && before !== 'recursive') return false;
  const as = words[at + 1] === '(' ? words.indexOf(')', at) + 1 : at + 1;
  return words[as] === 'as' && words[as + 1] === '(';
}
