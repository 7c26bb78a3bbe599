import { portable } from '../convert.js';
import type { Cursor } from '../cursor.js';
import { unsupported } from '../expr.js';
import { NO_CHANGE, type Translation } from '../plan.js';
import { newScope, type ColumnScope, type Grammar, type SessionContext } from '../scope.js';
import { readExpression, readOperand } from '../syntax/expression.js';
import { expression, query } from '../syntax/grammar.js';
import { startsQuery } from '../syntax/lookahead.js';
import { readQuery } from '../syntax/query.js';
import { alter, drop } from './alter.js';
import { commentOn } from './comments.js';
import { create } from './create.js';
import { insert, merge, remove, truncate, update } from './dml.js';
import { use } from './schemas.js';
import { describe, show } from './show.js';

const GRAMMAR: Grammar = { expression: readExpression, operand: readOperand, query: readQuery };

type Reader = (cursor: Cursor, scope: ColumnScope) => Translation;

const ignored: Reader = (cursor) => {
  cursor.skipRest();
  return NO_CHANGE;
};

const transaction =
  (kind: 'begin' | 'commit' | 'rollback'): Reader =>
  (cursor) => {
    cursor.takeAny('TRANSACTION', 'WORK');
    if (cursor.take('NAME')) cursor.name();
    if (!cursor.done) unsupported('Snowflake Scripting');
    return { kind };
  };

const set: Reader = (cursor, scope) => {
  const name = `$${cursor.name()}`;
  cursor.expect('=');
  const { sql, type } = portable(expression(cursor, scope));
  if (type.kind === 'variant') unsupported('A semi-structured value in a session variable');
  return { kind: 'set', name, sql: `SELECT ${sql}`, type };
};

const READERS = new Map<string, Reader>(
  Object.entries({
    INSERT: insert,
    UPDATE: update,
    DELETE: remove,
    MERGE: merge,
    TRUNCATE: truncate,
    CREATE: create,
    ALTER: alter,
    DROP: drop,
    USE: (cursor: Cursor, { context }: ColumnScope) => use(cursor, context),
    SET: set,
    SHOW: show,
    DESC: describe,
    DESCRIBE: describe,
    GRANT: ignored,
    REVOKE: ignored,
    COMMENT: commentOn,
    BEGIN: transaction('begin'),
    START: transaction('begin'),
    COMMIT: transaction('commit'),
    ROLLBACK: transaction('rollback'),
  }),
);

/** Translates one Snowflake statement. Whatever it does not know to mean the same, it refuses. */
export function translate(cursor: Cursor, session: SessionContext): Translation {
  cursor.at = 0;
  const scope = newScope({ ...session, grammar: GRAMMAR });
  const plan: Translation = startsQuery(cursor.peek())
    ? { kind: 'query', ...query(cursor, scope) }
    : command(cursor, scope);
  cursor.finish();
  return plan;
}

function command(cursor: Cursor, scope: ColumnScope): Translation {
  const verb = cursor.name();
  return (READERS.get(verb) ?? unsupported(`The statement ${verb}`))(cursor, scope);
}
