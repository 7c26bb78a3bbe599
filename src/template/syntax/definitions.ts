import { TemplateError } from '../errors.js';
import type { SourceOptions } from './ast.js';
import { normaliseNewlines, type TemplateToken, tokenize } from './lexer.js';

export interface BlockDefinition {
  /** `macro`, or one of the host's block tags. */
  readonly tag: string;
  readonly name: string;
  readonly line: number;
  /** From the opening tag to the closing one: a template that defines this and nothing else. */
  readonly source: string;
  /** What follows the name in the opening tag, such as `(model, column)`. */
  readonly header: string;
  readonly body: string;
  readonly bodyLine: number;
}

interface Tag {
  readonly open: TemplateToken;
  readonly word: string;
  readonly after: TemplateToken;
  readonly close: TemplateToken;
}

function* tagsIn(tokens: readonly TemplateToken[]): Generator<Tag> {
  let start = 0;
  for (const [index, close] of tokens.entries()) {
    if (close.type !== 'mark') continue;
    if (close.text === '{%') start = index;
    if (close.text !== '%}') continue;
    const [open = close, word = close, after = close] = tokens.slice(start, start + 3);
    yield { open, word: word.text, after, close };
  }
}

const newlinesIn = (text: string): number => text.split('\n').length - 1;

/** A file's outermost definitions. Their bodies are not parsed, so one bad macro harms no other. */
export function listDefinitions(fileText: string, options: SourceOptions): BlockDefinition[] {
  const source = normaliseNewlines(fileText);
  const tags = ['macro', ...(options.blockTags ?? [])];
  const refuse = ({ open }: Tag, problem: string, hint: string): never => {
    throw new TemplateError(problem, hint, [{ file: options.file, line: open.line }]);
  };
  const found: BlockDefinition[] = [];
  const opened: Tag[] = [];
  for (const tag of tagsIn(tokenize(source, options))) {
    const first = opened[0];
    if (first ? tag.word === first.word : tags.includes(tag.word)) {
      if (tag.after.type !== 'name') refuse(tag, `this ${tag.word} has no name`, 'give it one');
      opened.push(tag);
    } else if (first && tag.word === `end${first.word}` && opened.pop() === first) {
      found.push({
        tag: first.word,
        name: first.after.text,
        line: first.open.line,
        source: source.slice(first.open.start, tag.close.end).trimEnd(),
        header: source.slice(first.after.end, first.close.start).trim(),
        body: source.slice(first.close.end, tag.open.start),
        bodyLine: first.close.line + newlinesIn(source.slice(first.close.start, first.close.end)),
      });
    }
  }
  const [left] = opened;
  if (left) refuse(left, `this {% ${left.word} %} is never closed`, `add {% end${left.word} %}`);
  return found;
}
