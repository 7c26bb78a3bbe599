import type { QueryResult } from '../../sql-text/catalog.js';
import { InputError } from '../../base/errors.js';
import { splitStatements } from '../../sql-text/lexer.js';
import { readTextFile } from '../../data-files/text-file.js';
import { withSession } from '../../runner/index.js';
import type { Command } from '../context.js';
import { print, table } from '../output/print.js';

export default (async (context, [text], { file }) => {
  const statements = splitStatements((file === undefined ? text : readTextFile(file)) ?? '');
  if (statements.length === 0 || (text !== undefined && file !== undefined)) {
    throw new InputError('sql needs statements, as its argument or in a file', {
      hint: "tidemark sql 'select 1', or tidemark sql --file F",
    });
  }
  const { columns, rows } = await withSession(
    await context.warehouse(),
    { tag: { kind: 'sql' } },
    async (session) => {
      let result: QueryResult = { columns: [], rows: [] };
      for (const statement of statements) result = await session.query(statement);
      return result;
    },
  );
  const names = columns.map(({ name }) => name);
  print(context, { columns: names, rows }, () =>
    table([names, ...rows.map((row) => row.map((value) => value ?? 'NULL'))]),
  );
  return 0;
}) satisfies Command<{ readonly file?: string }>;
