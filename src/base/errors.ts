import { distance } from 'fastest-levenshtein';

export interface Place {
  readonly file: string;
  readonly line?: number | undefined;
}

/** The project, an argument or an event is wrong, and a retry cannot help. Exit code 2. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly hint: string;

  constructor(message: string, help: { hint: string; at?: Place | undefined } & ErrorOptions) {
    super(help.at ? `${describePlace(help.at)}: ${message}` : message, help);
    this.hint = help.hint;
  }
}

/** The warehouse answered, and the answer was no. Exit code 1. */
export class QueryError extends Error {
  override readonly name = 'QueryError';
  readonly queryId: string | undefined;

  constructor(message: string, details: { queryId?: string | undefined } & ErrorOptions = {}) {
    super(message, details);
    this.queryId = details.queryId;
  }
}

/** The error of a query that is not the user's own, led by what it was for. Any other stays as it is. */
export const whileDoing = (doing: string, error: unknown): unknown =>
  error instanceof QueryError
    ? new QueryError(`${doing}: ${error.message}`, { queryId: error.queryId, cause: error })
    : error;

/** A model cannot be built as it stands, for a reason that shows only at run time. Exit code 1. */
export class ModelError extends Error {
  override readonly name = 'ModelError';
}

/** No answer came, or the service asked for patience. The request may still have taken effect. */
export class TransientError extends Error {
  override readonly name = 'TransientError';
}

export const describePlace = ({ file, line }: Place): string =>
  line === undefined ? file : `${file}:${line}`;

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

/** The message, with the fix when the error knows one. */
export const explain = (error: unknown): string =>
  error instanceof InputError ? `${error.message} (${error.hint})` : messageOf(error);

/** The candidate that `name` is most likely a misspelling of, if any is close. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(name.length / 3)) + 1;
  for (const candidate of candidates) {
    const edits = distance(name.toLowerCase(), candidate.toLowerCase());
    if (edits < bestDistance && edits < Math.max(name.length, 2))
      [best, bestDistance] = [candidate, edits];
  }
  return best;
}

export function didYouMean(name: string, candidates: Iterable<string>, otherwise: string): string {
  const closest = nearest(name, candidates);
  return closest === undefined ? otherwise : `did you mean "${closest}"?`;
}
