import { Reader } from './reader.js';

/** The part of Snowflake Scripting that the stand-in knows. */
export type Expression =
  | { kind: 'literal'; value: string | number | null }
  | { kind: 'variable'; name: string }
  | { kind: 'query'; sql: string }
  | { kind: 'call'; name: string; of: Expression[] };

export type Statement =
  | Block
  | { kind: 'sql'; sql: string; line: number }
  | { kind: 'into'; sql: string; names: string[]; line: number }
  | { kind: 'assign'; name: string; value: Expression; line: number }
  | { kind: 'if'; test: Expression; body: Statement[] }
  | { kind: 'raise'; name: string | undefined; line: number }
  | { kind: 'return'; value: Expression };

export type Declaration = { name: string } & (
  | { type: 'EXCEPTION'; code: string; message: string }
  | { type: 'VARCHAR' | 'NUMBER' | 'RESULTSET'; initial: Expression | undefined }
);

export interface Block {
  kind: 'block';
  declarations: Declaration[];
  body: Statement[];
  handlers: { name: string; body: Statement[] }[];
}

const SQL_VERB =
  /^(\(|SELECT|WITH|INSERT|UPDATE|DELETE|MERGE|TRUNCATE|CREATE|ALTER|DROP|GRANT|REVOKE|COMMENT|CALL|SHOW|DESCRIBE|EXECUTE|BEGIN|COMMIT|ROLLBACK)$/i;
const FUNCTIONS = ['COALESCE', 'OBJECT_CONSTRUCT', 'ARRAY_CONSTRUCT', 'TO_JSON', 'TABLE'];

export const startsBlock = (reader: Reader): boolean =>
  reader.sees('DECLARE') ||
  (reader.sees('BEGIN') && !/^(TRANSACTION|WORK|NAME|;|)$/i.test(reader.peek(1)?.text ?? ''));

export function parseBlock(text: string): Block {
  const reader = new Reader(text);
  const parsed = block(reader);
  reader.takes(';');
  reader.expectEnd();
  return parsed;
}

function block(reader: Reader): Block {
  const declarations: Declaration[] = [];
  if (reader.takes('DECLARE')) {
    while (!reader.sees('BEGIN')) declarations.push(declaration(reader));
  }
  reader.expect('BEGIN');
  const body = statements(reader);
  const handlers: Block['handlers'] = [];
  if (reader.takes('EXCEPTION')) {
    do {
      reader.expect('WHEN');
      const name = reader.name();
      reader.expect('THEN');
      handlers.push({ name, body: statements(reader) });
    } while (reader.sees('WHEN'));
  }
  reader.expect('END');
  return { kind: 'block', declarations, body, handlers };
}

function declaration(reader: Reader): Declaration {
  const name = reader.name();
  if (reader.takes('EXCEPTION ( -')) {
    const code = `-${reader.value()}`;
    reader.expect(',');
    const message = reader.text();
    reader.expect(') ;');
    return { name, type: 'EXCEPTION', code, message };
  }
  const type = (['VARCHAR', 'NUMBER', 'RESULTSET'] as const).find((each) => reader.takes(each));
  const initial = reader.takes('DEFAULT') ? expression(reader) : undefined;
  reader.expect(';');
  return { name, type: type ?? reader.fail(), initial };
}

/** At least one, as in Snowflake. */
function statements(reader: Reader): Statement[] {
  const found: Statement[] = [];
  do {
    found.push(statement(reader));
    reader.expect(';');
  } while (!['END', 'EXCEPTION', 'WHEN'].some((word) => reader.sees(word)));
  return found;
}

function statement(reader: Reader): Statement {
  const { line } = reader;
  if (startsBlock(reader)) return block(reader);
  if (reader.takes('RETURN')) return { kind: 'return', value: expression(reader) };
  if (reader.takes('RAISE')) {
    return { kind: 'raise', name: reader.sees(';') ? undefined : reader.name(), line };
  }
  if (reader.takes('IF (')) {
    const test = expression(reader);
    reader.expect(') THEN');
    const body = statements(reader);
    reader.expect('END IF');
    return { kind: 'if', test, body };
  }
  if (reader.peek(1)?.text === ':=') {
    const name = reader.name();
    reader.next();
    return { kind: 'assign', name, value: expression(reader), line };
  }
  if (!SQL_VERB.test(reader.peek()?.text ?? '')) reader.fail();
  const sql = reader.sees('SELECT') ? reader.until(';', 'INTO') : reader.until(';');
  if (!reader.takes('INTO')) return { kind: 'sql', sql, line };
  const names = reader.list(() => (reader.takes(':') ? reader.name() : reader.fail()));
  return { kind: 'into', sql: `${sql}\n${reader.until(';')}`, names, line };
}

function expression(reader: Reader): Expression {
  const left = operand(reader);
  if (reader.takes('IS NOT NULL')) return { kind: 'call', name: 'IS NOT NULL', of: [left] };
  const name = reader.takesOneOf('+', '<>');
  return name ? { kind: 'call', name, of: [left, operand(reader)] } : left;
}

function operand(reader: Reader): Expression {
  const kind = reader.peek()?.kind;
  if (kind === 'string') return { kind: 'literal', value: reader.text() };
  if (kind === 'number') return { kind: 'literal', value: Number(reader.value()) };
  if (reader.takes('NULL')) return { kind: 'literal', value: null };
  if (reader.sees('(')) return { kind: 'query', sql: reader.parenthesized() };
  const name = FUNCTIONS.find((each) => reader.takes(`${each} (`));
  if (name === undefined) return { kind: 'variable', name: reader.name() };
  const of = reader.sees(')') ? [] : reader.list(() => expression(reader));
  reader.expect(')');
  return { kind: 'call', name, of };
}
