/** Users' text cannot move the cursor, recolour the terminal or pass for a line of its own. */
export const printable = (text: string): string =>
  text.replace(/\p{Cc}|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    character === '\n' ? '\\n' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** For a message that may rightly have several lines: the later ones are indented under the first. */
const indented = (text: string): string =>
  text.trimEnd().split(/\r?\n/).map(printable).join('\n    ');

const CLEAR_LINE = '\r\u001b[K';
let hasStatusLine = false;

function clearStatusLine(): void {
  if (hasStatusLine) process.stderr.write(CLEAR_LINE);
  hasStatusLine = false;
}

/** Progress, on standard error. */
export function say(text: string): void {
  clearStatusLine();
  process.stderr.write(`${indented(text)}\n`);
}

export function warn(text: string): void {
  say(`warning: ${text}`);
}

/** A line that the next output replaces. Only a terminal gets it. */
export function showStatus(text: string): void {
  if (!process.stderr.isTTY) return;
  // A line that wraps could not be cleared. Some terminals give their width as 0.
  const width = (process.stderr.columns || 80) - 1;
  process.stderr.write((hasStatusLine ? CLEAR_LINE : '') + printable(text).slice(0, width));
  hasStatusLine = true;
}

/** A command's result: one document with `--json`, and otherwise its lines. */
export function print(
  { json }: { readonly json: boolean },
  document: unknown,
  lines: () => readonly string[],
): void {
  clearStatusLine();
  const text = json ? JSON.stringify(document, null, 2) : lines().map(indented).join('\n');
  if (text !== '') process.stdout.write(`${text}\n`);
}

/** Columns that line up. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells)
    row.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, cell.length)));
  return cells.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${count === 1 ? one : many}`;

/** An ISO instant without the zeros at its end. */
export const shortTime = (instant: string): string =>
  instant.replace('T00:00:00Z', '').replace(/(T\d\d:\d\d):00Z$/, '$1Z');

export const shortRange = ({ start, end }: { start: string; end: string }): string =>
  `${shortTime(start)}/${shortTime(end)}`;
