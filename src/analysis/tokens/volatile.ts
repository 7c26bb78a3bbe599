import { BRACKETLESS_FUNCTIONS, roleOf } from '../../sql-text/functions.js';
import type { Token } from '../../sql-text/lexer.js';

const ENDS_FROM = new Set(
  'where group having qualify order limit union except minus intersect select'.split(' '),
);
const NOT_A_TABLE = new Set(['(', 'lateral', 'table', 'values']);
const AFTER_SAMPLE = new Set(['(', 'bernoulli', 'row', 'system', 'block']);

/**
 * Whether the same inputs can give other rows: the query reads the clock or chance, or a table
 * that is neither an input nor its own expression. In doubt, it can. `code` has no spaces or comments.
 */
export const isVolatile = (code: readonly Token[], isInput: (word: string) => boolean): boolean =>
  readsClockOrChance(code) || readsOtherTable(code, isInput);

export const readsClockOrChance = (code: readonly Token[]): boolean =>
  code.some(({ kind, text }, at) => {
    if (kind !== 'word') return false;
    const [name, next] = [text.toUpperCase(), code[at + 1]?.text.toLowerCase() ?? ''];
    if (name === 'NEXTVAL') return true;
    if (name === 'SAMPLE' || name === 'TABLESAMPLE') return AFTER_SAMPLE.has(next);
    const role = roleOf(name);
    return (
      (role === 'clock' || role === 'volatile') && (next === '(' || BRACKETLESS_FUNCTIONS.has(name))
    );
  });

function readsOtherTable(code: readonly Token[], isInput: (word: string) => boolean): boolean {
  const words = code.map(({ kind, text }) => (kind === 'string' ? "'" : text.toLowerCase()));
  const defined = new Set(words.filter((_, at) => definesExpression(words, at)));
  // One entry for each open bracket: FROM in `extract(… from …)` names no table.
  const levels: ('expression' | 'query' | 'from')[] = ['query'];
  return words.some((word, at) => {
    const next = words[at + 1] ?? '';
    const level = levels.at(-1);
    if (word === '(' || word === '[') levels.push(level === 'from' ? 'query' : 'expression');
    else if (word === ')' || word === ']') levels.pop();
    else if (ENDS_FROM.has(word)) levels[levels.length - 1] = 'query';
    const startsFrom = word === 'from' && level !== 'expression' && words[at - 1] !== 'distinct';
    if (startsFrom) levels[levels.length - 1] = 'from';
    if (!startsFrom && word !== 'join' && !(word === ',' && level === 'from')) return false;
    return (
      !NOT_A_TABLE.has(next) && !isInput(next) && !(defined.has(next) && words[at + 2] !== '.')
    );
  });
}

/** `with name as (`, `, name as (` or `with name (columns) as (`. */
function definesExpression(words: readonly string[], at: number): boolean {
  const before = words[at - 1];
  if (before !== ',' && before !== 'with' && before !== 'recursive') return false;
  const as = words[at + 1] === '(' ? words.indexOf(')', at) + 1 : at + 1;
  return words[as] === 'as' && words[as + 1] === '(';
}
