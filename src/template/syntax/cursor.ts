import { TemplateError } from '../errors.js';
import { LIMITS } from '../run.js';
import type { SourceOptions } from './ast.js';
import type { TemplateToken } from './lexer.js';

const END: TemplateToken = { type: 'end', text: '', line: 1, start: 0, end: 0 };
const IMPLICIT = new Set(['varargs', 'kwargs', 'caller']);

/** The parser's position, and what it must remember about the blocks around it. */
export class TokenReader {
  token: TemplateToken;
  inLoop = false;
  /** For each open macro, whether each implicit name first appeared as a read. */
  readonly openMacros: Map<string, boolean>[] = [];
  private index = 0;
  private depth = 0;

  constructor(
    private readonly tokens: readonly TemplateToken[],
    readonly options: SourceOptions,
  ) {
    this.token = tokens[0] ?? END;
  }

  next(): TemplateToken {
    const { token } = this;
    this.token = this.tokens[++this.index] ?? token;
    return token;
  }

  peek(): TemplateToken {
    return this.tokens[this.index + 1] ?? END;
  }

  /** Whether the current token is this mark or word. */
  is(text: string, token = this.token): boolean {
    return token.text === text && (token.type === 'mark' || token.type === 'name');
  }

  accept(text: string): boolean {
    if (!this.is(text)) return false;
    this.next();
    return true;
  }

  expect(text: string): void {
    if (!this.accept(text)) this.unexpected(`'${text}'`);
  }

  name(): string {
    if (this.token.type !== 'name') this.unexpected('a name');
    return this.next().text;
  }

  unexpected(wanted: string): never {
    const { type, text } = this.token;
    const found = type === 'end' ? 'the end of the template' : `'${text.slice(0, 40)}'`;
    return this.fail(
      `expected ${wanted}, found ${found}`,
      this.is('{') ? 'inside a tag, write the expression without {{ }}' : 'check the Jinja syntax',
    );
  }

  fail(problem: string, hint: string, line = this.token.line): never {
    throw new TemplateError(problem, hint, [{ file: this.options.file, line }]);
  }

  nested<T>(parse: (cursor: TokenReader) => T): T {
    if (++this.depth > LIMITS.nesting) {
      this.fail(
        `the template passed the limit of ${LIMITS.nesting} levels of nesting`,
        'flatten it',
      );
    }
    const parsed = parse(this);
    this.depth--;
    return parsed;
  }

  noteName(name: string, isRead: boolean): void {
    if (!IMPLICIT.has(name)) return;
    for (const seen of this.openMacros) if (!seen.has(name)) seen.set(name, isRead);
  }
}
