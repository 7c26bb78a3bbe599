export type TokenKind =
  | 'space'
  | 'comment'
  | 'string' // '…' or $$…$$
  | 'quoted' // "…"
  | 'number'
  | 'word'
  | 'symbol'
  | 'unclosed'; // a string, name or comment that runs to the end of the text

export interface Token {
  readonly kind: TokenKind;
  readonly text: string;
  readonly offset: number;
}

const SPACE = /\s+/y;
const LINE_COMMENT = /(?:--|\/\/)[^\r\n]*/y;
const NUMBER = /(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?/y;
const WORD = /[\p{L}_$][\p{L}\p{N}_$]*/uy;
const SYMBOL = /::|:=|=>|->>|->|<=|>=|<>|!=|\|\||[^]/uy;
const PATTERNS = [
  ['space', SPACE],
  ['word', WORD],
  ['number', NUMBER],
  ['comment', LINE_COMMENT],
  ['symbol', SYMBOL],
] as const;
/** The commonest characters, each a whole token whatever follows it. */
const PUNCTUATION = '(),;*';

/** Splits Snowflake SQL into tokens whose texts, joined, give the input back. Never throws. */
export function tokenize(sql: string): Token[] {
  const tokens: Token[] = [];
  for (let offset = 0; offset < sql.length;) {
    const [kind, end] = scan(sql, offset);
    tokens.push({ kind, text: sql.slice(offset, end), offset });
    offset = end;
  }
  return tokens;
}

function scan(sql: string, offset: number): [TokenKind, number] {
  const [first = '', second] = [sql[offset], sql[offset + 1]];
  if (first === ' ' && second !== undefined && second > ' ' && second <= '~')
    return ['space', offset + 1];
  if (PUNCTUATION.includes(first)) return ['symbol', offset + 1];
  if (first === "'") return scanQuoted(sql, offset, 'string');
  if (first === '"') return scanQuoted(sql, offset, 'quoted');
  if (first === '$' && second === '$') return scanUntil(sql, offset, '$$', 'string');
  if (first === '/' && second === '*') return scanUntil(sql, offset, '*/', 'comment');
  for (const [kind, pattern] of PATTERNS) {
    pattern.lastIndex = offset;
    if (pattern.test(sql)) return [kind, pattern.lastIndex];
  }
  return ['symbol', offset + 1];
}

function scanUntil(sql: string, offset: number, end: string, kind: TokenKind): [TokenKind, number] {
  const found = sql.indexOf(end, offset + 2);
  return found < 0 ? ['unclosed', sql.length] : [kind, found + end.length];
}

function scanQuoted(sql: string, offset: number, kind: 'string' | 'quoted'): [TokenKind, number] {
  const quote = sql[offset];
  for (let at = offset + 1; at < sql.length; at++) {
    if (kind === 'string' && sql[at] === '\\') at++;
    else if (sql[at] === quote && sql[++at] !== quote) return [kind, at];
  }
  return ['unclosed', sql.length];
}

export const isCode = (token: Token): boolean => token.kind !== 'space' && token.kind !== 'comment';

/** The statements of a script, as written, without their semicolons. Comment-only pieces are dropped. */
export function splitStatements(sql: string): string[] {
  const statements: string[] = [];
  let start = 0;
  let hasCode = false;
  for (const token of tokenize(sql)) {
    if (token.text !== ';') {
      hasCode ||= isCode(token);
      continue;
    }
    if (hasCode) statements.push(sql.slice(start, token.offset).trim());
    [start, hasCode] = [token.offset + 1, false];
  }
  if (hasCode) statements.push(sql.slice(start).trim());
  return statements;
}

/** The statement's first word, in upper case. */
export const leadingWord = (sql: string): string =>
  tokenize(sql)
    .find(({ kind }) => kind === 'word')
    ?.text.toUpperCase() ?? '';

/** The text without comments and with even spacing: equal for SQL that differs only in layout. */
export const withoutLayout = (sql: string): string =>
  tokenize(sql.replaceAll('\r\n', '\n'))
    .filter(isCode)
    .map(({ text }) => text)
    .join(' ');
