import type { Block } from '../bind/plan.js';
import { fieldsOf, isCosmetic, isNode, isSet, open, type Raw, replaceNodes } from '../parse/raw.js';
import { parseExpression } from '../parse/read-query.js';
import type { Expr } from '../parse/syntax.js';
import { show, type AdviceSubject } from './subject.js';

/** The node of an expression that is given as text. */
export const nodeOf = ({ parser }: AdviceSubject, text: string): Raw | undefined =>
  parseExpression(parser, text)?.raw;

/** A WHERE, HAVING or QUALIFY that requires all of `conditions`. */
export function clauseOf(
  subject: AdviceSubject,
  conditions: readonly (Expr | string)[],
): Raw | null {
  const texts = conditions.map((each) => {
    if (typeof each === 'string') return each;
    const text = show(subject, each);
    return each.kind === 'call' && each.name === 'or' ? `(${text})` : text;
  });
  return texts.length > 0 ? { this: nodeOf(subject, texts.join(' and ')) } : null;
}

/** The whole query with some clauses of one SELECT changed. */
export const withClauses = (
  subject: AdviceSubject,
  block: Block,
  clauses: Raw,
): string | undefined =>
  withChanges(subject, new Map([[block.syntax.raw, { ...block.syntax.raw, ...clauses }]]));

/** Undefined unless the printer is seen to keep this query's meaning, and its output parses. */
export function withChanges(
  { parser, plan }: AdviceSubject,
  changes: ReadonlyMap<unknown, unknown>,
): string | undefined {
  // The printer drops the quotes of a path's keys, which changes one such as `v:"a.b"`.
  const hasOddKey = /[:.]"[^"]*[^\w"][^"]*"/.test(plan.sql);
  const meaningOf = (raw: Raw) =>
    JSON.stringify(raw, (field, value: unknown) =>
      essence(field, hasOddKey ? value : respelt(value)),
    );
  const reparsed = (sql: string | undefined) => {
    const result = parser.parse(sql ?? '');
    return 'error' in result ? undefined : meaningOf(result.raw);
  };
  if (reparsed(parser.print(plan.raw, 'block')) !== meaningOf(plan.raw)) return undefined;
  const sql = parser.print(fieldsOf(replaceNodes(plan.raw, changes)), 'block');
  return reparsed(sql) === undefined ? undefined : sql;
}

function essence(field: string, value: unknown): unknown {
  if (isCosmetic(field) || (!isSet(value) && field !== 'null')) return undefined;
  // The printer changes the case of keywords and function names, never of a literal's value.
  return typeof value === 'string' && field !== 'value' ? value.toUpperCase() : value;
}

/** The synonyms that the printer prefers. */
function respelt(value: unknown): unknown {
  if (fieldsOf(value).data_type === 'text') return { data_type: 'var_char' };
  const [tag, fields] = isNode(value) ? open(value) : open({});
  const args = [fields.this, fields.expression];
  if (tag === 'mod_func') return { mod: { left: args[0], right: args[1] } };
  if (tag === 'power') return { function: { name: 'POWER', args } };
  return tag === 'j_s_o_n_extract' ? { function: { name: 'GET_PATH', args } } : value;
}
