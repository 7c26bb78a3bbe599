import { createReadStream, statSync } from 'node:fs';
import { InputError } from '../../base/errors.js';
import { readTextFile } from '../text-file.js';

const WHOLE_BYTES_MAX = 4 << 20;

/** A text file in pieces, with `\n` line ends. A large one must be UTF-8, or UTF-16 with its mark. */
export async function* textPieces(file: string): AsyncGenerator<string> {
  if (statSync(file).size <= WHOLE_BYTES_MAX) {
    yield readTextFile(file);
    return;
  }
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let held = '';
  const decode = (bytes?: Buffer): string => {
    const mark = bytes?.toString('hex', 0, 2);
    decoder ??= new TextDecoder(
      mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8',
      { fatal: true },
    );
    try {
      const text = held + decoder.decode(bytes, { stream: bytes !== undefined });
      if (text.includes('\0')) throw new Error('a NUL byte');
      // A piece may end between the two halves of a CRLF.
      held = bytes && text.endsWith('\r') ? '\r' : '';
      return text.slice(0, text.length - held.length).replace(/\r\n?/g, '\n');
    } catch (cause) {
      throw new InputError(`the file is not ${decoder.encoding} text`, {
        hint: 'save it as UTF-8: the encoding of so large a file is not guessed',
        at: { file },
        cause,
      });
    }
  };
  for await (const bytes of createReadStream(file, { highWaterMark: 1 << 18 }))
    yield decode(bytes as Buffer);
  yield decode();
}
