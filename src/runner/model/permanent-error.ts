import { InputError, ModelError, QueryError } from '../../base/errors.js';

/** An error that another try would only repeat. */
export const isPermanentError = (error: unknown): error is Error =>
  error instanceof QueryError || error instanceof ModelError || error instanceof InputError;
