import { isCode, tokenize } from './lexer.js';

/** Why the text cannot stand in brackets as one condition, if it cannot. */
export function findConditionFault(sql: string): string | undefined {
  const tokens = tokenize(sql);
  if (tokens.some(({ kind }) => kind === 'unclosed')) return 'has a quote or comment left open';
  const code = tokens.filter(isCode).map(({ text }) => text);
  if (code.length === 0) return 'is empty';
  if (code[0]?.toLowerCase() === 'where') return 'starts with the word where';
  if (code.includes(';')) return 'has a semicolon';
  let depth = 0;
  for (const text of code) {
    depth += Number(text === '(') - Number(text === ')');
    if (depth < 0) break;
  }
  return depth === 0 ? undefined : 'has brackets that do not match';
}
