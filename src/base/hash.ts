import { hash as digest } from 'node:crypto';

/** A short, stable name for a text. */
export const hash = (text: string, length = 16): string => digest('sha256', text).slice(0, length);
