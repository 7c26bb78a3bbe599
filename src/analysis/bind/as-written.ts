import { isCode, type Token, tokenize } from '../../sql-text/lexer.js';
import { quoteName, quoteText } from '../../sql-text/quoting.js';
import type { Parser } from '../parse/parser.js';
import type { Term } from './plan.js';
import type { Span } from '../parse/raw.js';
import { parseExpression } from '../parse/read-query.js';
import { columnsOf, type Expr, partsOf, signatureOf } from '../parse/syntax.js';

/** How many tokens an expression may reach past its first and last columns. */
const REACH_MAX = 64;
/** How many places of a literal are tried for an expression that names no column. */
const ANCHORS_MAX = 8;
const PLAIN_NAME = /^(\w+\.)?(\w+|"[^"]+")$/;

/** The text for a part of a term that the caller has a name for. */
export type NameOf = (part: Term) => string | undefined;

/**
 * Writes a term by splicing the user's own text, since it will be sent to the warehouse.
 * Undefined when no such text can be found.
 */
export type Writer = (term: Term, nameOf: NameOf) => string | undefined;

/** For a term over one table's columns. */
export const bareColumn: NameOf = (part) =>
  part.kind === 'column' ? quoteName(part.name) : undefined;

/** For the terms of a plan that was parsed from `sql`. */
export function createWriter(parser: Parser, sql: string): Writer {
  const spanOf = createLocator(parser, sql);

  const write: Writer = (term, nameOf) => {
    const name = nameOf(term);
    if (name !== undefined) return name;
    if (term.kind === 'constant') return writeLiteral(term.expr);
    if (term.kind !== 'call') return undefined;
    // The column that a full join's USING makes is written nowhere.
    if (term.expr.args.length !== term.args.length) {
      const args = term.args.map((arg) => write(arg, nameOf));
      return args.includes(undefined) ? undefined : `coalesce(${args.join(', ')})`;
    }
    const whole = spanOf(term.expr);
    if (!whole) return undefined;
    const holes: (Span & { text: string })[] = [];
    const fill = (expr: Expr, part: Term | undefined): boolean => {
      if (expr.kind === 'literal') return true;
      if (!part) return false;
      if (expr.kind === 'call' && part.kind === 'call' && nameOf(part) === undefined) {
        return expr.args.every((arg, index) => fill(arg, part.args[index]));
      }
      const [span, text] = [spanOf(expr), write(part, nameOf)];
      if (!span || text === undefined) return false;
      holes.push({ ...span, text: PLAIN_NAME.test(text) ? text : `(${text})` });
      return true;
    };
    if (!fill(term.expr, term)) return undefined;
    let [text, offset] = ['', whole.start];
    for (const hole of holes.sort((a, b) => a.start - b.start)) {
      text += sql.slice(offset, hole.start) + hole.text;
      offset = hole.end;
    }
    return text + sql.slice(offset, whole.end);
  };
  return write;
}

function writeLiteral({ type, value }: Extract<Expr, { kind: 'literal' }>): string | undefined {
  switch (type) {
    case 'string':
    case 'dollar_string':
      return quoteText(value);
    case 'number':
    case 'boolean':
      return value;
    case 'null':
      return 'null';
    case 'date':
    case 'timestamp':
      return `${type} ${quoteText(value)}`;
    default:
      return undefined;
  }
}

/** Finds where an expression stands in `sql`, in UTF-16 offsets. */
function createLocator(parser: Parser, sql: string): (expr: Expr) => Span | undefined {
  let tokens: readonly Token[] | undefined;
  const points = /[\ud800-\udbff]/.test(sql) ? Array.from(sql) : undefined;
  const offsetOf = (position: number) => points?.slice(0, position).join('').length ?? position;
  const found = new Map<Expr, Span | undefined>();

  function search(expr: Expr): Span | undefined {
    const spans = columnsOf(expr).flatMap(({ span }) => span ?? []);
    const start = Math.min(...spans.map((span) => offsetOf(span.start)));
    const end = Math.max(...spans.map((span) => offsetOf(span.end)));
    if (expr.kind === 'column') return spans[0] && { start, end };
    const code = (tokens ??= tokenize(sql).filter(isCode));
    if (spans.length > 0) {
      const first = code.findIndex(({ offset }) => offset >= start);
      const last = code.findLastIndex(({ offset }) => offset < end);
      return widen(code, expr, first, last);
    }
    const literal = partsOf(expr).findLast((part) => part.kind === 'literal');
    const text = literal && writeLiteral(literal)?.toLowerCase();
    const anchors = code.flatMap((token, at) => (token.text.toLowerCase() === text ? at : []));
    for (const at of anchors.slice(0, ANCHORS_MAX)) {
      const span = widen(code, expr, at, at);
      if (span) return span;
    }
    return undefined;
  }

  /** Only names have positions, so this widens a run of tokens until it parses to the expression. */
  function widen(code: readonly Token[], expr: Expr, first: number, last: number) {
    const signature = signatureOf(expr);
    for (let reach = 0; signature !== undefined && reach <= REACH_MAX; reach++) {
      for (let before = 0; before <= Math.min(reach, first); before++) {
        const run = code.slice(first - before, last + reach - before + 1);
        const [head, tail] = [run[0], run.at(-1)];
        if (!head || !tail || !mayBeExpression(run)) continue;
        const span = { start: head.offset, end: tail.offset + tail.text.length };
        const parsed = parseExpression(parser, sql.slice(span.start, span.end));
        if (parsed && signatureOf(parsed) === signature) return span;
      }
    }
    return undefined;
  }

  return (expr) => {
    if (!found.has(expr)) found.set(expr, search(expr));
    return found.get(expr);
  };
}

/** Its brackets match, and it does not run on into another item or clause. */
function mayBeExpression(run: readonly Token[]): boolean {
  let depth = 0;
  for (const { text } of run) {
    if ('([{'.includes(text)) depth++;
    else if (')]}'.includes(text)) depth--;
    if (depth < 0 || (depth === 0 && /^(,|select|where|join|on)$/i.test(text))) return false;
  }
  return depth === 0;
}
