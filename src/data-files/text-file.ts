import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { InputError, messageOf } from '../base/errors.js';

export const FILE_BYTES_MAX = 64 * 1024 * 1024;

const UTF8 = new TextDecoder('utf-8', { fatal: true });
const SAVE_AS_UTF8 = 'save it as UTF-8 text';
const BINARY_SIGNATURES = [
  ['PK\x03\x04', 'a zip archive or a spreadsheet workbook'],
  ['\xd0\xcf\x11\xe0', 'an Office document'],
  ['\x1f\x8b', 'compressed with gzip'],
  ['%PDF-', 'a PDF document'],
] as const;

/** The text of a file in any usual encoding, without a byte-order mark and with `\n` line ends. */
export function decodeText(bytes: Uint8Array, file: string): string {
  if (bytes.length > FILE_BYTES_MAX) throw tooLarge(bytes.length, file);
  const text = decode(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), file)
    .replace(/^\uFEFF+/, '')
    .replace(/\r+\n|\r/g, '\n');
  const nulAt = text.indexOf('\0');
  if (nulAt >= 0) {
    const at = { file, line: text.slice(0, nulAt).split('\n').length };
    throw new InputError('the file holds a NUL byte, so it is not text', {
      hint: SAVE_AS_UTF8,
      at,
    });
  }
  // DOS tools end a file with Ctrl-Z.
  return text.endsWith('\x1a') ? text.slice(0, -1) : text;
}

/** `file` is the name that messages use. */
export function readTextFile(path: string, file = path): string {
  let bytes: Buffer;
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a regular file');
    if (stats.size > FILE_BYTES_MAX) throw tooLarge(stats.size, file);
    bytes = readFileSync(path);
  } catch (cause) {
    if (cause instanceof InputError) throw cause;
    const missing = cause instanceof Error && 'code' in cause && cause.code === 'ENOENT';
    throw new InputError(missing ? 'no such file' : `cannot be read: ${messageOf(cause)}`, {
      hint: 'check the path and its permissions',
      at: { file },
      cause,
    });
  }
  return decodeText(bytes, file);
}

const tooLarge = (size: number, file: string): InputError =>
  new InputError(`the file has ${size} bytes, over the limit of ${FILE_BYTES_MAX >> 20} MiB`, {
    hint: 'split it, or load the data as Parquet',
    at: { file },
  });

function decode(bytes: Buffer, file: string): string {
  const head = bytes.toString('latin1', 0, 8);
  const binary = BINARY_SIGNATURES.find(([signature]) => head.startsWith(signature));
  if (binary) {
    throw new InputError(`the file is ${binary[1]}, not text`, {
      hint: SAVE_AS_UTF8,
      at: { file },
    });
  }
  const wide = wideEncoding(bytes, head);
  try {
    return (wide ? new TextDecoder(wide, { fatal: true }) : UTF8).decode(bytes);
  } catch (cause) {
    // Reading damaged UTF-8 as a code page would garble every accent that is still whole.
    if (!wide && !isMostlyUtf8(bytes)) return decodeLegacy(bytes);
    const lenient = new TextDecoder(wide ?? 'utf-8').decode(bytes);
    const line = lenient.slice(0, lenient.indexOf('\uFFFD')).split('\n').length;
    throw new InputError(`the encoding is broken: these bytes are not ${wide ?? 'utf-8'}`, {
      hint: SAVE_AS_UTF8,
      at: { file, line },
      cause,
    });
  }
}

function wideEncoding(bytes: Buffer, head: string): 'utf-16le' | 'utf-16be' | undefined {
  if (head.startsWith('\xff\xfe')) return 'utf-16le';
  if (head.startsWith('\xfe\xff')) return 'utf-16be';
  const sample = bytes.subarray(0, 512);
  if (!sample.includes(0)) return undefined;
  const zerosAt = (parity: number) => sample.filter((b, i) => b === 0 && i % 2 === parity).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  if (Math.abs(odd - even) < sample.length / 4) return undefined;
  return odd > even ? 'utf-16le' : 'utf-16be';
}

function isMostlyUtf8(bytes: Buffer): boolean {
  const beyondAscii = bytes.toString('utf8', 0, 1 << 20).match(/[^\0-\x7f]/g) ?? [];
  const broken = beyondAscii.filter((character) => character === '\uFFFD').length;
  return broken > 0 && broken * 2 <= beyondAscii.length;
}

const WINDOWS_1252_HIGH = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';
const NOT_LATIN = /^(Shift_JIS|EUC-|GB18030|Big5|KOI8-R|windows-125[1356]|ISO-8859-[5-8])/;

/**
 * A Latin text has accents one or two at a time. Only longer runs of high bytes are worth a
 * statistical guess, which is unreliable between Latin code pages.
 */
function decodeLegacy(bytes: Buffer): string {
  const latin = bytes.toString('latin1');
  if (/[\x80-\xff]{4}/.test(latin)) {
    const chardet = createRequire(import.meta.url)('chardet') as typeof import('chardet');
    const lines = latin.slice(0, 1 << 20).match(/[\x80-\xff][^\n,;\t]*/g) ?? [];
    const guess = chardet
      .analyse(Buffer.from(lines.join(' '), 'latin1'))
      .find(({ name, confidence }) => NOT_LATIN.test(name) && confidence > 10);
    if (guess) return new TextDecoder(guess.name).decode(bytes);
  }
  // Some Node versions decode windows-1252 as Latin-1, which loses the euro sign and curly quotes.
  return latin.replace(/[\x80-\x9f]/g, (high) =>
    WINDOWS_1252_HIGH.charAt(high.charCodeAt(0) - 0x80),
  );
}
