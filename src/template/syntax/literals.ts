import { LIMITS } from '../run.js';
import { float, type Value } from '../values.js';
import type { TokenReader } from './cursor.js';

const ESCAPE = /\\(?:([0-7]{1,3})|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|([^]))/g;
const SIMPLE = new Map(
  Object.entries({
    '\n': '',
    '\\': '\\',
    "'": "'",
    '"': '"',
    a: '\x07',
    b: '\b',
    f: '\f',
    n: '\n',
    r: '\r',
    t: '\t',
    v: '\v',
  }),
);

/** Adjacent strings are one string. An unknown escape keeps its backslash, as in Python. */
export function parseString(cursor: TokenReader): string {
  let text = '';
  const refuse = (escape: string): never =>
    cursor.fail(`the escape ${escape} is malformed`, 'write a backslash as \\\\');
  const decode = (
    escape: string,
    octal?: string,
    x?: string,
    u?: string,
    wide?: string,
  ): string => {
    const hex = x ?? u ?? wide;
    if (octal !== undefined) return String.fromCharCode(parseInt(octal, 8));
    if (hex === undefined) {
      return /[xuU]/.test(escape) ? refuse(escape) : (SIMPLE.get(escape.slice(1)) ?? escape);
    }
    const code = parseInt(hex, 16);
    return code > 0x10ffff ? refuse(escape) : String.fromCodePoint(code);
  };
  while (cursor.token.type === 'string') {
    text += cursor.token.text.replace(ESCAPE, decode);
    cursor.next();
  }
  return text;
}

export function parseNumber(cursor: TokenReader): Value {
  const { type, text } = cursor.token;
  if (/_(?![\da-f])/i.test(text) || text.length > LIMITS.integerBits / 4) {
    cursor.fail(`the number ${text.slice(0, 40)} is malformed or too long`, 'check its digits');
  }
  cursor.next();
  const digits = text.replaceAll('_', '');
  const value = Number(digits);
  if (type === 'float') return float(value);
  return Number.isSafeInteger(value) ? value : BigInt(digits);
}
