import { TemplateError } from '../errors.js';
import { LIMITS } from '../run.js';
import type { SourceOptions } from './ast.js';

export interface TemplateToken {
  /** A `mark` is an operator, a bracket or one of `{{`, `}}`, `{%` and `%}`. */
  readonly type: 'text' | 'mark' | 'name' | 'string' | 'integer' | 'float' | 'end';
  readonly text: string;
  readonly line: number;
  readonly start: number;
  readonly end: number;
}

const OPENING = /\{[{%#]/g;
const RAW = /\s*raw\s*(?:-%\}\s*|%\})/y;
const END_RAW = /\{%([-+]?)\s*endraw\s*(?:-%\}\s*|\+?%\})/g;
const SPACE = /\s*/y;
const BLOCK_END = /-%\}\s*|\+?%\}/y;
const OUTPUT_END = /-\}\}\s*|\}\}/y;
const WORDS = [
  ['name', /[A-Za-z_]\w*(?![^\s!-~]|\w)/y],
  ['mark', /\/\/|\*\*|[=!<>]=|[-+*/%~[\](){}<>=.:|,;]/y],
  ['float', /(?<!\.)\d[\d_]*(?:(?:\.\d[\d_]*)?e[+-]?\d[\d_]*|\.\d[\d_]*)/iy],
  ['integer', /0b_?[01][01_]*|0o_?[0-7][0-7_]*|0x_?[\da-f][\da-f_]*|[1-9][\d_]*|0[0_]*/iy],
  ['name', /[\p{ID_Start}_]\p{ID_Continue}*/uy],
] as const;
const CLOSERS = new Map([
  ['(', ')'],
  ['[', ']'],
  ['{', '}'],
]);

export const normaliseNewlines = (source: string): string =>
  source.includes('\r') ? source.replace(/\r\n?/g, '\n') : source;

class Lexer {
  readonly tokens: TemplateToken[] = [];
  private at = 0;
  private line: number;
  private nextNewline: number;

  constructor(
    private readonly source: string,
    private readonly options: SourceOptions,
  ) {
    this.line = options.line ?? 1;
    this.nextNewline = source.indexOf('\n');
  }

  run(): TemplateToken[] {
    const { source } = this;
    if (source.length > LIMITS.textLength) {
      this.fail(`the template passed the limit of ${LIMITS.textLength} characters`, 'split it up');
    }
    for (;;) {
      OPENING.lastIndex = this.at;
      if (!OPENING.test(source)) break;
      const start = OPENING.lastIndex - 2;
      const sign = source[start + 2];
      const inside = start + (sign === '-' || sign === '+' ? 3 : 2);
      this.text(start, sign === '-');
      if (source[start + 1] === '#') this.comment(inside);
      else if (source[start + 1] === '{') this.tag('{{', '}}', OUTPUT_END, inside);
      else if (!this.raw(inside)) this.tag('{%', '%}', BLOCK_END, inside);
    }
    this.text(source.length, false);
    this.push('end', '', source.length);
    return this.tokens;
  }

  private fail(problem: string, hint: string, line = this.line): never {
    throw new TemplateError(problem, hint, [{ file: this.options.file, line }]);
  }

  private moveTo(offset: number): void {
    this.at = offset;
    while (this.nextNewline >= 0 && this.nextNewline < offset) {
      this.line++;
      this.nextNewline = this.source.indexOf('\n', this.nextNewline + 1);
    }
  }

  private push(type: TemplateToken['type'], text: string, end: number): void {
    this.tokens.push({ type, text, line: this.line, start: this.at, end });
    this.moveTo(end);
  }

  /** Where a match of the sticky `pattern` at `offset` ends, or -1. */
  private endOf(pattern: RegExp, offset = this.at): number {
    pattern.lastIndex = offset;
    return pattern.test(this.source) ? pattern.lastIndex : -1;
  }

  private text(end: number, trim: boolean): void {
    const whole = this.source.slice(this.at, end);
    const text = trim ? whole.trimEnd() : whole;
    if (text === '') this.moveTo(end);
    else this.push('text', text, end);
  }

  private comment(inside: number): void {
    const close = this.source.indexOf('#}', inside);
    if (close < 0) this.fail('this comment is never closed', 'end it with #}');
    const trims = close > inside && this.source[close - 1] === '-';
    this.moveTo(trims ? this.endOf(SPACE, close + 2) : close + 2);
  }

  private raw(inside: number): boolean {
    const start = this.endOf(RAW, inside);
    if (start < 0) return false;
    END_RAW.lastIndex = start;
    const close = END_RAW.exec(this.source);
    if (!close) this.fail('this raw block is never closed', 'end it with {% endraw %}');
    this.moveTo(start);
    this.text(close.index, close[1] === '-');
    this.moveTo(close.index + close[0].length);
    return true;
  }

  private tag(open: string, close: string, ending: RegExp, inside: number): void {
    const { line } = this;
    const awaited: string[] = [];
    this.push('mark', open, inside);
    for (;;) {
      this.moveTo(this.endOf(SPACE));
      const end = awaited.length === 0 ? this.endOf(ending) : -1;
      if (end >= 0) {
        this.push('mark', close, end);
        return;
      }
      const character = this.source[this.at];
      if (character === undefined) this.fail(`this ${open} is never closed`, `add ${close}`, line);
      if (character === "'" || character === '"') {
        this.string(character);
        continue;
      }
      const closer = CLOSERS.get(character);
      if (closer) awaited.push(closer);
      else if (')]}'.includes(character)) {
        const expected = awaited.pop() ?? close;
        if (expected !== character) {
          this.fail(`unexpected '${character}', expected '${expected}'`, 'balance the brackets');
        }
      }
      this.word(character, close);
    }
  }

  private string(mark: string): void {
    let end = this.at + 1;
    while (end < this.source.length && this.source[end] !== mark) {
      end += this.source[end] === '\\' ? 2 : 1;
    }
    if (end >= this.source.length) this.fail('this string is never closed', `end it with ${mark}`);
    this.push('string', this.source.slice(this.at + 1, end), end + 1);
  }

  private word(character: string, close: string): void {
    for (const [type, pattern] of WORDS) {
      const end = this.endOf(pattern);
      if (end < 0) continue;
      this.push(type, this.source.slice(this.at, end), end);
      return;
    }
    this.fail(`unexpected character ${JSON.stringify(character)}`, `is a ${close} missing?`);
  }
}

/** `source` must have normalised newlines. Whitespace control is applied here. */
export const tokenize = (source: string, options: SourceOptions): TemplateToken[] =>
  new Lexer(source, options).run();
