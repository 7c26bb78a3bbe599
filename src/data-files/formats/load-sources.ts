import { closeSync, openSync, readSync, statSync } from 'node:fs';
import type { Column } from '../../sql-text/catalog.js';
import { InputError, messageOf } from '../../base/errors.js';
import { scanCsv, type ScannedFile } from './csv-file.js';
import { scanJsonLines } from './json-lines.js';
import { columnFor } from './load-columns.js';

export type Format = 'csv' | 'json-lines' | 'parquet';

/** By content first: a file's name often says little. */
export function formatOf(file: string): Format {
  const head = Buffer.alloc(64);
  try {
    if (!statSync(file).isFile()) throw new Error('it is not a regular file');
    const descriptor = openSync(file, 'r');
    readSync(descriptor, head);
    closeSync(descriptor);
  } catch (cause) {
    const missing = cause instanceof Error && 'code' in cause && cause.code === 'ENOENT';
    throw new InputError(missing ? 'no such file' : `cannot be read: ${messageOf(cause)}`, {
      hint: 'check the path and its permissions',
      at: { file },
      cause,
    });
  }
  const start = head.toString('latin1');
  if (/^PAR1[^\w,; ]/.test(start) || /\.parquet$/i.test(file)) return 'parquet';
  const opensObject = /^[\xef\xbb\xbf\xfe\xff\s]*\{\s*"/.test(start.replaceAll('\0', ''));
  return opensObject || /\.(jsonl|ndjson|json)$/i.test(file) ? 'json-lines' : 'csv';
}

/** Checks a text file. What goes into one of the `declared` text columns stays as it is written. */
export function scanText(
  file: string,
  format: Format,
  declared: readonly Column[],
): Promise<ScannedFile> {
  const typeOf = (name: string): string | undefined => columnFor(declared, name)?.type;
  return format === 'json-lines'
    ? scanJsonLines(file, typeOf)
    : scanCsv(file, (name) => typeOf(name)?.startsWith('VARCHAR') === true);
}
