import { shellWord } from '../../base/shell-word.js';

/** A command to paste. `flags` say where this one ran, so that it acts in the same place. */
export const commandLine = (flags: readonly string[], ...words: readonly string[]): string =>
  ['tidemark', ...words, ...flags].map(shellWord).join(' ');
