import { messageOf, QueryError, TransientError } from '../../base/errors.js';

const CONFLICT =
  /^(TransactionContext|Transaction|Catalog) Error:.*(conflict|has been altered|another transaction)/i;

/** DuckDB's own words, without the parts that quote the translated SQL or advise on DuckDB's settings. */
export function failureOf(error: unknown): QueryError | TransientError {
  if (error instanceof QueryError || error instanceof TransientError) return error;
  const message = messageOf(error)
    .replace(/^Failed to [a-z ]+: /, '')
    .replace(/\s*\nLINE \d+:[^]*/, '')
    .replace(/Division by zero[^]*/, 'Division by zero')
    .replace(/\s*Candidate functions:[^]*/, '')
    // Each item is given its own name, so DuckDB takes a misspelt column for a use of that alias.
    .replace(
      /(Column ".*") referenced that exists in the SELECT clause.*/,
      '$1 is not in any table of the FROM clause, nor an earlier alias',
    )
    .trim();
  return CONFLICT.test(message)
    ? new TransientError(message, { cause: error })
    : new QueryError(message, { cause: error });
}
