import type { QueryResult } from '../../../sql-text/catalog.js';
import type { BuildContext } from '../context.js';

/**
 * For a template that is rendered twice. The second time its questions are not sent, and get the
 * answers of the first in order: they would name inputs that only the script makes.
 */
export function sharingAnswers(context: BuildContext): {
  first: BuildContext;
  second: BuildContext;
} {
  const { render, session } = context;
  const warehouse = render.warehouse ?? session;
  const answers: QueryResult[] = [];
  const answeredBy = (query: (sql: string) => Promise<QueryResult>): BuildContext => ({
    ...context,
    render: { ...render, warehouse: { query, inspect: (names) => warehouse.inspect(names) } },
  });
  return {
    first: answeredBy(async (sql) => {
      const answer = await warehouse.query(sql);
      answers.push(answer);
      return answer;
    }),
    second: answeredBy(async (sql) => answers.shift() ?? (await warehouse.query(sql))),
  };
}
