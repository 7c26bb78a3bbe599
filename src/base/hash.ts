import { createHash } from 'node:crypto';

/** A short, stable name for a text. */
export const hash = (text: string, length = 16): string =>
  createHash('sha256').update(text).digest('hex').slice(0, length);
